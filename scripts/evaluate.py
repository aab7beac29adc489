from linlab.data.dataset import Dataset
from linlab.experiment.evaluation import Trained, evaluate, mistakes
from linlab.experiment.splitting import Splits
from linlab.experiment.tables import MISTAKE_COLUMNS, steps
from linlab.store.archive import read_arrays, restore, save
from linlab.store.rows import write_table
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
    write_table(work.output.errors, list(steps(outcome)))
    write_table(work.output.mistakes, missed, MISTAKE_COLUMNS)
