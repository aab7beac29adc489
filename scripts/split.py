from linlab.data.dataset import Dataset
from linlab.experiment.splitting import split, structure_of
from linlab.store.archive import restore, save
from linlab.workflow.job import Work


def main(work: Work) -> None:
    save(
        work.output.splits, split(structure_of(restore(work.input.data, Dataset)), **work.settings)
    )
