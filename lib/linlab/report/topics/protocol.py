"""How a study was run, and what happened inside its fits.

The protocol covers the splits, training sizes, timing and how the fits ended. The other topics are
early stopping, the choice of the kernel width σ, and the weights that differ from zero.
"""

from collections import Counter
from statistics import median

from linlab.experiment.inference import NORMAL_QUANTILE
from linlab.experiment.records import NORMAL, ending
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic
from linlab.report.typeset.words import when

MOST_NAMED = 3

# --------------------------------------------------------------------------------------------------
# The protocol
# --------------------------------------------------------------------------------------------------


def protocol(study: Study) -> str:
    """Return the paragraph that ends a study's section, on how the study was run."""
    return words.sentences(
        _splits(study),
        _fractions(study),
        _timing(study.settings["timings"]),
        _unscored(study),
        "" if _races_once(study) else endings(study),
        caps(study),
        ridge(study),
    )


def _splits(study: Study) -> str:
    """Describe the splits in the splitter's own words, the commonest description first."""
    groups = words.group_by(study.datasets, lambda name: study[name].description).items()
    (usual, _), *others = sorted(groups, key=lambda item: -len(item[1]))
    rest = (f"For {words.datasets(names)}: {words.plain(text)}" for text, names in others)
    together = words.group_by(study.datasets, lambda name: study[name].together).items()
    kept = (f"In {words.datasets(names)}, {words.plain(text)}." for text, names in together)
    samples = (
        f"Of {words.dataset(name)}, a random {outcome.sampled:,} rows are used."
        for name, outcome in study.outcomes.items()
        if outcome.sampled
    )
    return words.sentences(words.plain(usual), *rest, *kept, *samples)


def _fractions(study: Study) -> str:
    shares = [f"{100 * share:.3g}%" for share in study[study.datasets[0]].fractions]
    if len(shares) > 1:
        return (
            f"Training uses {words.number(len(shares))} nested subsets of the rest, from "
            f"{shares[0]} to {shares[-1]}."
        )
    return "" if shares == ["100%"] else f"Training uses {shares[0]} of the rest."


def _timing(timings: int) -> str:
    if not timings:
        return ""
    mean = f"the mean of {words.number(timings)} runs" if timings > 1 else "from one run"
    return f"Times are {mean} on one thread, with no other job running. They exclude evaluation."


def _unscored(study: Study) -> str:
    """Name the learners that are left out because the measure needs probabilities."""
    outcomes = study.outcomes.values()
    left = dict.fromkeys(k for o in outcomes for k in o.learners if k not in o.scored)
    if not left:
        return ""
    return (
        f"The {study.measure.title} needs probabilities, so {words.learners(left)} "
        f"{words.agreeing(list(left), 'is', 'are')} left out of the comparison."
    )


def endings(study: Study) -> str:
    """Return sentences that count the fits that neither converged nor stopped early."""
    fits = list(study.fits())
    abnormal = Counter((k, ending(fit), name) for name, k, fit in fits if ending(fit) not in NORMAL)
    if not abnormal:
        return "Every fit ended normally."

    def trouble(learner: str) -> str:
        return "; ".join(
            f"{words.plain(end)} in "
            + study.each(
                (d, words.counted(n, "fit"))
                for d in study.datasets
                if (n := abnormal[learner, end, d])
            )
            for end in dict.fromkeys(end for whose, end, _ in abnormal if whose == learner)
        )

    groups = words.group_by(study.methods, trouble).items()
    told = (f"{words.learners(who)} ({when(len(who) > 1, 'each: ')}{how})" for how, who in groups)
    return (
        f"Of {len(fits):,} fits, {words.number(abnormal.total())} did not end normally: "
        f"{words.joined(told)}. Such fits count in every mean and test."
    )


