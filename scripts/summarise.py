import json

from linlab.experiment import summarise
from linlab.experiment.findings import findings
from linlab.experiment.results import Outcome
from linlab.store.archive import restore
from linlab.store.tables import write_table
from linlab.workflow.task import Work


def main(work: Work) -> None:
    outcomes = [restore(path, Outcome) for path in work.parts.values()]
    told, *files = work.outputs
    told.write_text(json.dumps(findings(outcomes, **work.settings)))
    tables = (summarise.summary, summarise.runs, summarise.comparisons, summarise.confusion)
    for path, table in zip(files, tables, strict=True):
        header = summarise.COMPARISON_COLUMNS if table is summarise.comparisons else ()
        write_table(path, [row for outcome in outcomes for row in table(outcome)], header)
