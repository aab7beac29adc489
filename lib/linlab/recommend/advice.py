"""A recommendation in plain sentences, the same on the terminal, in Python and in the report."""

import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path

from linlab.classifier import trust_flags
from linlab.experiment.records import Outcome
from linlab.experiment.tables import cautions as study_cautions
from linlab.recommend.effects import is_determined
from linlab.recommend.recommendation import Importance, Recommendation, Verdict
from linlab.wording import as_date, group_by, joined, listed

MOST_NAMED = 5  # features
MOST_WORDS = 6  # for each class


def sections(outcome: Outcome, found: Recommendation) -> dict[str, str]:
    """Return the advice as a paragraph under each heading, leaving out those that do not apply."""
    parts = {"Which": which(outcome, found), "Columns left out": left_out(outcome)}
    parts["How much data"] = how_much(outcome, found)
    if found.best:
        parts["What matters"] = what_matters(outcome, found)
        parts["Telling words"] = telling_words(outcome, found)
        parts["How to use it"] = how_to_use(outcome, found)
    parts["Limits on size"] = row_caps(outcome, found)
    return {heading: text for heading, text in parts.items() if text}


def cautions(outcome: Outcome, found: Recommendation, failures: Mapping[str, str]) -> list[str]:
    """Return a sentence for each caution. Those about the data, such as leaks, come first."""

    def clauses() -> Iterator[str]:
        yield from (f"the learner {name} is missing: {cause}" for name, cause in failures.items())
        yield from study_cautions(outcome)
        if latest := _on_latest_rows(outcome, found, clearly=True):
            yield f"random folds flatter a date. {latest} That is the better guide for future rows"
        if cap := found.capped.get(found.leader):
            yield f"the saved model used {cap}"
        if found.best and outcome.has_poor_probabilities(found.best):
            yield (
                f"{found.best} ranks the rows usefully, but its probabilities are no better than "
                "the class share"
            )

    return [*outcome.data.cautions, *(f"{text[0].upper()}{text[1:]}." for text in clauses())]


def which(outcome: Outcome, found: Recommendation) -> str:
    """Return the paragraph on which learner is recommended, and how the others compare with it."""
    measure, text = outcome.measure, outcome.measure.text
    score = (
        f"{measure.title} {text(outcome.score(found.leader))} "
        f"(95% interval {text(found.interval[0])} to {text(found.interval[1])})"
    )
    baseline = f"{measure.baseline} ({text(outcome.baseline())})"
    if not found.best and measure.skill_measure:
        return (
            f"The leader, {found.leader}, has {score}, but is not detectably better than guessing."
        )
    if not found.best:
        return (
            f"No learner is detectably better than {baseline}, so none is recommended. "
            f"The nearest, {found.leader}, has {score}."
        )
    if measure.skill_measure:  # Sensitivity or specificity says nothing without the other.
        assert found.rates
        other = "specificity" if outcome.measure_name == "sensitivity" else "sensitivity"
        sentences = [
            f"{found.best}, with {score} at a {other} of {getattr(found.rates, other):.0%}."
        ]
    else:
        sentences = [f"{found.best}, with {score} against {baseline}."]
    if latest := _on_latest_rows(outcome, found, clearly=False):
        sentences.append(latest)
    if found.members:
        sentences.append(f"Its log odds are {found.members}.")
    if not found.tied and len(outcome.scored) > 1:
        sentences.append("It beats every other learner.")
    if equivalent := found.having(Verdict.EQUIVALENT):
        simpler = (
            f"; {found.simplest} is the simpler choice" if found.simplest != found.best else ""
        )
        sentences.append(f"It scores about the same as {joined(equivalent)}{simpler}.")
    if undecided := found.having(Verdict.UNDECIDED):
        sentences.append(f"These rows cannot show whether it beats {joined(undecided, 'or')}.")
    if (
        min(outcome.scored, key=lambda k: measure.loss(outcome.score(k))) != found.best
        and found.members
    ):
        sentences.append("A blend is preferred unless another learner is detectably better.")
    return " ".join(sentences)


def _on_latest_rows(outcome: Outcome, found: Recommendation, clearly: bool) -> str:
    """Return a sentence on the score on the latest rows if that is worse than the folds', or "".

    It must be `clearly` worse, with the folds' score outside its interval, or else not clearly.
    """
    measure, text, score = outcome.measure, outcome.measure.text, outcome.score(found.leader)
    if not (latest := found.latest) or measure.loss(latest.score) <= measure.loss(score):
        return ""
    if clearly == (latest.low <= score <= latest.high):
        return ""
    return (
        f"When the model is trained on the rows with {latest.feature} before "
        f"{as_date(latest.start)}, its {measure.title} on the {latest.rows:,} later rows is "
        f"{text(latest.score)} (95% interval {text(latest.low)} to {text(latest.high)})."
    )


def row_caps(outcome: Outcome, found: Recommendation) -> str:
    """Return sentences on the learners that could not use all their rows or columns, or ""."""
    tested = group_by(outcome.scored, lambda k: outcome.learners[k].capped)
    saved = group_by(found.capped if found.members else (), found.capped.__getitem__)
    return " ".join(
        f"{where}, {'; '.join(f'{joined(who)} used {cap}' for cap, who in caps.items())}."
        for where, caps in (("At the largest size", tested), ("In the saved blend", saved))
        if caps
    )


def left_out(outcome: Outcome) -> str:
    """Return the paragraph on the columns that are no features, other than at the user's wish."""
    columns = [f"{name} ({reason})" for name, reason in outcome.data.left_out]
    return f"{listed(columns, 20)}." if columns else ""