def caps(study: Study) -> str:
    """Return a sentence on where each learner was capped, with its largest capped fit's counts."""

    def capped(learner: str) -> str:
        fits = [
            (name, fit) for name, k, fit in study.fits() if k == learner and "capped" in fit.notes
        ]
        if not fits:
            return ""
        part = study.only([name for name, _ in fits])
        name, largest = max(fits, key=lambda item: item[1].n_train)
        return f"{study.on(*part.datasets)} ({words.plain(largest.notes['capped'])}{part.on(name)})"

    parts = [
        words.learners(who) + how for how, who in words.group_by(study.methods, capped).items()
    ]
    return f"Size caps limited {words.joined(parts)}." if parts else ""


def ridge(study: Study) -> str:
    """Return a sentence on the covariances that were singular even with all the training rows."""

    def singular(name: str) -> tuple[str, ...]:
        return tuple(k for k in study[name].learners if _note_values(study, name, k, "singular"))

    groups = words.group_by(study.datasets, singular).items()
    parts = [f"for {words.learners(k)}{study.on(*v)}" for k, v in groups]
    if not parts:
        return ""
    return (
        f"Even at the largest size, a singular covariance needed the ridge {words.joined(parts)}."
    )


def _races_once(study: Study) -> bool:
    """Say whether each optimiser has one fit, whose ending the race or the steps topic reports."""
    single = all(outcome.runs == len(outcome.sizes) == 1 for outcome in study.outcomes.values())
    racing = all("optimum" in fit.notes for *_, fit in study.fits())
    return single and racing and bool(study.pictures.keys() & {"race", "steps"})


# --------------------------------------------------------------------------------------------------
# Early stopping and kernel width
# --------------------------------------------------------------------------------------------------


def _note_values(study: Study, name: str, learner: str, note: str) -> list[float]:
    """Return the non-zero values of a note in a learner's fits at the largest size."""
    return [fit.notes[note] for fit in study.point(name, learner).fits if fit.notes.get(note)]


def _learners_with_note(study: Study, note: str) -> list[str]:
    """Return the learners that recorded this note on any data set."""
    return [
        k for k in study.learners if any(_note_values(study, d, k, note) for d in study.datasets)
    ]


def epochs(study: Study) -> Topic:
    """Return the topic on the epochs that early stopping chose.

    A wrapper passes on its base's epoch, so one is reported only if no plain learner stops early.
    """
    stopping = _learners_with_note(study, "epoch")
    parts = []
    for learner in [k for k in stopping if not study.methods[k].base] or stopping[:1]:
        chosen = {name: _note_values(study, name, learner, "epoch") for name in study.datasets}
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
    """Return the topic on the kernel width that was chosen most often on each data set."""
    tuned, unsteady = _learners_with_note(study, "sigma"), []
    choices: list[str] = []
    for name in study.datasets:
        counts = Counter(s for k in tuned for s in _note_values(study, name, k, "sigma"))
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


# --------------------------------------------------------------------------------------------------
# Weights
# --------------------------------------------------------------------------------------------------


def weights(study: Study) -> Topic:
    """Return the topic on the columns whose weights are most clearly different from zero."""
    parts = [_strongest(study, name) for name in study.datasets if not study[name].data.side]
    if not any(parts := parts[: words.MOST_LISTED]):
        return Topic()
    caveat = "A column that others duplicate can matter and still show no evidence of its own."
    return Topic([f"#lead[Weights.] {words.sentences(*parts, caveat)}"])


def _strongest(study: Study, name: str) -> str:
    """Name the columns with the largest z-scores in the best learner that has a posterior."""
    data = study[name].data
    for learner in study[name].ranked():
        own = study[name].learners[learner]
        if own.weights and own.weights.from_posterior:
            top = own.weights.by_evidence(data.spreads)[:MOST_NAMED]
            z = own.weights.evidence()
            named = [
                f"{words.code(data.encoding.columns[j])} ({words.rounded(z[j], 2)})"
                for j in top
                if abs(z[j]) > NORMAL_QUANTILE
            ]
            opening = f"{study.opening(name)}in {words.code(learner)},"
            if not named:
                return f"{opening} no weight is two standard errors from 0."
            among = when(data.d > 1, f" and unadjusted for the {data.d:,} columns")
            return (
                f"{opening} the evidence is strongest for {words.joined(named)}, in standard "
                f"errors from 0{among}."
            )
    return ""
