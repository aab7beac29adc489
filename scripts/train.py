import shutil

from linlab.data.dataset import Dataset
from linlab.experiment.splits import Splits
from linlab.experiment.train import train
from linlab.imports import blaming_users_code
from linlab.learners.assembly import assemble
from linlab.store.archive import restore, write_arrays
from linlab.workflow.sources import watch_reading
from linlab.workflow.task import Work


def main(work: Work) -> None:
    data, splits = restore(work.needs["data"], Dataset), restore(work.needs["splits"], Splits)
    if foreign := work.settings.pop("foreign"):
        watch_reading()
    with blaming_users_code(foreign):
        learner = assemble(work.settings.pop("learner"), work.settings.pop("calibrate"))
        trained = train(learner, data, splits, **work.settings)
    write_arrays(work.outputs[0], trained)
    for twin in work.outputs[1:]:  # in the studies that share these fits
        shutil.copyfile(work.outputs[0], twin)
