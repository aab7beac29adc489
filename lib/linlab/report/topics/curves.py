"""Learning curves, of any number of learners."""

from linlab.report.study import Study
from linlab.report.topics import causes, probabilities, scores, verdicts
from linlab.report.topics.duel import duel
from linlab.report.topics.ranking import ranking
from linlab.report.topics.standings import standings
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic


def curves(study: Study) -> Topic:
    if not study.has_curves:
        return ranking(study)
    topic = duel(study) if len(study.learners) == 2 else _field(study)
    paragraph, finding = causes.peaks(study)
    scarce = probabilities.moderation(study, 0)
    topic.asides = [causes.prior(study), paragraph, causes.bayes(study)]
    topic.asides.append(scarce and f"With the fewest rows, {scarce}")
    topic.finding = words.sentences(topic.finding, finding)
    return topic


def _progress(study: Study, name: str, learner: str) -> str:
    first, last = (f"{study.said(name, learner, at)} at {study.size(name, at)}" for at in (0, -1))
    return f"from {first} to {last}{study.on(name)}"


def _field(study: Study) -> Topic:
    """One learner, or more than two."""
    table = [scores.overview(study, (0, -1))]
    if len(study.learners) == 1:
        [only] = study.learners
        parts = (_progress(study, name, only) for name in study.datasets[: words.MOST_LISTED])
        text = f"The {study.measure.title} goes {'; '.join(parts)}."
        return Topic([text], table, verdicts.leaders(study))
    rivals = [
        (shared, separate)
        for shrink in (False, True)
        for shared in study.having(covariances=1, shrink=shrink)[:1]
        for separate in study.having(covariances=2, shrink=shrink)[:1]
    ]
    paragraphs = [
        f"#lead[{title}] {standings(study, at)}"
        for title, at in (("With the fewest rows.", 0), ("With all the rows.", -1))
    ]
    if not rivals:
        return Topic(paragraphs, table, verdicts.leaders(study))
    first, *shrunk = (verdicts.between(study, *pair) for pair in rivals)
    text = words.sentences(first, causes.parameters(study, *rivals[0]), *shrunk)
    return Topic([*paragraphs, f"#lead[One covariance or two.] {text}"], table, first)
