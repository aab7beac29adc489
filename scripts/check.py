from pathlib import Path

from linlab.experiment.check import check
from linlab.store.tables import write_table
from linlab.workflow.task import Work


def main(work: Work) -> None:
    write_table(work.outputs[0], check(Path(work.settings["data"]), Path(work.settings["weights"])))
