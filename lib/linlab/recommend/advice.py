"""A recommendation in plain sentences, the same on the terminal, in Python and in the report."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from pathlib import Path

from linlab.classifier import trust_flags
from linlab.data.dataset import description
from linlab.experiment.measures import Measure
from linlab.experiment.records import Outcome
from linlab.experiment.tables import cautions as study_cautions
from linlab.recommend.effects import is_determined
from linlab.recommend.recommendation import Importance, Recommendation, Verdict
from linlab.wording import as_date, capitalised, counted, group_by, joined, listed

MOST_NAMED = 5  # features
MOST_WORDS, MOST_WORD_LISTS = 6, 4  # for each class, and classes
MOST_PAIRS = 3  # of classes that are confused

LEFT_OUT, MORE_DATA, FEATURES = "Columns left out", "More data", "Most important features"
WORDS, RULE, CLASSES, DATA = "Most telling words", "Decision rule", "Classes", "Data"


def sections(outcome: Outcome, found: Recommendation) -> dict[str, str]:
    """Return the advice as a paragraph under each heading, leaving out those that do not apply.

    The answer comes first, and the details of reading come last.
    """
    first = "Recommended" if found.best else "No recommendation"
    which = f"{headline(outcome, found)} {comparison(outcome, found)}".strip()
    parts = {first: which, LEFT_OUT: left_out(outcome)}
    if found.best:
        parts[MORE_DATA] = more_data(outcome, found)
        parts[FEATURES] = important_features(outcome, found)
        parts[WORDS] = telling_words(found)
        if outcome.data.many:
            parts[CLASSES] = confused_classes(outcome, found)
        else:
            parts[RULE] = decision_rule(outcome, found)
    read = description(outcome.data.encoding, outcome.data.counts, outcome.data.remarks)
    parts[DATA] = f"{read}. {size_limits(outcome, found)}".strip()
    return {heading: text for heading, text in parts.items() if text}


def cautions(outcome: Outcome, found: Recommendation, failures: Mapping[str, str]) -> list[str]:
    """Return a sentence for each caution. Those about the data, such as leaks, come first."""

    def clauses() -> Iterator[str]:
        yield from (f"the learner {name} is missing: {cause}" for name, cause in failures.items())
        yield from study_cautions(outcome)
        if latest := _on_latest_rows(outcome, found, clearly=True):
            yield (
                "the other scores here are too good for future rows, because their test rows lie "
                f"among the training rows in time. {latest.removesuffix('.')}"
            )
        if cap := found.capped.get(found.leader):
            yield f"the saved model used {cap}"
        if found.best and outcome.has_poor_probabilities(found.best):
            yield (
                "the recommended model ranks the rows usefully, but its probabilities are no "
                "better than the class shares"
            )

    return [*outcome.data.cautions, *(f"{capitalised(text)}." for text in clauses())]


# --------------------------------------------------------------------------------------------------
# Which learner
# --------------------------------------------------------------------------------------------------


def headline(outcome: Outcome, found: Recommendation) -> str:
    """Return the recommended learner and its score, to follow "Recommended:"; or why none is."""
    measure, leader = outcome.measure, called(found, [found.leader])
    score = _score(measure, outcome.score(found.leader), *found.interval)
    baseline = f"{measure.ignoring_features} gives {_named(measure, outcome.baseline())}"
    if not found.best:
        beside = "" if measure.skill_measure else f", and {baseline}"
        return (
            f"No learner is significantly better than {measure.ignoring_features}. The best, "
            f"{leader}, has {score}{beside}."
        )
    if measure.skill_measure:  # Sensitivity or specificity says nothing without the other.
        other = "specificity" if outcome.measure_name == "sensitivity" else "sensitivity"
        return f"{leader}, with {score} at a {other} of {getattr(found.rates, other):.0%}."
    accuracy = 1 - (outcome.learners[found.leader].curve[-1].mean("error") or 0)
    also = f" and an accuracy of {accuracy:.1%}" if outcome.data.many else ""
    later = ""
    if found.latest and _on_latest_rows(outcome, found, clearly=True):
        later = f", but only {measure.text(found.latest.score)} on the latest rows"
    return f"{leader}, with {score}{also} on held-out rows{later}. {capitalised(baseline)}."


def comparison(outcome: Outcome, found: Recommendation) -> str:
    """Return the sentences on how the other learners compare with the recommended one."""
    if not found.best:
        return ""
    sentences = [_on_latest_rows(outcome, found, clearly=False)]
    if found.members:
        sentences.append(
            f"The blend combines the other learners, by adding their log odds: {found.members}."
        )
    if not found.tied and len(outcome.scored) > 1:
        sentences.append(f"Every other learner has a significantly worse {outcome.measure.title}.")
    equivalent = found.having(Verdict.EQUIVALENT)
    if found.simplest != found.best:
        simplest = capitalised(called(found, [found.simplest]))
        sentences.append(f"{simplest} scores about the same, and is the simpler choice.")
    if others := [learner for learner in equivalent if learner != found.simplest]:
        verb = "also " * (found.simplest != found.best) + "score" + "s" * (len(others) == 1)
        sentences.append(f"{capitalised(called(found, others))} {verb} about the same.")
    if undecided := found.having(Verdict.UNDECIDED):
        rivals = called(found, undecided, "or")
        sentences.append(f"There are too few rows to tell whether it beats {rivals}.")
    top = min(outcome.scored, key=lambda k: outcome.measure.loss(outcome.score(k)))
    text = outcome.measure.text
    if found.members and text(outcome.score(top)) != text(outcome.score(found.best)):
        sentences.append("The blend is preferred because no learner is clearly ahead of it.")
    return " ".join(filter(None, sentences))


def verdict(outcome: Outcome, found: Recommendation) -> str:
    """Return the `headline` as sentences that stand alone."""
    return "Recommended: " * bool(found.best) + headline(outcome, found)


def called(found: Recommendation, learners: Iterable[str], last: str = "and") -> str:
    """Return the learners in words, each with its short name unless the words hold that."""
    pairs = ((name, found.names[name]) for name in learners)
    texts = (
        words if name in words else f"{words} ({name})" if words else name for name, words in pairs
    )
    return joined(texts, last)


def standing(outcome: Outcome, found: Recommendation, learner: str) -> str:
    """Return a few words on how a learner compares with the leader."""
    if (own := found.verdicts[learner]) == Verdict.LEADER:
        return str(own)
    test, gap = outcome.tests(found.leader, learner)[-1], outcome.measure.gap
    if own == Verdict.WORSE:
        return f"worse by {gap(max(abs(test.difference), 0.001))}"
    return f"{own}, gap at most {gap(max(test.widest_gap(), 0.001))}"


def _named(measure: Measure, value: float) -> str:
    """Return a phrase such as "an AUC of 0.900"."""
    return f"{'an' if measure.title[0] in 'aeA' else 'a'} {measure.title} of {measure.text(value)}"


def _score(measure: Measure, value: float, low: float, high: float) -> str:
    """Return a phrase such as "an AUC of 0.900 (95% interval 0.880 to 0.920)"."""
    return f"{_named(measure, value)} (95% interval {measure.text(low)} to {measure.text(high)})"


def _on_latest_rows(outcome: Outcome, found: Recommendation, clearly: bool) -> str:
    """Return a sentence on the score on the latest rows if that is worse than the folds', or "".

    It must be `clearly` worse, with the folds' score outside its interval, or else not clearly.
    """
    measure, score = outcome.measure, outcome.score(found.leader)
    if not (latest := found.latest) or measure.loss(latest.score) <= measure.loss(score):
        return ""
    if clearly == (latest.low <= score <= latest.high):
        return ""
    return (
        f"Trained on the rows with {latest.feature} before {as_date(latest.start, clock=True)} and "
        f"tested on {latest.rows:,} later ones, the model has "
        f"{_score(measure, latest.score, latest.low, latest.high)}."
    )


# --------------------------------------------------------------------------------------------------
# The data and the features
# --------------------------------------------------------------------------------------------------


def left_out(outcome: Outcome) -> str:
    """Return the paragraph on the columns that are no features, other than at the user's wish."""
    columns = [f"{name[:40]} ({reason})" for name, reason in outcome.data.left_out]
    rest = f" and {len(columns) - 20:,} more" if len(columns) > 20 else ""
    return f"{', '.join(columns[:20])}{rest}." if columns else ""


