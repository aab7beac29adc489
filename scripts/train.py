import shutil

from linlab.data.dataset import Dataset
from linlab.experiment.splitting import Splits
from linlab.experiment.training import train
from linlab.imports import blaming_users_code
from linlab.learners.assembly import assemble
from linlab.store.archive import restore, write_arrays
from linlab.workflow.job import Work
from linlab.workflow.sources import watch_reading


def main(work: Work) -> None:
    data, splits = restore(work.input.data, Dataset), restore(work.input.splits, Splits)
    if foreign := work.settings.pop("foreign"):
        watch_reading()
    with blaming_users_code(foreign):
        learner = assemble(work.settings.pop("learner"), work.settings.pop("calibrate"))
        trained = train(learner, data, splits, **work.settings)
    first, *copies = work.output.trained
    write_arrays(first, trained)
    for copy in copies:  # in the studies that share these fits
        shutil.copyfile(first, copy)
