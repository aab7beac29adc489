from linlab.answer.files import write_predictions
from linlab.answer.recommend import recommend
from linlab.data.dataset import Dataset
from linlab.experiment.results import Outcome
from linlab.experiment.splits import Splits
from linlab.imports import blaming_users_code
from linlab.store.archive import restore, save
from linlab.workflow.task import Work


def main(work: Work) -> None:
    data, splits = restore(work.needs["data"], Dataset), restore(work.needs["splits"], Splits)
    advice, predictions, saved = work.outputs
    with blaming_users_code():
        found, model = recommend(
            restore(work.needs["outcome"], Outcome), data, splits, **work.settings
        )
    save(advice, found)
    write_predictions(predictions, data, found)
    if model:
        save(saved, model)
