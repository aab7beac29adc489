from linlab.data.dataset import Dataset
from linlab.experiment.roles import roles_of
from linlab.experiment.split import split
from linlab.store.archive import restore, save
from linlab.workflow.job import Work


def main(work: Work) -> None:
    save(work.output.splits, split(roles_of(restore(work.input.data, Dataset)), **work.settings))
