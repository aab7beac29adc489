from linlab.data.loading import load
from linlab.store.archive import save
from linlab.workflow.job import running

with running() as job:
    save(job.outputs[0], load(job.settings))
