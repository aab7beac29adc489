from linlab.data.dataset import Dataset
from linlab.experiment import summarise
from linlab.experiment.evaluate import evaluate, mistakes
from linlab.experiment.splits import Splits
from linlab.experiment.trained import Trained
from linlab.store.archive import read_arrays, restore, save
from linlab.store.tables import write_table
from linlab.workflow.job import Work


def main(work: Work) -> None:
    data, splits = restore(work.input.data, Dataset), restore(work.input.splits, Splits)
    trained = {path.stem: Trained(read_arrays(path), splits) for path in work.input.trained}
    outcome = evaluate(trained, data, splits, **work.settings)
    missed = [
        {"learner": k} | row
        for k, own in trained.items()
        for row in mistakes(own, data, splits, outcome.learners[k].threshold)
    ]
    save(work.output.outcome, outcome)
    write_table(work.output.errors, list(summarise.steps(outcome)))
    write_table(work.output.mistakes, missed, summarise.MISTAKE_COLUMNS)
