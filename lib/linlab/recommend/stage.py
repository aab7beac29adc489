"""The recommend stage: turn a study's outcome into advice and a final model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from linlab.classifier import Classifier, typical_row
from linlab.config.definitions import Definition, declared_traits
from linlab.data.dataset import Dataset, facts
from linlab.experiment.inference import Inference
from linlab.experiment.records import Outcome
from linlab.experiment.splitting import Splits, row_means
from linlab.experiment.thresholds import rates
from linlab.learners.base import Model
from linlab.recommend import choice
from linlab.recommend.effects import Effects, by_z_score
from linlab.recommend.importance import importance, max_features
from linlab.recommend.latest import score_on_latest
from linlab.recommend.recommendation import Recommendation, Verdict
from linlab.recommend.refitting import Refitter
from linlab.scoring import log_softmax, sigmoid
from linlab.store.record import Array

MOST_ODDS = 200  # features
MOST_SHAPES = 4


def recommend(
    outcome: Outcome,
    data: Dataset,
    splits: Splits,
    *,
    learners: Mapping[str, Definition],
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
        simplest=min(as_good, key=lambda k: declared_traits(learners[k]).complexity),
        growth=choice.growth(outcome, splits) if proven else None,
        names={k: declared_traits(own).in_words for k, own in learners.items()},
        probabilities=_held_out_probabilities(outcome, leader),
    )
    if not proven:
        return found, None

    threshold = outcome.learners[leader].threshold
    assert threshold
    refitter = Refitter(leader, outcome, data, splits, learners, dataset, seed, models)
    final, capped = refitter.final()

    screened = list(range(len(data.encoding.features)))
    if len(screened) > max_features(data):
        screened = by_z_score(data, seed)
    tried, measure = screened[: max_features(data)], outcome.skill_measure
    importances, rows = importance(refitter.of_runs(), data, splits, measure, threshold, tried)
    places = {feature.name: j for j, feature in enumerate(data.encoding.features)}
    leading = [*dict.fromkeys([*(places[one.feature] for one in importances), *screened])]
    effects = Effects(data, leading[:MOST_ODDS], splits)
    needed = [places[one.feature] for one in importances if one.low > 0]
    if not outcome.data.many:
        steps = sorted({threshold.value, *(k / 100 for k in range(1, 100))})
        others = tuple(rates(found.probabilities, data.t, step) for step in steps)
        found = replace(found, rates=others[steps.index(threshold.value)], other_rates=others)
    found = replace(
        found,
        importance=importances,
        shuffled_rows=rows,
        odds=tuple(effects.odds()),
        shapes=tuple(islice(effects.shapes(), MOST_SHAPES * len(effects.targets))),
        words=tuple(word for j in needed for word in effects.words(j)),
        columns=effects.columns,
        latest=score_on_latest(outcome, leader, data, leading, refitter),
        members=refitter.formula,
        capped=capped,
    )
    text = outcome.measure.text
    history = (
        ("Learner", f"{leader}, the best of {', '.join(outcome.scored)}; seed {seed}"),
        *([("Blend", f"{found.members}, in log odds")] if found.members else []),
        ("Data", f"{outcome.dataset}: {facts(data)['description']}"),
        (
            f"Held-out {outcome.measure.title}",
            f"{text(outcome.score(leader))} ({text(interval[0])} to {text(interval[1])})",
        ),
        *(
            [("Threshold", f"{threshold.value:g}, because {threshold.reason}")]
            if found.rates
            else []
        ),
    )
    promised = tuple(_development(outcome, splits, found))
    return found, Classifier(
        final, data.encoding, history, threshold.value, True, promised, typical=typical_row(data)
    )


def _development(
    outcome: Outcome, splits: Splits, found: Recommendation
) -> Iterator[tuple[str, float, float, float]]:
    """Yield each measure's name, with the leader's held-out value and its 95% interval."""
    point = outcome.learners[found.leader].curve[-1]
    for name, measure in outcome.measures.items():
        if name == outcome.measure_name:
            yield name, point.score, *found.interval
        elif (value := point.mean(name)) is not None:
            inference = Inference(splits, -1, outcome.t, measure)
            yield name, value, *inference.interval(outcome.terms(found.leader, measure), True)


def _held_out_probabilities(outcome: Outcome, learner: str) -> Array:
    """Return each row's mean probabilities in the runs that held it out, or NaN if none did."""
    scores = outcome.learners[learner].scores.astype(float)
    p = np.exp(log_softmax(scores)) if outcome.data.many else sigmoid(scores)
    return row_means(p, outcome.test, len(outcome.t))
