from linlab.data.dataset import Dataset
from linlab.experiment.blending import combine
from linlab.experiment.splitting import Splits
from linlab.store.archive import read_arrays, restore, write_arrays
from linlab.workflow.job import Work


def main(work: Work) -> None:
    data, splits = restore(work.input.data, Dataset), restore(work.input.splits, Splits)
    trained = {path.stem: read_arrays(path) for path in work.input.members}
    write_arrays(work.output.blend, combine(trained, work.settings["members"], data.t, splits))
