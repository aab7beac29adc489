"""An outcome in one plain line, for the terminal."""

from collections.abc import Iterator, Sequence

from linlab.experiment.endings import NORMAL, ending
from linlab.experiment.results import Outcome
from linlab.experiment.splits import SplitKind
from linlab.wording import listed


def findings(outcomes: Sequence[Outcome], timed: bool) -> dict[str, list[str]]:
    """On the user's own data, at the largest training size."""
    real = [outcome for outcome in outcomes if outcome.data.bayes_error is None]
    return {
        "findings": [f"{o.dataset}: {(timed and _fastest(o)) or _leader(o)}" for o in real],
        "cautions": [f"{o.dataset}: {text}" for o in real for text in cautions(o)],
    }


def _leader(outcome: Outcome) -> str:
    (leader, *others), measure = outcome.ranked(), outcome.measure
    score = f"{measure.title} {measure.text(outcome.score(leader))}"
    baseline = f"{measure.baseline} ({measure.text(outcome.baseline())})"
    if all(own.curve[-1].lead < 1 for own in outcome.scored.values()):
        return f"nothing is detectably better than {baseline}; {leader} has {score}"
    level = [learner for learner in others if learner not in outcome.beaten(leader)]
    rivals = f"; not detectably better than {listed(level, 3)}" if level else "; the clear leader"
    return f"{leader}, {score} against {baseline}{rivals if others else ''}"


def _fastest(outcome: Outcome) -> str:
    finals = {k: own.final for k, own in outcome.scored.items() if "optimum" in own.final.notes}
    times = sorted((fit.seconds, k) for k, fit in finals.items() if ending(fit) in NORMAL)
    if not times:
        return ""
    arrived = ", ".join(f"{learner} in {1000 * seconds:,.1f} ms" for seconds, learner in times)
    failed = [learner for learner, fit in finals.items() if ending(fit) not in NORMAL]
    return f"converged: {arrived}" + (f"; did not: {listed(failed, 3)}" if failed else "")


def cautions(outcome: Outcome) -> Iterator[str]:
    """As clauses."""
    if outcome.together:
        yield outcome.together
    if 0 < outcome.data.groups < 15:
        yield f"with only {outcome.data.groups} groups, little can be shown to hold for new ones"
    if outcome.sampled:
        yield f"the scores are from a random {outcome.sampled:,} of the {outcome.data.n:,} rows"
    if outcome.thinned:
        yield (
            f"each fit trains on at most {outcome.sizes[-1]:,} rows, which keep all they can of "
            "the rare class, and its intercept is corrected for that"
        )
    if outcome.method == SplitKind.SHUFFLED:
        yield "the file is sorted by class, so its rows were shuffled"
    if (rarer := min(outcome.data.positives, outcome.data.n - outcome.data.positives)) < 10:
        yield f"one class has only {rarer} of the rows, so every score is uncertain"
