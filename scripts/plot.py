import json

from linlab.experiment.records import Outcome
from linlab.plot.style import FigureData, save_figure
from linlab.recommend.recommendation import Recommendation
from linlab.store.archive import restore
from linlab.workflow.job import Work


def main(work: Work) -> None:
    recommendations = getattr(work.input, "recommendation", [])
    found = restore(recommendations[0], Recommendation) if recommendations else None
    subject = FigureData(restore(work.input.outcome, Outcome), work.settings["colours"], found)
    figures = zip(work.settings["figures"], work.output.png, work.output.pdf, strict=True)
    widths = {kind: save_figure(kind, subject, png, pdf) for kind, png, pdf in figures}
    work.output.widths.write_text(json.dumps(widths))
