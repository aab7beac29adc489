import json

from linlab.experiment import summarise
from linlab.experiment.findings import findings
from linlab.experiment.results import Outcome
from linlab.store.archive import restore
from linlab.workflow.job import Work


def main(work: Work) -> None:
    outcomes = [restore(path, Outcome) for path in work.input.outcomes]
    work.output.findings.write_text(json.dumps(findings(outcomes, **work.settings)))
    summarise.write_tables(work.output.tables, outcomes)
