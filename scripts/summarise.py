import json

from linlab.experiment.records import Outcome
from linlab.experiment.tables import findings, write_tables
from linlab.store.archive import restore
from linlab.workflow.job import Work


def main(work: Work) -> None:
    outcomes = [restore(path, Outcome) for path in work.input.outcomes]
    work.output.findings.write_text(json.dumps(findings(outcomes, **work.settings)))
    write_tables(work.output.tables, outcomes)
