"""The recommend stage: from a study's outcome to advice, and a model to act on it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from linlab.answer import choice, effects, thresholds
from linlab.answer.growth import growth
from linlab.answer.importance import how_many, importance
from linlab.answer.records import Recommendation
from linlab.classifier import Classifier
from linlab.data.dataset import Dataset
from linlab.data.loading import facts
from linlab.experiment.results import Outcome
from linlab.experiment.splits import Splits
from linlab.experiment.train import refitted
from linlab.imports import imported
from linlab.learners.assembly import assemble, fit
from linlab.learners.models import Model
from linlab.learners.traits import traits_of

if TYPE_CHECKING:
    from linlab.config.definitions import Definition

# These explain, whatever the study's learners are, or are called.
LINEAR: "Definition" = {"use": "linlab.learners.auto.linear:blr_auto", "options": {}, "base": None}
ADDITIVE: "Definition" = {
    "use": "linlab.learners.auto.additive:additive",
    "options": {},
    "base": None,
}
MOST_ODDS = 200  # features
MOST_SHAPES = 4


def recommend(
    outcome: Outcome,
    data: Dataset,
    splits: Splits,
    *,
    learners: Mapping[str, "Definition"],
    dataset: str,
    seed: int,
    threshold: float | None,
    models: Mapping[str, Sequence[Model]] | None = None,
) -> tuple[Recommendation, Classifier | None]:
    """Without the `models` that training made, the leader's are fitted again."""
    leader, tied = outcome.ranked()[0], choice.tied(outcome)
    proven = choice.beats_baseline(outcome, splits)
    interval = (intervals := choice.intervals(outcome, splits, proven))[leader]
    simplest = min(
        (leader, *tied), key=lambda k: traits_of(imported(learners[k]["use"], k)).complexity
    )
    probabilities, calibration = thresholds.held_out(outcome, leader)
    grown = growth(outcome, leader, interval) if proven else None
    found = Recommendation(
        leader, None, intervals, tied, simplest, grown, probabilities, bool(calibration)
    )
    if not proven:
        return found, None

    threshold, why = (threshold, "as asked") if threshold else thresholds.default(data.t)
    steps = sorted({threshold, *(k / 100 for k in range(1, 100))})
    final = fit(assemble(learners[leader]), data.X, data.t, seed)
    linear, additive = (
        (final if own == learners[leader] else fit(assemble(own), data.X, data.t, seed)).model
        for own in (LINEAR, ADDITIVE)
    )
    screened = effects.by_evidence(linear, data)
    again = refitted(assemble(learners[leader]), data, splits, dataset, seed)
    runs = models[leader] if models else list(again)
    matters, rows = importance(runs, data, splits, outcome.measure, screened[: how_many(data)])
    places = {feature.name: j for j, feature in enumerate(data.encoding.features)}
    leading = [places[one.feature] for one in matters]
    posterior = effects.Posterior(linear, data, splits.units)
    shapes = effects.shapes(additive, posterior, leading)
    found = replace(
        found,
        best=leader,
        cut=thresholds.cut(probabilities, data.t, threshold),
        why=why,
        cuts=tuple(thresholds.cut(probabilities, data.t, step) for step in steps),
        importance=matters,
        shuffled_rows=rows,
        odds=tuple(effects.odds(posterior, [*dict.fromkeys(leading + screened)][:MOST_ODDS])),
        shapes=tuple(islice(shapes, MOST_SHAPES)),
        capped=str(final.notes.get("capped", "")),
    )
    text = outcome.measure.text
    history = (
        ("Learner", f"{leader}, the best of {', '.join(outcome.scored)}; seed {seed}"),
        ("Data", f"{outcome.dataset}: {facts(data)['description']}"),
        (
            f"Held-out {outcome.measure.title}",
            f"{text(outcome.score(leader))} ({text(interval[0])} to {text(interval[1])})",
        ),
        ("Threshold", f"{threshold:g} ({why})"),
    )
    model = thresholds.Calibrated(calibration, final.model) if calibration else final.model
    return found, Classifier(model, data.encoding, history, threshold)
