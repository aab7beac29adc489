from linlab.experiment.split import split
from linlab.store.archive import read_arrays, save
from linlab.workflow.job import running

with running() as job:
    save(job.outputs[0], split(read_arrays(job.inputs[0], "t")["t"], **job.settings))
