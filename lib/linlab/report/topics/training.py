"""What happened inside the fits: early stopping, the choice of σ, endings and caps."""

from collections import Counter
from statistics import median

from linlab.experiment.endings import NORMAL, ending, tally
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic
from linlab.store.tables import grouped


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
        listed = words.joined(medians[: words.MOST_LISTED])
        parts.append(
            f"{words.code(learner)} keeps a median epoch of {listed}"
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
        own = (row for row in odd if row["learner"] == learner)
        return "; ".join(
            f"{words.plain(end)} in "
            + words.joined(
                f"{words.counted(len(fits), 'fit')} on {words.dataset(name)}"
                for name, fits in grouped(rows, "dataset").items()
            )
            for end, rows in grouped(own, ending).items()
        )

    groups = words.alike(study.learners, trouble).items()
    told = (f"{'each of ' * (len(who) > 1)}{words.learners(who)} ({how})" for how, who in groups)
    return (
        f"Of {len(study.runs):,} fits, {words.number(len(odd))} did not end normally, for "
        f"{words.joined(told)}. Such fits count in every mean and test."
    )


def caps(study: Study) -> str:
    """Where each learner was capped, with the counts from its largest capped fit."""

    def capped(learner: str) -> str:
        rows = [row for row in study.runs if row["learner"] == learner and row.get("capped")]
        if not rows:
            return ""
        names, largest = list(grouped(rows, "dataset")), max(rows, key=lambda row: row["n_train"])
        there = f" on {words.dataset(largest['dataset'])}" * (len(names) > 1)
        return f"{words.datasets(names, study.datasets)} ({words.plain(largest['capped'])}{there})"

    groups = words.alike(study.learners, capped).items()
    parts = [f"{words.learners(who)} on {where}" for where, who in groups]
    return f"Size caps limited {words.joined(parts)}." if parts else ""


def ridge(study: Study) -> str:
    """Covariances that were singular even with all the training rows."""

    def singular(name: str) -> tuple[str, ...]:
        return tuple(k for k in study.learners if _noted(study, name, k, "singular"))

    groups = words.alike(study.datasets, singular).items()
    parts = [f"for {words.learners(k)} on {words.datasets(v, study.datasets)}" for k, v in groups]
    if not parts:
        return ""
    return (
        f"Even at the largest size, a singular covariance needed the ridge {words.joined(parts)}."
    )
