"""The recommend stage: turn a study's outcome into advice and a final model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

import numpy as np

from linlab.classifier import Classifier
from linlab.data.dataset import Dataset, facts
from linlab.experiment.records import Outcome
from linlab.experiment.splitting import Splits
from linlab.experiment.thresholds import rates
from linlab.experiment.training import refitted
from linlab.imports import resolve_learner
from linlab.learners.assembly import assemble, fit
from linlab.learners.base import Model, sigmoid
from linlab.learners.traits import traits_of
from linlab.recommend import choice
from linlab.recommend.effects import Effects, by_z_score
from linlab.recommend.importance import importance, max_features
from linlab.recommend.recommendation import Recommendation, Verdict
from linlab.store.record import Array

if TYPE_CHECKING:
    from linlab.config.definitions import Definition

# These two learners explain the features, whichever learners the study compares.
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
    models: Mapping[str, Sequence[Model]] | None = None,
) -> tuple[Recommendation, Classifier | None]:
    """Return the advice and, if a learner is recommended, its model refitted on all the rows.

    `learners` are the study's definitions. Without the `models` that training made, the leader's
    are fitted again, from `dataset` and `seed`.
    """
    leader, verdicts = outcome.ranked()[0], choice.verdicts(outcome)
    proven = choice.beats_baseline(outcome, splits)
    interval = (intervals := choice.intervals(outcome, splits, proven))[leader]
    as_good = [k for k in verdicts if verdicts[k] in (Verdict.LEADER, Verdict.EQUIVALENT)]
    found = Recommendation(
        leader=leader,
        best=leader if proven else None,
        intervals=intervals,
        verdicts=verdicts,
        simplest=min(
            as_good, key=lambda k: traits_of(resolve_learner(learners[k]["use"], k)).complexity
        ),
        growth=choice.growth(outcome, leader, interval) if proven else None,
        probabilities=_held_out_probabilities(outcome, leader),
    )
    if not proven:
        return found, None

    learner = assemble(learners[leader], calibrate=True)
    threshold = outcome.learners[leader].threshold
    assert threshold
    final = fit(learner, data.X, data.t, seed, splits.groups)

    def fitted(definition: "Definition") -> Model:
        return (
            final
            if definition == learners[leader]
            else fit(assemble(definition), data.X, data.t, seed)
        ).model

    screened = list(range(len(data.encoding.features)))
    if len(screened) > max_features(data):
        screened = by_z_score(fitted(LINEAR), data)
    runs = models[leader] if models else list(refitted(learner, data, splits, dataset, seed))
    tried = screened[: max_features(data)]
    importances, rows = importance(runs, data, splits, outcome.skill_measure, threshold, tried)
    places = {feature.name: j for j, feature in enumerate(data.encoding.features)}
    leading = [*dict.fromkeys([*(places[one.feature] for one in importances), *screened])]
    effects = Effects(data, leading[:MOST_ODDS], splits.units)
    if effects.kept.all():
        additive = fitted(ADDITIVE)
    else:  # duplicates would share out their effect
        additive = fit(assemble(ADDITIVE), data.X * effects.kept, data.t, seed).model
    steps = sorted({threshold.value, *(k / 100 for k in range(1, 100))})
    found = replace(
        found,
        rates=rates(found.probabilities, data.t, threshold.value),
        other_rates=tuple(rates(found.probabilities, data.t, step) for step in steps),
        importance=importances,
        shuffled_rows=rows,
        odds=tuple(effects.odds()),
        shapes=tuple(islice(effects.shapes(additive), MOST_SHAPES)),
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
        ("Threshold", f"{threshold.value:g} ({threshold.reason})"),
    )
    return found, Classifier(final.model, data.encoding, history, threshold.value, True)


def _held_out_probabilities(outcome: Outcome, learner: str) -> Array:
    """Return each row's mean probability in the runs that held it out, or NaN if none did."""
    tested = outcome.test >= 0
    rows, p = outcome.test[tested], sigmoid(outcome.learners[learner].scores[tested].astype(float))
    sums, counts = (np.bincount(rows, weights, len(outcome.t)) for weights in (p, None))
    return np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0)
