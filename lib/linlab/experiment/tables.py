"""The summarise stage: a study's outcomes as rows of tables, and as lines for the terminal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean, stdev

from linlab.experiment.inference import wilson
from linlab.experiment.measures import MEASURES
from linlab.experiment.records import NORMAL, CurvePoint, Fit, Outcome, RecordedStep, ending
from linlab.experiment.splitting import SplitKind
from linlab.learners.base import Status
from linlab.store.rows import Row, write_table
from linlab.wording import listed

COMPARISON_COLUMNS = (
    *("dataset", "fraction", "n_train", "first", "second", "runs", "test"),
    *("difference", "low", "high", "p", "p_holm", "p_paired_t", "verdict", "better"),
    *("measure", "p_holm_ranking", "equal_within"),
)
MISTAKE_COLUMNS = ("learner", "fraction", "row", "example", "missed_in")
WITH_PROBABILITIES = [name for name in MEASURES if MEASURES[name].needs == "probabilities"]


# --------------------------------------------------------------------------------------------------
# Rows of the tables
# --------------------------------------------------------------------------------------------------


def write_tables(paths: Sequence[Path], outcomes: Sequence[Outcome]) -> None:
    """Write the summary, runs, comparisons and confusion tables of the outcomes to `paths`.

    The paths are in the order of `linlab.store.paths.TABLES`.
    """
    for path, table in zip(paths, (summary, runs, comparisons, confusion), strict=True):
        header = COMPARISON_COLUMNS if table is comparisons else ()
        write_table(path, [row for outcome in outcomes for row in table(outcome)], header)


def _points(outcome: Outcome) -> Iterator[tuple[Row, int, CurvePoint]]:
    """Yield each point of each curve, after its identifying columns and the index of its size."""
    for learner, own in outcome.learners.items():
        for at, point in enumerate(own.curve):
            keys = {"dataset": outcome.dataset, "learner": learner}
            yield (
                keys | {"fraction": outcome.fractions[at], "n_train": outcome.sizes[at]},
                at,
                point,
            )


def summary(outcome: Outcome) -> Iterator[Row]:
    """Yield a row for each learner and fraction, with its means and how its fits ended."""
    for keys, at, point in _points(outcome):
        errors = [fit.values["error"] for fit in point.fits]
        endings = Counter(fit.status for fit in point.fits)
        yield {
            **keys,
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
    """Yield a row for each learner and fraction, with its confusion counts summed over the runs.

    With more than two classes there is a row for each class, against the rest.
    """
    for keys, _, point in _points(outcome):
        if not outcome.data.many:
            yield keys | point.class_rates(1)
            continue
        for k, name in enumerate(outcome.data.encoding.classes):
            yield keys | {"class": name} | point.class_rates(k)


def _fits(outcome: Outcome) -> Iterator[tuple[Row, Fit]]:
    """Yield each fit, after the columns that identify it."""
    for learner, own in outcome.learners.items():
        for run in range(outcome.runs):
            for fraction, point in zip(outcome.fractions, own.curve, strict=True):
                fit = point.fits[run]
                row = {"dataset": outcome.dataset, "learner": learner, "run": run}
                row |= {"fraction": fraction, "n_train": fit.n_train, "n_pool": fit.n_pool}
                yield row | {"n_test": fit.n_test, "split": outcome.method}, fit


def _step(keys: Row, fit: Fit, moment: RecordedStep) -> Row:
    """Return the row for one recorded step. A note never replaces a standard column."""
    row = keys | {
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
    """Yield a row for each recorded step."""
    for keys, fit in _fits(outcome):
        yield from (_step(keys, fit, moment) for moment in (*fit.earlier, fit))


def runs(outcome: Outcome) -> Iterator[Row]:
    """Yield a row for each fit, with its accuracy and that accuracy's confidence interval."""
    for keys, fit in _fits(outcome):
        row, accuracy = _step(keys, fit, fit), 1 - fit.values["error"]
        del row["final"]
        low, high = wilson(accuracy, fit.n_test)
        row |= {"ending": ending(fit), "accuracy": accuracy}
        yield row | {"accuracy_low": low, "accuracy_high": high}


def comparisons(outcome: Outcome) -> Iterator[Row]:
    """Yield a row for each pair of learners at each fraction, with its test and its verdict.

    With several fractions, `p_holm` and the verdict are adjusted over the pair's learning curve.
    With one, they are adjusted over all the pairs, as a ranking needs. That holds too in a study
    that recommends a learner, since the verdicts must agree with the recommendation.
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
            "equal_within": None if better else test.widest_gap(),
        }


# --------------------------------------------------------------------------------------------------
# Lines for the terminal
# --------------------------------------------------------------------------------------------------


def findings(outcomes: Sequence[Outcome], timed: bool) -> dict[str, list[str]]:
    """Return lines for the terminal: each outcome's main finding, and its cautions.

    They describe the largest training size, and only the user's own data, not simulated data. In a
    `timed` study, the finding is how fast the optimisers converged, if any did.
    """
    real = [outcome for outcome in outcomes if outcome.data.bayes_error is None]
    return {
        "findings": [f"{o.dataset}: {(timed and _fastest(o)) or _leader(o)}" for o in real],
        "cautions": [f"{o.dataset}: {text}" for o in real for text in cautions(o)],
    }


def _leader(outcome: Outcome) -> str:
    """Return a line that names the best learner, and compares it with the baseline and the rest."""
    (leader, *others), measure = outcome.ranked(), outcome.measure
    score = f"{measure.title} {measure.text(outcome.score(leader))}"
    baseline = f"{measure.ignoring_features} ({measure.text(outcome.baseline())})"
    if all(own.curve[-1].lead < 1 for own in outcome.scored.values()):
        return f"nothing is significantly better than {baseline}; {leader} has {score}"
    # The report judges a curve by `p_curve` and a ranking by `p_ranking`, so both must agree.
    beaten = [
        k for k in outcome.beaten(leader) if outcome.tests(leader, k)[-1].better(ranking=False)
    ]
    tied = [learner for learner in others if learner not in beaten]
    rivals = f"; not significantly better than {listed(tied, 3)}" if tied else "; the clear leader"
    return f"{leader}, {score}, against {baseline}{rivals if others else ''}"


def _fastest(outcome: Outcome) -> str:
    """Return a line with the times of the optimisers that converged, or "" if none did."""
    finals = {k: own.final for k, own in outcome.scored.items() if "optimum" in own.final.notes}
    times = sorted((fit.seconds, k) for k, fit in finals.items() if ending(fit) in NORMAL)
    if not times:
        return ""
    converged = ", ".join(f"{learner} in {1000 * seconds:,.1f} ms" for seconds, learner in times)
    failed = [learner for learner, fit in finals.items() if ending(fit) not in NORMAL]
    return f"converged: {converged}" + (f"; did not: {listed(failed, 3)}" if failed else "")


def cautions(outcome: Outcome) -> Iterator[str]:
    """Yield each caveat about an outcome, as a clause that can be placed in a sentence."""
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
    if (rarer := min(outcome.data.counts)) < 10:
        yield f"one class has only {rarer} of the rows, so every score is uncertain"
