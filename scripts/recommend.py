from linlab.data.dataset import Dataset
from linlab.experiment.records import Outcome
from linlab.experiment.splitting import Splits
from linlab.imports import blaming_users_code
from linlab.recommend.outputs import write_predictions
from linlab.recommend.stage import recommend
from linlab.store.archive import restore, save
from linlab.workflow.job import Work


def main(work: Work) -> None:
    data, splits = restore(work.input.data, Dataset), restore(work.input.splits, Splits)
    with blaming_users_code():
        found, model = recommend(
            restore(work.input.outcome, Outcome), data, splits, **work.settings
        )
    save(work.output.recommendation, found)
    write_predictions(work.output.predictions, data, found)
    if model:
        save(work.output.model, model)
