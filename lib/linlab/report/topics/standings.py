"""At one training size: whom each leader beats, whom it equals, and where the data cannot say."""

from collections.abc import Sequence

from linlab.report.study import Study
from linlab.report.topics import verdicts
from linlab.report.typeset import words
from linlab.report.typeset.words import when


def standings(study: Study, at: int = -1) -> str:
    """Data sets with no verdict share a sentence."""
    if len(study.learners) == 1:
        return verdicts.leaders(study)
    same = [name for name in study.datasets if verdicts.identical(study, name, study.learners, at)]
    decided = [d for d in study.datasets if any(study[d].beaten(k, at) for k in study.learners)]
    parts = [text for name in decided for text in _standing(study, name, at)]
    if level := [name for name in study.datasets if name not in same + decided]:
        tests = {
            d: [t for t in study[d].comparisons if t.at == at % len(study[d].sizes)] for d in level
        }
        parts.append(
            f"{study.opening(*level)}there is no detectable difference between the learners: "
            f"{verdicts.undecided(study.only(level), tests)}."
        )
    if same:
        parts.append(f"{study.opening(*same)}their results are identical.")
    return words.sentences(*parts)


def _standing(study: Study, dataset: str, at: int) -> list[str]:
    outcome = study[dataset]
    ranked, level = outcome.ranked(at), verdicts.best(study, dataset, at)
    first = next(learner for learner in ranked if outcome.beaten(learner, at))
    beaten = [k for k in ranked if k in outcome.beaten(first, at)]
    front = [k for k in level if set(outcome.beaten(k, at)) == set(beaten)] or [first]
    rest = [learner for learner in ranked if learner not in front + beaten]

    def scored(names: Sequence[str]) -> str:
        return words.joined(f"{words.code(k)} ({study.said(dataset, k, at)})" for k in names)

    subject = scored(front) + when(level == front == [first] and rest, " leads and")
    if first not in level:
        subject = f"{scored(ranked[:1])} has the best mean but no detectable lead, while {subject}"
    whom = scored(beaten) if len(beaten) <= 3 else words.learners(beaten)
    if len(beaten) > 3 and not rest:
        whom = f"all {words.number(len(beaten))} others"
    verb = words.agreeing(front, "is", "are")
    verdict = f"{study.opening(dataset)}{subject} {verb} better than {whom}."

    tests = {k: [outcome.tests(first, k)[at]] for k in rest}
    doubts = [
        f"{words.code(first)} equals {words.learners(names)} within {gap}"
        if equivalent
        else f"there is too little data to tell {words.code(first)} from "
        + words.learners(names, "or")
        for equivalent, names, gap in verdicts.by_equivalence(study, tests)
    ]
    return [verdict, "; ".join(doubts) + when(doubts, ".")]