def telling_words(outcome: Outcome, found: Recommendation) -> str:
    """Return the paragraph on the words that most favour each class, in each text that matters."""
    sentences = []
    for feature in dict.fromkeys(word.feature for word in found.words):
        own = [word for word in found.words if word.feature == feature]
        sides = (
            (name, [f"“{word.term}”" for word in own if (word.weight > 0) == bool(k)][:MOST_WORDS])
            for k, name in enumerate(outcome.data.encoding.classes)
        )
        parts = [f"{name!r} is favoured by {joined(terms)}" for name, terms in sides if terms]
        sentences.append(f"In {feature}, {'; '.join(parts[::-1])}.")
    return " ".join(sentences)


def how_much(outcome: Outcome, found: Recommendation) -> str:
    """Return the paragraph on what more rows would gain, or "" if that was not estimated."""
    if not (growth := found.growth):
        return ""
    measure, text = outcome.measure, outcome.measure.text
    change = f"{'gained' if growth.gain >= 0 else 'lost'} {measure.gap(abs(growth.gain))}"
    step = f"going from {growth.start:,} to {outcome.sizes[-1]:,} training rows {change}"
    opening = {
        True: "The curve is still improving:",
        False: "The curve shows no sure improvement:",
        None: "In this one run,",
    }[growth.rising]
    if outcome.learners[found.leader].capped:
        step += f", though {found.leader} could not make full use of them"
    elif abs(growth.gain) < measure.equivalence_margin / 10:
        opening = "The curve is nearly level:"
    last = f"{opening} {step}."
    if not growth.expected:
        return last
    twice, fourfold = (
        f"{text(e.score)} ({text(e.low)} to {text(e.high)})" for e in growth.expected
    )
    return f"{last} Expect {twice} with twice the rows, and {fourfold} with four times."


def what_matters(outcome: Outcome, found: Recommendation) -> str:
    """Return the paragraph on the features with the highest permutation importance."""
    measure, features = outcome.skill_measure, len(outcome.data.encoding.features)
    significant = [one for one in found.distinct_importance if one.low > 0]
    named = [f"{_with_duplicates(one)} ({measure.gap(one.loss)})" for one in significant]
    if significant:
        leading, basis = joined(named[:MOST_NAMED]), f"what shuffling each costs in {measure.title}"
        text = f"The model relies most on {leading}, by {basis}."
    else:
        text = (
            f"No one feature is detectably needed; shuffling {found.importance[0].feature} costs "
            f"most ({measure.gap(found.importance[0].loss)})."
        )
    if (more := len(significant) - MOST_NAMED) > 0:
        text += f" {more:,} more {'is' if more == 1 else 'are'} detectably needed."
    if len(found.importance) < features:
        text += (
            f" Of {features:,} features only the {len(found.importance)} that the linear "
            "model favours were tried, which flatters them a little."
        )
    if not is_determined(outcome.data.n, found.columns):
        wide = found.columns + 1 >= outcome.data.n
        text += (
            " With as many columns as rows, odds ratios would only repeat the prior."
            if wide
            else " There are too many columns to estimate odds ratios."
        )
    return text


def _with_duplicates(one: Importance) -> str:
    others = listed(one.shuffled_with, 3)
    return f"{one.feature} together with {others}" if others else one.feature


def rate_names(outcome: Outcome) -> dict[str, str]:
    """Return the rates to report: each one's name for the user, and its field in `Rates`.

    The precision is that of the rarer class, as the other's is high for any model.
    """
    rarer = int(2 * outcome.data.positives <= outcome.data.n)
    precision = f"precision for {outcome.data.encoding.classes[rarer]!r}"
    field = "precision" if rarer else "negative_predictive_value"
    return {"sensitivity": "sensitivity", "specificity": "specificity", precision: field}


def as_percent(rate: float) -> str:
    """Format a rate as a whole percentage, or to two significant digits if it is under 1%."""
    return f"{100 * rate:.2g}%" if 1e-6 < rate < 0.01 else f"{rate:.0%}"


def how_to_use(outcome: Outcome, found: Recommendation) -> str:
    """Return the paragraph on the decision threshold and the held-out rates that it gives."""
    threshold, positive = outcome.learners[found.leader].threshold, outcome.data.encoding.classes[1]
    assert threshold
    rates = {name: getattr(found.rates, field) for name, field in rate_names(outcome).items()}
    parts = [f"{name} is {as_percent(rate)}" for name, rate in rates.items() if rate is not None]
    return (
        f"Predict {positive!r} when its probability is at least {threshold.value:g} "
        f"({threshold.reason}). On held-out rows, {joined(parts)}."
    )


def command(model: Path, draft: Path | None = None) -> str:
    """Return the `linlab predict` command for the `model`, whose file may still be at `draft`."""
    flags = trust_flags(draft or model)
    return f"linlab predict {shlex.quote(str(model))} new.csv {flags}".strip()


def standing(outcome: Outcome, found: Recommendation, learner: str) -> str:
    """Return a few words on how a learner compares with the leader."""
    if (verdict := found.verdicts[learner]) == Verdict.LEADER:
        return str(verdict)
    test, gap = outcome.tests(found.leader, learner)[-1], outcome.measure.gap
    if verdict == Verdict.WORSE:
        return f"worse by {gap(abs(test.difference))}"
    return f"{verdict}, within {gap(max(test.widest_gap(), 0.001))}"
