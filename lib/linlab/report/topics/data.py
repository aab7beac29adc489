"""The section on the data: what they hold, how they became numbers, and in which units."""

from collections.abc import Mapping, Sequence

from linlab.experiment.records import Outcome, Profile
from linlab.learners.base import Inputs
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, grid, prose, table


def section(outcomes: Mapping[str, Outcome], studies: Sequence[Study]) -> list[Block]:
    data = {name: outcome.data for name, outcome in outcomes.items()}
    header = ["Data set", "Rows", "Numeric", "Discrete", "$d$", "Positive class", "Share"]
    caption = (
        "The data. Numeric and discrete features become $d$ columns. An incomplete row has an "
        "unknown value; a copy repeats an earlier row, where chance does not explain that, and "
        "stays on its side of every split."
    )
    rows = [_row(name, data[name], outcomes[name].copies) for name in data]
    overview = table(caption, grid("lrrrrlrrr", [*header, "Incomplete", "Copies"], [rows]))
    paragraphs = [
        _origins(data),
        words.sentences(_representation(data), _unknown(data), _units(data, studies)),
    ]
    return [overview, *prose(paragraphs)]


def _row(name: str, data: Profile, copies: int) -> list[str]:
    discrete = sum(bool(feature.levels) for feature in data.encoding.features)
    counts = (data.n, len(data.encoding.features) - discrete, discrete, data.d)
    return [
        words.dataset(name),
        *(f"{count:,}" for count in counts),
        words.code(data.encoding.classes[1]),
        words.percent(data.positives / data.n),
        f"{data.incomplete:,}",
        f"{copies:,}",
    ]


def _origins(data: Mapping[str, Profile]) -> str:
    """How the generated sets were made, and what the readers decided about the others."""

    def remarks(name: str) -> str:
        return "; ".join(r for r in data[name].remarks if not r.startswith("labels from"))

    groups = words.alike(data, remarks).items()
    files = [name for name in data if data[name].bayes_error is None]
    made = [
        f"{words.datasets(names)} {words.agreeing(names, 'is', 'are')} {words.plain(remark)}"
        for remark, names in groups
        if names[0] not in files
    ]
    read = [
        f"Notes on reading {words.datasets(names, files)}: {words.plain(remark)}."
        for remark, names in groups
        if names[0] in files
    ]
    return words.sentences(
        *read,
        f"To give cases whose least possible error is known, {words.joined(made)}." if made else "",
    )


def _representation(data: Mapping[str, Profile]) -> str:
    discrete = [f for profile in data.values() for f in profile.encoding.features if f.levels]
    rule = (
        "a 0/1 indicator column for each of its values{}, or a single one if it has only two. "
        "Numbering the values instead would impose an order and distances that they do not have; "
        "with indicators each value has its own weight, and any two are equally far apart."
    )
    if not discrete:
        return "Every feature here is a number. A discrete one would become " + rule.format("")
    widest = max(discrete, key=lambda feature: len(feature.levels))
    example = f", such as {words.code(f'{widest.name}={widest.levels[-1]}')}"
    return "A numeric feature is one column, and a discrete one becomes " + rule.format(example)


def _unknown(data: Mapping[str, Profile]) -> str:
    if not any(profile.incomplete for profile in data.values()):
        return ""
    return "In each fit, an unknown value is replaced by its column's mean over the training rows."


def _units(data: Mapping[str, Profile], studies: Sequence[Study]) -> str:
    """Inside a wrapper, a learner's inputs are not the data's columns."""
    fits = [
        (name, fit.notes["inputs"])
        for study in studies
        for name, learner, fit in study.fits()
        if "inputs" in fit.notes and not study.methods[learner].base
    ]

    def inputs(name: str) -> str:
        mine = [way == Inputs.STANDARDISED for dataset, way in fits if dataset == name]
        if 0 < sum(mine) < len(mine):
            return f"standardised in {sum(mine):,} of {len(mine):,} fits"
        return "" if not mine else "standardised" if mine[0] else "used as given"

    groups = words.alike(data, inputs)
    if not groups:
        return ""
    ways = (f"{way} on {words.datasets(names, list(data))}" for way, names in groups.items())
    return (
        "The prior of the logistic learners depends on the columns' units. Their inputs were "
        f"{'; '.join(ways)}."
    ) + words.when(
        "used as given" in groups,
        " The B555 assignment prescribes raw inputs for its own data; see the setting `scale`.",
    )
