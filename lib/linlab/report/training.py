"""What happened inside the fits: early stopping, the choice of σ, endings and caps."""

from collections import Counter
from statistics import median

from linlab.endings import NORMAL, ending, tally
from linlab.report import words
from linlab.report.blocks import Topic
from linlab.report.study import Study

MOST_TOLD = 6


def _noted(study: Study, name: str, learner: str, note: str) -> list[float]:
    return [row[note] for row in study.fits(name, learner) if row.get(note)]


def _with(study: Study, note: str) -> list[str]:
    return [k for k in study.learners if any(_noted(study, d, k, note) for d in study.datasets)]


def epochs(study: Study) -> Topic:
    """Wrappers pass on their base's epoch, so they speak only if no plain learner does."""
    stopping = _with(study, "epoch")
    parts = []
    for learner in [k for k in stopping if not study.methods[k].base] or stopping[:1]:
        chosen = {name: _noted(study, name, learner, "epoch") for name in study.datasets}
        medians = [f"{median(v):,.0f} on {words.dataset(k)}" for k, v in chosen.items() if v]
        every = [epoch for values in chosen.values() for epoch in values]
        parts.append(
            f"{words.code(learner)} keeps a median epoch of {words.joined(medians[:MOST_TOLD])}"
            + f" (single fits range from {min(every):,} to {max(every):,})" * (len(set(every)) > 1)
        )
    return Topic([f"#lead[Early stopping.] {'; '.join(parts)}."] if parts else [])


def sigma(study: Study) -> Topic:
    tuned, unsteady = _with(study, "sigma"), []
    choices: list[str] = []
    for name in study.datasets:
        counts = Counter(s for k in tuned for s in _noted(study, name, k, "sigma"))
        for width, count in counts.most_common(1):
            share = f"{count} of {counts.total()}{' fits' * (not choices)}"
            choices.append(f"{words.rounded(width)} on {words.dataset(name)} ({share})")
            unsteady += [name] * (2 * count <= counts.total())
    if not choices:
        return Topic()
    return Topic(
        [
            f"#lead[Kernel width.] The $sigma$ most often chosen by {words.learners(tuned)} is "
            f"{words.joined(choices)}."
            + (f" On {words.datasets(unsteady)} no width has a majority." if unsteady else "")
        ]
    )


def endings(study: Study) -> str:
    """Every fit that ended otherwise than by converging or by early stopping."""
    odd = [row for row in study.runs if ending(row) not in NORMAL]
    if not odd:
        return f"Every fit ended normally: {words.plain(tally(study.runs))}."

    def trouble(learner: str) -> str:
        def own(name: str) -> str:
            return tally([r for r in odd if (r["dataset"], r["learner"]) == (name, learner)])

        groups = words.alike(study.datasets, own).items()
        return "; ".join(f"{words.plain(how)} on {words.datasets(names)}" for how, names in groups)

    groups = words.alike(study.learners, trouble).items()
    told = words.joined(
        f"{words.learners(who)} ({'each ' * (len(who) > 1)}{how})" for how, who in groups
    )
    return (
        f"Of {len(study.runs):,} fits, {len(odd):,} did not end normally: {told}. They count in "
        "every mean and test."
    )


def caps(study: Study) -> str:
    parts = []
    for name in study.datasets:
        first = {
            k: next((row["capped"] for row in study.fits(name, k) if row.get("capped")), "")
            for k in study.learners
        }
        groups = words.alike(first, first.__getitem__).items()
        if limits := [f"{words.learners(who)} ({words.plain(cap)})" for cap, who in groups]:
            parts.append(f"on {words.dataset(name)} for {words.joined(limits)}")
    if not parts:
        return ""
    return (
        f"Size caps took effect {'; '.join(parts)}; the counts are those of the first capped fit."
    )


def ridge(study: Study) -> str:
    """Covariances that were singular even with all the training rows."""

    def singular(name: str) -> tuple[str, ...]:
        return tuple(k for k in study.learners if _noted(study, name, k, "singular"))

    groups = words.alike(study.datasets, singular).items()
    parts = [f"for {words.learners(who)} on {words.datasets(names)}" for who, names in groups]
    if not parts:
        return ""
    return (
        f"Even at the largest size, a singular covariance needed the ridge {words.joined(parts)}."
    )
