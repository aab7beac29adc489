from linlab.experiment import summarise
from linlab.experiment.results import Outcome
from linlab.store.archive import restore
from linlab.store.tables import write_table
from linlab.workflow.job import running

with running() as job:
    outcomes = [restore(path, Outcome) for path in job.inputs]
    tables = (summarise.summary, summarise.runs, summarise.comparisons, summarise.confusion)
    for path, table in zip(job.outputs, tables, strict=True):
        header = summarise.COMPARISON_COLUMNS if table is summarise.comparisons else ()
        write_table(path, [row for outcome in outcomes for row in table(outcome)], header)
