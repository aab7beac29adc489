from linlab.data.dataset import Dataset
from linlab.experiment.evaluate import MISTAKE_COLUMNS, errors, mistakes
from linlab.experiment.splits import Splits
from linlab.store.archive import read_arrays, restore
from linlab.store.tables import write_table
from linlab.workflow.job import running

with running() as job:
    data, splits = restore(job.inputs[0], Dataset), restore(job.inputs[1], Splits)
    steps, missed = [], []
    for learner, path in zip(job.settings["learners"], job.inputs[2:], strict=True):
        trained, whose = read_arrays(path), {"dataset": job.settings["dataset"], "learner": learner}
        steps += [whose | row | whose for row in errors(trained, data.t, splits)]
        missed += [{"learner": learner} | row for row in mistakes(trained, data, splits)]
    write_table(job.outputs[0], steps)
    write_table(job.outputs[1], missed, MISTAKE_COLUMNS)
