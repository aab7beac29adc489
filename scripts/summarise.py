import json

from linlab.experiment import summarise
from linlab.experiment.findings import findings
from linlab.experiment.results import Outcome
from linlab.store.archive import restore
from linlab.workflow.task import Work


def main(work: Work) -> None:
    outcomes = [restore(path, Outcome) for path in work.parts.values()]
    told, *tables = work.outputs
    told.write_text(json.dumps(findings(outcomes, **work.settings)))
    summarise.write_tables(tables, outcomes)
