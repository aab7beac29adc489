from linlab.plot.results import Results
from linlab.plot.style import save_figure
from linlab.workflow.job import running

with running() as job:
    results = Results(job.settings["dataset"], job.settings["colours"], *job.inputs)
    for i, kind in enumerate(job.settings["figures"]):
        save_figure(kind, results, *job.outputs[2 * i : 2 * i + 2])
