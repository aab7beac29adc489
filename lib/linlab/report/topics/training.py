"""What happened inside the fits: early stopping, the choice of σ, endings and caps."""

from collections import Counter
from statistics import median

from linlab.experiment.records import NORMAL, ending, tally
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic
from linlab.report.typeset.words import when


def _noted(study: Study, name: str, learner: str, note: str) -> list[float]:
    return [fit.notes[note] for fit in study.point(name, learner).fits if fit.notes.get(note)]


def _with(study: Study, note: str) -> list[str]:
    return [k for k in study.learners if any(_noted(study, d, k, note) for d in study.datasets)]


def epochs(study: Study) -> Topic:
    """Wrappers pass on their base's epoch, so they speak only if no plain learner does."""
    stopping = _with(study, "epoch")
    parts = []
    for learner in [k for k in stopping if not study.methods[k].base] or stopping[:1]:
        chosen = {name: _noted(study, name, learner, "epoch") for name in study.datasets}
        medians = [f"{median(v):,.0f}{study.on(k)}" for k, v in chosen.items() if v]
        every = [epoch for values in chosen.values() for epoch in values]
        listed = words.joined(medians[: words.MOST_LISTED])
        parts.append(
            f"{words.code(learner)} keeps a median epoch of {listed}"
            + when(
                len(set(every)) > 1, f" (fits range from {min(every):,.0f} to {max(every):,.0f})"
            )
        )
    return Topic([f"#lead[Early stopping.] {'; '.join(parts)}."] if parts else [])


def sigma(study: Study) -> Topic:
    tuned, unsteady = _with(study, "sigma"), []
    choices: list[str] = []
    for name in study.datasets:
        counts = Counter(s for k in tuned for s in _noted(study, name, k, "sigma"))
        for width, count in counts.most_common(1):
            share = f"{count} of {counts.total()}{when(not choices, ' fits')}"
            choices.append(f"{words.rounded(width)}{study.on(name)} ({share})")
            if 2 * count <= counts.total():
                unsteady.append(name)
    if not choices:
        return Topic()
    return Topic(
        [
            f"#lead[Kernel width.] The $sigma$ most often chosen by {words.learners(tuned)} is "
            f"{words.joined(choices)}."
            + (f" No width has a majority{study.on(*unsteady)}." if unsteady else "")
        ]
    )


def endings(study: Study) -> str:
    """Every fit that ended otherwise than by converging or by early stopping."""
    fits = list(study.fits())
    odd = Counter((k, ending(fit), name) for name, k, fit in fits if ending(fit) not in NORMAL)
    if not odd:
        return f"Every fit ended normally: {words.plain(tally([fit for *_, fit in fits]))}."

    def trouble(learner: str) -> str:
        return "; ".join(
            f"{words.plain(end)} in "
            + study.each(
                (d, words.counted(n, "fit")) for d in study.datasets if (n := odd[learner, end, d])
            )
            for end in dict.fromkeys(end for whose, end, _ in odd if whose == learner)
        )

    groups = words.alike(study.methods, trouble).items()
    told = (f"{words.learners(who)} ({when(len(who) > 1, 'each: ')}{how})" for how, who in groups)
    return (
        f"Of {len(fits):,} fits, {words.number(odd.total())} did not end normally: "
        f"{words.joined(told)}. Such fits count in every mean and test."
    )


def caps(study: Study) -> str:
    """Where each learner was capped, with the counts from its largest capped fit."""

    def capped(learner: str) -> str:
        fits = [
            (name, fit) for name, k, fit in study.fits() if k == learner and "capped" in fit.notes
        ]
        if not fits:
            return ""
        part = study.only([name for name, _ in fits])
        name, largest = max(fits, key=lambda item: item[1].n_train)
        return f"{study.on(*part.datasets)} ({words.plain(largest.notes['capped'])}{part.on(name)})"

    parts = [words.learners(who) + how for how, who in words.alike(study.methods, capped).items()]
    return f"Size caps limited {words.joined(parts)}." if parts else ""


def ridge(study: Study) -> str:
    """Covariances that were singular even with all the training rows."""

    def singular(name: str) -> tuple[str, ...]:
        return tuple(k for k in study[name].learners if _noted(study, name, k, "singular"))

    groups = words.alike(study.datasets, singular).items()
    parts = [f"for {words.learners(k)}{study.on(*v)}" for k, v in groups]
    if not parts:
        return ""
    return (
        f"Even at the largest size, a singular covariance needed the ridge {words.joined(parts)}."
    )