def size_limits(outcome: Outcome, found: Recommendation) -> str:
    """Return sentences on the learners that could not use all their rows or columns, or ""."""
    tested = group_by(outcome.scored, lambda k: outcome.learners[k].capped)
    saved = group_by(found.capped if found.members else (), found.capped.__getitem__)
    return " ".join(
        f"{where}, {'; '.join(f'{joined(who)} used {cap}' for cap, who in caps.items())}."
        for where, caps in (("At the largest size", tested), ("In the saved blend", saved))
        if caps
    )


def more_data(outcome: Outcome, found: Recommendation) -> str:
    """Return the paragraph on what more rows would gain, or "" if that was not estimated."""
    if not (growth := found.growth):
        return ""
    measure, text, small = outcome.measure, outcome.measure.text, outcome.measure.equivalence_margin
    change = "improved" if growth.gain >= 0 else "worsened"
    step = (
        f"Going from {growth.start:,} to {outcome.sizes[-1]:,} training rows {change} the "
        f"{measure.title} by {measure.gap(abs(growth.gain))}"
    )
    room = measure.loss(outcome.score(found.leader)) - min(map(measure.loss, measure.range))
    if outcome.learners[found.leader].capped:
        return f"{step}, though the learner could not make full use of them."
    if growth.rising is None:
        return f"{step} in this one run."
    if room < small / 4:
        return f"There is almost nothing left to gain. {step}."
    if abs(growth.gain) < small / 10:
        opening = f"More rows would hardly help. {step}."
    elif growth.rising:
        opening = f"More rows should help{' a little' * (growth.gain < small / 2)}. {step}."
    else:
        opening = f"It is unclear whether more rows would help. {step}, which may be chance."
    if not growth.expected:
        return opening
    twice, fourfold = (
        f"{text(e.score)} ({text(e.low)} to {text(e.high)})" for e in growth.expected
    )
    return f"{opening} Expect {twice} with twice the rows, and {fourfold} with four times as many."


