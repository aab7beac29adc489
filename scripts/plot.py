import json

from linlab.experiment.results import Outcome
from linlab.plot.style import Subject, save_figure
from linlab.store.archive import restore
from linlab.workflow.job import running

with running() as job:
    subject = Subject(restore(job.inputs[0], Outcome), job.settings["colours"])
    listing, *files = job.outputs
    kinds = enumerate(job.settings["figures"])
    widths = {kind: save_figure(kind, subject, *files[2 * i : 2 * i + 2]) for i, kind in kinds}
    listing.write_text(json.dumps(widths))
