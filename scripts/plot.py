import json

from linlab.answer.records import Recommendation
from linlab.experiment.results import Outcome
from linlab.plot.style import Subject, save_figure
from linlab.store.archive import restore
from linlab.workflow.job import Work


def main(work: Work) -> None:
    recommendations = getattr(work.input, "recommendation", [])
    found = restore(recommendations[0], Recommendation) if recommendations else None
    subject = Subject(restore(work.input.outcome, Outcome), work.settings["colours"], found)
    figures = zip(work.settings["figures"], work.output.png, work.output.pdf, strict=True)
    widths = {kind: save_figure(kind, subject, png, pdf) for kind, png, pdf in figures}
    work.output.widths.write_text(json.dumps(widths))
