"""How a study was run: its splits, its training sizes, its clock, and how its fits ended."""

from linlab.report.study import Study
from linlab.report.topics import training
from linlab.report.typeset import words


def protocol(study: Study) -> str:
    return words.sentences(
        _splits(study),
        _fractions(study),
        _clock(study.settings["timings"]),
        _unscored(study),
        "" if _races_once(study) else training.endings(study),
        training.caps(study),
        training.ridge(study),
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
