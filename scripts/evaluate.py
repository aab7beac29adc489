from linlab.data.dataset import Dataset
from linlab.experiment import summarise
from linlab.experiment.evaluate import evaluate, mistakes
from linlab.experiment.splits import Splits
from linlab.experiment.trained import Trained
from linlab.store.archive import read_arrays, restore, save
from linlab.store.tables import write_table
from linlab.workflow.job import running

with running() as job:
    data, splits = restore(job.inputs[0], Dataset), restore(job.inputs[1], Splits)
    files = zip(job.settings.pop("learners"), job.inputs[2:], strict=True)
    trained = {learner: Trained(read_arrays(path), splits) for learner, path in files}
    outcome = evaluate(trained, data, splits, **job.settings)
    missed = [{"learner": k} | row for k in trained for row in mistakes(trained[k], data, splits)]
    save(job.outputs[0], outcome)
    write_table(job.outputs[1], list(summarise.steps(outcome)))
    write_table(job.outputs[2], missed, summarise.MISTAKE_COLUMNS)
