from linlab.data.dataset import Dataset
from linlab.experiment import summarise
from linlab.experiment.evaluate import evaluate, mistakes
from linlab.experiment.splits import Splits
from linlab.experiment.trained import Trained
from linlab.store.archive import read_arrays, restore, save
from linlab.store.tables import write_table
from linlab.workflow.task import Work


def main(work: Work) -> None:
    data, splits = restore(work.needs["data"], Dataset), restore(work.needs["splits"], Splits)
    trained = {learner: Trained(read_arrays(path), splits) for learner, path in work.parts.items()}
    outcome = evaluate(trained, data, splits, **work.settings)
    missed = [
        {"learner": k} | row
        for k, own in trained.items()
        for row in mistakes(own, data, splits, outcome.learners[k].threshold)
    ]
    save(work.outputs[0], outcome)
    write_table(work.outputs[1], list(summarise.steps(outcome)))
    write_table(work.outputs[2], missed, summarise.MISTAKE_COLUMNS)
