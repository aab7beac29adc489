"""The summarise stage: a study's outcomes as rows of tables, and as lines for the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev

from linlab.experiment.inference import wilson
from linlab.experiment.measures import MEASURES
from linlab.experiment.records import NORMAL, CurvePoint, Fit, Moment, Outcome, ending
from linlab.experiment.splitting import SplitKind
from linlab.learners.base import Status
from linlab.store.rows import Row, write_table
from linlab.wording import listed

# --------------------------------------------------------------------------------------------------
# The summarise stage: outcomes as the rows of a study's tables.
# --------------------------------------------------------------------------------------------------

COMPARISON_COLUMNS = (
    *("dataset", "fraction", "n_train", "first", "second", "runs", "test"),
    *("difference", "low", "high", "p", "p_holm", "p_paired_t", "verdict", "better"),
    *("measure", "p_holm_ranking", "equal_within"),
)
MISTAKE_COLUMNS = ("learner", "fraction", "row", "example", "missed_in")
WITH_PROBABILITIES = [name for name in MEASURES if MEASURES[name].needs == "probabilities"]


def write_tables(paths: Sequence[Path], outcomes: Sequence[Outcome]) -> None:
    """In the order of `linlab.store.paths.TABLES`."""
    for path, table in zip(paths, (summary, runs, comparisons, confusion), strict=True):
        header = COMPARISON_COLUMNS if table is comparisons else ()
        write_table(path, [row for outcome in outcomes for row in table(outcome)], header)


def _points(outcome: Outcome) -> Iterator[tuple[Row, int, CurvePoint]]:
    for learner, own in outcome.learners.items():
        for at, point in enumerate(own.curve):
            whose = {"dataset": outcome.dataset, "learner": learner}
            yield (
                whose | {"fraction": outcome.fractions[at], "n_train": outcome.sizes[at]},
                at,
                point,
            )


def summary(outcome: Outcome) -> Iterator[Row]:
    """A row for each learner and fraction, with how many fits ended in each way."""
    for whose, at, point in _points(outcome):
        errors = [fit.values["error"] for fit in point.fits]
        endings = Counter(fit.status for fit in point.fits)
        yield {
            **whose,
            "runs": len(errors),
            "error_mean": fmean(errors),
            "error_std": stdev(errors) if len(errors) > 1 else None,
            "iterations_mean": fmean(fit.iteration for fit in point.fits),
            "seconds_mean": fmean(fit.seconds for fit in point.fits),
            "accuracy_mean": 1 - fmean(errors),
            "accuracy_low": 1 - point.error_interval[1],
            "accuracy_high": 1 - point.error_interval[0],
            "majority_error_mean": outcome.baselines[at]["error"],
            **{f"{name}_mean": point.mean(name) for name in WITH_PROBABILITIES},
            **{f"plug_in_{k}_mean": point.mean(f"plug_in_{k}") for k in WITH_PROBABILITIES},
            **{f"{note}_mean": point.mean(note) for note in ("objective", "optimum")},
            **{status.replace(" ", "_"): endings[status] for status in [*Status, *endings]},
            "measure": outcome.measure_name,
            "score_mean": point.score,
            "score_low": point.interval[0],
            "score_high": point.interval[1],
            "baseline": outcome.baseline(at),
            "against_baseline": {1: "better", 0: None, -1: "worse"}[point.lead],
            **{f"{name}_mean": point.mean(name) for name in MEASURES},
            **{f"{name}_baseline": outcome.baselines[at].get(name) for name in MEASURES},
        }


def confusion(outcome: Outcome) -> Iterator[Row]:
    """Each learner's decisions at each fraction, counted over all the runs."""
    for whose, _, point in _points(outcome):
        found, missed, alarms, cleared = point.confusion
        yield whose | {
            "true_positives": found,
            "false_negatives": missed,
            "false_positives": alarms,
            "true_negatives": cleared,
            "sensitivity": point.sensitivity,
            "specificity": point.specificity,
            "precision": point.precision,
        }


def _fits(outcome: Outcome) -> Iterator[tuple[Row, Fit]]:
    for learner, own in outcome.learners.items():
        for run in range(outcome.runs):
            for fraction, point in zip(outcome.fractions, own.curve, strict=True):
                fit = point.fits[run]
                row = {"dataset": outcome.dataset, "learner": learner, "run": run}
                row |= {"fraction": fraction, "n_train": fit.n_train, "n_pool": fit.n_pool}
                yield row | {"n_test": fit.n_test, "split": outcome.method}, fit


def _step(whose: Row, fit: Fit, moment: Moment) -> Row:
    """A note never takes the place of a column of ours."""
    row = whose | {
        "iteration": moment.iteration,
        "seconds": moment.seconds,
        "final": int(moment is fit),
        "status": fit.status if moment is fit else None,
        "mistakes": moment.mistakes,
        "error": moment.mistakes / fit.n_test,
        "majority_error": fit.majority_error,
        "score": moment.score,
        **(fit.values if moment is fit else {}),
    }
    return row | {name: note for name, note in moment.notes.items() if name not in row}


def steps(outcome: Outcome) -> Iterator[Row]:
    """A row for each recorded step."""
    for whose, fit in _fits(outcome):
        yield from (_step(whose, fit, moment) for moment in (*fit.earlier, fit))


def runs(outcome: Outcome) -> Iterator[Row]:
    """Each fit's row, with its accuracy and that accuracy's interval."""
    for whose, fit in _fits(outcome):
        row, accuracy = _step(whose, fit, fit), 1 - fit.values["error"]
        del row["final"]
        low, high = wilson(accuracy, fit.n_test)
        row |= {"ending": ending(fit), "accuracy": accuracy}
        yield row | {"accuracy_low": low, "accuracy_high": high}


def comparisons(outcome: Outcome) -> Iterator[Row]:
    """With several fractions the verdicts are a curve's, and otherwise a ranking's.

    So are they in a study that recommends, whose answer they must agree with.
    """
    ranking = len(outcome.sizes) == 1 or outcome.as_trained
    for test in outcome.comparisons:
        better = test.better(ranking)
        undecided = "identical results" if test.identical else "no detectable difference"
        yield {
            "dataset": outcome.dataset,
            "fraction": outcome.fractions[test.at],
            "n_train": outcome.sizes[test.at],
            "runs": outcome.runs,
            **{column: getattr(test, column) for column in ("first", "second", "test", "p")},
            **{column: getattr(test, column) for column in ("difference", "low", "high")},
            "p_holm": test.p_ranking if ranking else test.p_curve,
            "p_paired_t": test.p_paired_t,
            "verdict": "different" if better else undecided,
            "better": better,
            "measure": outcome.measure_name,
            "p_holm_ranking": test.p_ranking,
            "equal_within": None if better else test.reach(),
        }


# --------------------------------------------------------------------------------------------------
# An outcome in one plain line, for the terminal.
# --------------------------------------------------------------------------------------------------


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
