from linlab.data.loading import load
from linlab.store.archive import save
from linlab.workflow.task import Work


def main(work: Work) -> None:
    save(work.outputs[0], load(work.settings))
