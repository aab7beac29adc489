from pathlib import Path

from linlab.experiment.check import check
from linlab.store.tables import write_table
from linlab.workflow.job import running

with running() as job:
    write_table(job.outputs[0], check(Path(job.settings["data"]), Path(job.settings["weights"])))
