from linlab.experiment.summarise import write_tables
from linlab.workflow.job import running

with running() as job:
    count = len(job.settings["datasets"])
    write_tables(job.inputs[:count], job.inputs[count:], *job.outputs)
