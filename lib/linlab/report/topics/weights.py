"""Which columns have weights that the data set apart from zero."""

from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic

MOST_NAMED = 3
CLEAR = 1.96  # standard errors


def weights(study: Study) -> Topic:
    parts = [_strongest(study, name) for name in study.datasets if not study[name].data.side]
    if not any(parts := parts[: words.MOST_LISTED]):
        return Topic()
    caveat = "A column that others duplicate can matter and still show no evidence of its own."
    return Topic([f"#lead[Weights.] {words.sentences(*parts, caveat)}"])


def _strongest(study: Study, name: str) -> str:
    data = study[name].data
    for learner in study[name].ranked():
        own = study[name].learners[learner]
        if own.weights and own.weights.from_posterior:
            top = own.weights.by_evidence(data.spreads)[:MOST_NAMED]
            z = own.weights.evidence()
            named = [
                f"{words.code(data.encoding.columns[j])} ({words.rounded(z[j], 2)})"
                for j in top
                if abs(z[j]) > CLEAR
            ]
            opening = f"{study.opening(name)}in {words.code(learner)},"
            if not named:
                return f"{opening} no weight is two standard errors from 0."
            among = words.when(data.d > 1, f" and unadjusted for the {data.d:,} columns")
            return (
                f"{opening} the evidence is strongest for {words.joined(named)}, in standard "
                f"errors from 0{among}."
            )
    return ""
