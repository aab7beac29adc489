from pathlib import Path

from linlab.experiment.check import check
from linlab.store.rows import write_table
from linlab.workflow.job import Work


def main(work: Work) -> None:
    rows = check(Path(work.settings["data"]), Path(work.settings["weights"]))
    write_table(work.output.check, rows)
