"""Do events given probability p happen that often? Moderated predictions beside plug-in ones."""

from matplotlib.figure import Figure

from linlab.learners.base import sigmoid
from linlab.plot.reliability import NOTE, reliability
from linlab.plot.style import GREY, Subject, legend, panels, short

TITLE = "calibration"


def draw(subject: Subject) -> Figure | str:
    """A panel for each learner that gives probabilities, up to the best four."""
    outcome = subject.outcome
    ranked = ((learner, outcome.learners[learner]) for learner in outcome.ranked())
    shown = [(learner, own) for learner, own in ranked if own.probabilistic][:4]
    if not shown:
        return "No learner in this study gives probabilities."
    constant = f"The class share alone has a log-loss of {outcome.baselines[-1]['log_loss']:.3f}."
    figure, row = panels(subject, TITLE, f"{NOTE} {constant}", len(shown), 2.4, sharey=True)
    entries, rows = [], outcome.test[tested := outcome.test >= 0]
    for axes, (learner, own) in zip(row, shown, strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, lw=0.7)
        style, name = subject.look(learner), short(learner, 20)
        curves = [(own.scores, "log_loss", name, style)]
        if own.plug_in is not None:
            hollow = style | {"ls": "--", "mfc": "white", "alpha": 0.6}
            curves = [
                (own.scores, "log_loss", f"{name} moderated", style),
                (own.plug_in, "plug_in_log_loss", f"{name} plug-in", hollow),
            ]
        for odds, measure, label, look in curves:
            line = reliability(axes, sigmoid(odds[tested]), rows, outcome, look)
            entries.append((line, f"{label}: log-loss {own.curve[-1].mean(measure):.3f}"))
        axes.set(title=name, xlabel="Predicted probability")
    row[0].set_ylabel("Share that were positive")
    legend(figure, entries)
    return figure
