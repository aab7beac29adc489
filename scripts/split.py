from linlab.data.dataset import Dataset
from linlab.experiment.roles import roles_of
from linlab.experiment.split import split
from linlab.store.archive import restore, save
from linlab.workflow.task import Work


def main(work: Work) -> None:
    save(work.outputs[0], split(roles_of(restore(work.needs["data"], Dataset)), **work.settings))
