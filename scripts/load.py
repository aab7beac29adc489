from linlab.data.loading import load_source
from linlab.store.archive import save
from linlab.workflow.job import Work


def main(work: Work) -> None:
    save(work.output.data, load_source(work.settings))
