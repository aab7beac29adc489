"""How a study was run, and what happened inside its fits."""

from collections import Counter
from statistics import median

from linlab.experiment.records import NORMAL, ending, tally
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Topic
from linlab.report.typeset.words import when

# --------------------------------------------------------------------------------------------------
# How a study was run: its splits, its training sizes, its clock, and how its fits ended.
# --------------------------------------------------------------------------------------------------


def protocol(study: Study) -> str:
    return words.sentences(
        _splits(study),
        _fractions(study),
        _clock(study.settings["timings"]),
        _unscored(study),
        "" if _races_once(study) else endings(study),
        caps(study),
        ridge(study),
    )


def _splits(study: Study) -> str:
    """In the splitter's own words; first those that hold for most of the data sets."""
    groups = words.alike(study.datasets, lambda name: study[name].description).items()
    (usual, _), *others = sorted(groups, key=lambda item: -len(item[1]))
    rest = (f"For {words.datasets(names)}: {words.plain(text)}" for text, names in others)
    together = words.alike(study.datasets, lambda name: study[name].together).items()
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


def _clock(timings: int) -> str:
    if not timings:
        return ""
    mean = f"the mean of {words.number(timings)} runs" if timings > 1 else "from one run"
    return (
        f"Times are {mean} on one thread, with no other job running. Evaluation is off the clock."
    )


def _unscored(study: Study) -> str:
    outcomes = study.outcomes.values()
    left = dict.fromkeys(k for o in outcomes for k in o.learners if k not in o.scored)
    if not left:
        return ""
    return (
        f"The {study.measure.title} needs probabilities, so {words.learners(left)} "
        f"{words.agreeing(list(left), 'is', 'are')} left out of the comparison."
    )


def _races_once(study: Study) -> bool:
    """The race and the steps tell their own endings, if each optimiser has but one fit."""
    single = all(outcome.runs == len(outcome.sizes) == 1 for outcome in study.outcomes.values())
    racing = all("optimum" in fit.notes for *_, fit in study.fits())
    return single and racing and bool(study.pictures.keys() & {"race", "steps"})


# --------------------------------------------------------------------------------------------------
# What happened inside the fits: early stopping, the choice of σ, endings and caps.
# --------------------------------------------------------------------------------------------------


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


# --------------------------------------------------------------------------------------------------
# Which columns have weights that the data set apart from zero.
# --------------------------------------------------------------------------------------------------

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