def important_features(outcome: Outcome, found: Recommendation) -> str:
    """Return the paragraph on the features with the highest permutation importance."""
    measure, features = outcome.skill_measure, len(outcome.data.encoding.features)
    change = f"{'drop' if measure.higher else 'rise'} in {measure.title}"
    significant = [one for one in found.distinct_importance if one.low > 0]
    named = [f"{_with_duplicates(one)} ({measure.gap(one.loss)})" for one in significant]
    first = found.importance[0]
    if significant:
        leading = joined(named[:MOST_NAMED])
        each = "Each" if len(named) > 1 else "The"
        text = f"{leading}. {each} number is the {change} when that feature is shuffled."
    else:
        text = (
            f"No single feature makes a significant difference. The largest {change} is "
            f"{measure.gap(first.loss)}, when {first.feature} is shuffled."
        )
    if (more := len(significant) - MOST_NAMED) > 0:
        text += (
            f" Another {more:,} also contribute." if more > 1 else " One other also contributes."
        )
    if len(found.importance) < features:
        text += (
            f" Of {features:,} features, only the {len(found.importance)} that logistic regression "
            "favours were tried, which flatters them a little."
        )
    if not is_determined(outcome.data.n, found.columns):
        text += " There are too many columns for these rows to give odds ratios."
    return text


def _with_duplicates(one: Importance) -> str:
    others = listed(one.shuffled_with, 3)
    return f"{one.feature} together with {others}" if others else one.feature


def telling_words(found: Recommendation) -> str:
    """Return the paragraph on the words that most favour each class, in each text that matters."""
    lists: dict[str, dict[str, list[str]]] = {}
    for word in found.words:
        lists.setdefault(word.feature, {}).setdefault(word.outcome, []).append(f"“{word.term}”")
    return " ".join(
        f"In {feature}, {name!r} is favoured by {joined(terms[:MOST_WORDS])}."
        for feature, own in lists.items()
        for name, terms in list(own.items())[:MOST_WORD_LISTS]
    )


