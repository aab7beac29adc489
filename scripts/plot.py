import json

from linlab.answer.records import Recommendation
from linlab.experiment.results import Outcome
from linlab.plot.style import Subject, save_figure
from linlab.store.archive import restore
from linlab.workflow.task import Work


def main(work: Work) -> None:
    found = restore(path, Recommendation) if (path := work.needs.get("recommendation")) else None
    subject = Subject(restore(work.needs["outcome"], Outcome), work.settings["colours"], found)
    listing, *files = work.outputs
    kinds = enumerate(work.settings["figures"])
    widths = {kind: save_figure(kind, subject, *files[2 * i : 2 * i + 2]) for i, kind in kinds}
    listing.write_text(json.dumps(widths))
