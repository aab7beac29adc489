from linlab.archive import save
from linlab.loading import load
from linlab.workflow.job import running

with running() as job:
    save(job.outputs[0], load(job.settings))
