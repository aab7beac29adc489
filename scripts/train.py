from linlab.config.definitions import is_foreign
from linlab.data.dataset import Dataset
from linlab.experiment.splits import Splits
from linlab.experiment.train import train
from linlab.imports import blaming_users_code
from linlab.learners.assembly import assemble
from linlab.store.archive import restore, write_arrays
from linlab.workflow.job import running

with running() as job, blaming_users_code(is_foreign(definition := job.settings.pop("learner"))):
    data, splits = restore(job.inputs[0], Dataset), restore(job.inputs[1], Splits)
    trained = train(assemble(definition), data, splits, progress=job.progress, **job.settings)
    write_arrays(job.outputs[0], trained)