# --------------------------------------------------------------------------------------------------
# Decisions
# --------------------------------------------------------------------------------------------------


RATES = "sensitivity", "specificity"
PRECISIONS = "negative_predictive_value", "precision"  # the field of `Rates` for each class


def rarer_class(outcome: Outcome) -> int:
    """Return the class whose precision is reported, as the other's is high for any model."""
    return int(2 * outcome.data.positives <= outcome.data.n)


def rate_names(outcome: Outcome) -> dict[str, str]:
    """Return the rates to report: each one's name for the user, and its field in `Rates`."""
    rarer = rarer_class(outcome)
    precision = f"precision for {outcome.data.encoding.classes[rarer]!r}"
    return {name: name for name in RATES} | {precision: PRECISIONS[rarer]}


def as_percent(rate: float) -> str:
    """Format a rate as a whole percentage, or to two significant digits if it is under 1%."""
    return f"{100 * rate:.2g}%" if 1e-6 < rate < 0.01 else f"{rate:.0%}"


def decision_rule(outcome: Outcome, found: Recommendation) -> str:
    """Return the paragraph on the decision threshold, its held-out rates and any expected cost."""
    threshold, positive = outcome.learners[found.leader].threshold, outcome.data.encoding.classes[1]
    assert threshold
    rates, rarer = found.rates, rarer_class(outcome)
    assert rates
    parts = [f"{name} is {as_percent(getattr(rates, name))}" for name in RATES]
    sentences = [
        f"Predict {positive!r} when its probability is at least {100 * threshold.value:.4g}%.",
        f"That threshold is used because {threshold.reason}.",
        f"On held-out rows, {joined(parts)}.",
    ]
    if (precision := getattr(rates, PRECISIONS[rarer])) is not None:
        name = outcome.data.encoding.classes[rarer]
        sentences.append(f"Of the rows predicted {name!r}, {as_percent(precision)} truly are.")
    point, n = outcome.learners[found.leader].curve[-1], outcome.data.n
    if (point.mean("error") or 0) > outcome.data.counts[rarer] / n:
        sentences.append(
            "The error rate exceeds the baseline's, as the baseline never finds the rarer class."
        )
    if costs := expected_costs(outcome, found):
        own, everyone, no_one = (f"{100 * cost:,.1f}" for cost in costs)
        sentences.append(
            f"Counting a false alarm as 1 and a miss as {outcome.cost:g}, 100 rows cost {own} with "
            f"the model, {everyone} if every row is flagged and {no_one} if none is."
        )
    return " ".join(sentences)


def expected_costs(outcome: Outcome, found: Recommendation) -> tuple[float, ...]:
    """Return the mean cost of a row with the model, and with every row or none flagged; or ()."""
    if not (outcome.cost and found.best):
        return ()
    tp, fn, fp, tn = counts = outcome.learners[found.leader].curve[-1].confusion
    totals = outcome.cost * fn + fp, fp + tn, outcome.cost * (tp + fn)
    return tuple(total / sum(counts) for total in totals)


def confused_classes(outcome: Outcome, found: Recommendation) -> str:
    """Return the paragraph on the pairs of classes that are most often taken for each other."""
    matrix, names = outcome.learners[found.leader].curve[-1].matrix, outcome.data.encoding.classes
    errors = {(i, j): matrix[i][j] + matrix[j][i] for i, j in combinations(range(len(names)), 2)}
    worst = sorted(filter(errors.get, errors), key=lambda pair: -errors[pair])[:MOST_PAIRS]
    pairs = [f"{names[i]!r} with {names[j]!r} ({counted(errors[i, j], 'row')})" for i, j in worst]
    found_in = f"it most often confuses {joined(pairs)}, in either direction"
    found_in = found_in if pairs else "it makes no error"
    return f"The model predicts the likeliest class. On held-out rows, {found_in}."


def command(model: Path, draft: Path | None = None) -> str:
    """Return the `linlab predict` command for the `model`, whose file may still be at `draft`."""
    flags = trust_flags(draft or model)
    return f"linlab predict {shlex.quote(str(model))} new.csv {flags}".strip()
