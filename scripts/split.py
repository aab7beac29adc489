from linlab.data.dataset import Dataset
from linlab.experiment.roles import roles_of
from linlab.experiment.split import split
from linlab.store.archive import restore, save
from linlab.workflow.job import running

with running() as job:
    save(job.outputs[0], split(roles_of(restore(job.inputs[0], Dataset)), **job.settings))
