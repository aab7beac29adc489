"""The parts of the report that are about all the studies: cautions, the data, and provenance."""

import importlib.metadata
import os
import platform
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from linlab.data.dataset import MOST_INDICATORS
from linlab.experiment.records import NORMAL, Outcome, Profile, ending
from linlab.learners.base import Inputs
from linlab.report.study import Study
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block, grid, prose, table
from linlab.report.typeset.words import when
from linlab.store.paths import CHECK
from linlab.store.rows import read_table

LIBRARIES = ("linlab", "numpy", "scipy", "numba", "matplotlib", "snakemake", "typst")

# --------------------------------------------------------------------------------------------------
# Cautions
# --------------------------------------------------------------------------------------------------


def missing(failures: Mapping[str, str]) -> str:
    """Return a sentence for each cause of failure, with the results that it prevented."""
    return " ".join(
        words.plain(f"{words.joined(titles)}: {cause.rstrip('.')}.")
        for cause, titles in words.group_by(failures, failures.__getitem__).items()
    )


def cautions(studies: Sequence[Study]) -> str:
    """Return what a reader should know before the findings, about the data and the fits."""
    data = {name: outcome.data for study in studies for name, outcome in study.outcomes.items()}
    read = (
        when(len(data) > 1, f"{words.dataset(name)}: ") + words.plain(caution)
        for name in data
        for caution in data[name].cautions
    )
    parts = [part for study in studies for part in study.parts()]
    return words.sentences(
        *read, _no_better_than_baseline(parts), _worse_than_baseline(parts), _abnormal_fits(studies)
    )


def _no_better_than_baseline(studies: Sequence[Study]) -> str:
    """Name the data sets on which no learner, with all the rows, is shown to beat the baseline."""
    leads = [
        (k, s.point(k, learner).lead) for s in studies for k in s.datasets for learner in s.learners
    ]
    baselines = {name: study.measure.baseline for study in studies for name in study.datasets}
    groups = words.group_by(baselines, lambda name: when((name, 1) not in leads, baselines[name]))
    return words.sentences(
        *(
            f"On {words.datasets(names)} no learner is significantly better than {baseline}."
            for baseline, names in groups.items()
        )
    )


def _worse_than_baseline(studies: Sequence[Study]) -> str:
    """Name the learners that are shown to be worse than the baseline.

    Optimisers are left out, since their own section says so.
    """
    worse: dict[tuple[str, str], dict[str, None]] = {}
    for study in studies:
        for name in study.datasets:
            for learner in study.learners:
                if study.point(name, learner).lead < 0 and not study.methods[learner].traits.step:
                    worse.setdefault((name, study.measure.baseline), {})[learner] = None
    return words.sentences(
        *(
            f"On {words.dataset(name)}, {words.learners(who)} "
            f"{words.agreeing(list(who), 'does', 'do')} worse than {baseline}."
            for (name, baseline), who in worse.items()
        )
    )


def _abnormal_fits(studies: Sequence[Study]) -> str:
    """Return sentences on the fits that did not end normally, and on the learners that were capped.

    Optimisers are left out, since their failures are findings and not cautions.
    """
    fits = [
        (k, fit) for study in studies for _, k, fit in study.fits() if "optimum" not in fit.notes
    ]
    abnormal = sum(ending(fit) not in NORMAL for _, fit in fits)
    capped = dict.fromkeys(learner for learner, fit in fits if "capped" in fit.notes)
    return words.sentences(
        when(
            abnormal,
            f"{words.counted(abnormal, 'fit')} did not end normally; the results say which.",
        ),
        f"Size caps limited {words.learners(capped)}." if capped else "",
    )


# --------------------------------------------------------------------------------------------------
# The data
# --------------------------------------------------------------------------------------------------


def data_section(outcomes: Mapping[str, Outcome], studies: Sequence[Study]) -> list[Block]:
    """Return the Data section: what the data hold, how they were encoded, and in which units."""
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
        words.sentences(_representation(data), _imputation(data), _units(data, studies)),
    ]
    return [overview, *prose(paragraphs)]


def _row(name: str, data: Profile, copies: int) -> list[str]:
    roles = Counter(feature.role for feature in data.encoding.features)
    counts = (data.n, roles["number"] + roles["date"], roles["category"] + roles["text"], data.d)
    return [
        words.dataset(name),
        *(f"{count:,}" for count in counts),
        f"({len(data.counts)} classes)" if data.many else words.code(data.encoding.classes[1]),
        "–" if data.many else words.percent(data.positives / data.n),
        f"{data.incomplete:,}",
        f"{copies:,}",
    ]


def _origins(data: Mapping[str, Profile]) -> str:
    """Return sentences on how the files were read, and how the generated data were made."""

    def remarks(name: str) -> str:
        return "; ".join(r for r in data[name].remarks if not r.startswith("labels from"))

    groups = words.group_by(data, remarks).items()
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
        f"So that the Bayes error is known, {words.joined(made)}." if made else "",
    )


def _representation(data: Mapping[str, Profile]) -> str:
    """Return sentences on how features other than numbers become columns."""
    features = [f for profile in data.values() for f in profile.encoding.features]
    small = [f for f in features if 0 < len(f.levels) <= MOST_INDICATORS]
    kinds = {f.kind or (len(f.levels) > MOST_INDICATORS and "large") for f in features}
    if not small and not any(kinds):
        return "Every feature is numeric. A discrete one would become 0/1 indicator columns."
    indicators = ""
    if widest := max(small, key=lambda feature: len(feature.levels), default=None):
        indicators = (
            "A numeric feature is one column, and a discrete one becomes a 0/1 indicator column "
            f"for each of its values, such as {words.code(f'{widest.name}={widest.levels[-1]}')}, "
            "or a single one if it has only two. Numbering the values instead would impose an "
            "order and distances that they do not have; with indicators each value has its own "
            "weight, and any two are equally far apart."
        )
    return words.sentences(
        indicators,
        when(
            "large" in kinds,
            f"A feature with over {MOST_INDICATORS} values is replaced by each value's shrunken "
            "effect on the log odds, cross-fitted within the training rows.",
        ),
        when("date" in kinds, "A date counts as numeric, and gives a trend and repeating parts."),
        when("text" in kinds, "Text counts as discrete, and gives a cross-fitted word score."),
    )


def _imputation(data: Mapping[str, Profile]) -> str:
    if not any(profile.incomplete for profile in data.values()):
        return ""
    return "In each fit, an unknown value is replaced by its column's mean over the training rows."


def _units(data: Mapping[str, Profile], studies: Sequence[Study]) -> str:
    """Return sentences on whether the logistic learners' inputs were standardised.

    Wrapped learners are left out, since their inputs are not the data's columns.
    """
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

    groups = words.group_by(data, inputs)
    if not groups:
        return ""
    ways = (f"{way} on {words.datasets(names, list(data))}" for way, names in groups.items())
    return (
        "The prior of the logistic learners depends on the columns' units. Their inputs were "
        f"{', and '.join(ways)}."
    ) + when(
        "used as given" in groups,
        " The B555 assignment prescribes raw inputs for its own data; see the setting `scale`.",
    )


# --------------------------------------------------------------------------------------------------
# Provenance
# --------------------------------------------------------------------------------------------------


def provenance_section(settings: Mapping[str, Any], checked: bool) -> list[Block]:
    """Return the section on reproducing the report: settings, digests, versions and machine.

    `checked` says whether the check against the reference weights in `irlsw` was run.
    """
    changed = settings["changed"]
    place = "With no data in" if settings["samples"] else "With the files listed below in"
    how = (
        f"{place} `pp3data/`{when(changed, ' and these settings in `config.yaml`')}, `make` "
        "(or `linlab run`) reproduces every result and figure. All random choices derive "
        f"from the seed, {settings['seed']}; only the times change from run to run. The complete "
        "results are the CSV tables in each study's folder under "
        "`figures/`."
    )
    listing = f'#raw({words.literal(changed.strip())}, block: true, lang: "yaml")'
    cells = [
        cell for name, sha in settings["digests"] for cell in (words.code(name), f"`{sha[:16]}`")
    ]
    across = min(len(cells), 4)
    cells += [""] * (-len(cells) % across)
    rows = [cells[i : i + across] for i in range(0, len(cells), across)]
    files = grid("l" * across, ["File", "SHA-256 begins"] * (across // 2), [rows])
    facts = words.sentences(_reference_check() if checked else "", _machine())
    return [*prose([how, when(changed, listing), facts]), table("The data files.", files)]


def _reference_check() -> str:
    rows = read_table(Path(CHECK))
    worst = words.rounded(max(row["difference"] for row in rows), 2)
    return (
        f"As a check, Bayesian logistic regression was fitted to `irlstest` as given. Its "
        f"{len(rows)} weights differ from those given in `irlsw` by at most {worst}."
    )


def _machine() -> str:
    versions = [f"{name}~{version}" for name in LIBRARIES if (version := _version(name))]
    build: Any = np.show_config(mode="dicts")
    blas = build.get("Build Dependencies", {}).get("blas", {})
    library = f"{blas.get('name', 'unknown')} {blas.get('version', '')}".strip()
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", cpuinfo.read_text()) if cpuinfo.exists() else None
    processor = words.plain(model[1] if model else platform.machine())
    return (
        f"The report was built on {platform.system()} ({processor}, "
        f"{words.counted(os.cpu_count() or 1, 'core')}) with "
        f"Python~{platform.python_version()}, {words.joined(versions)}. The BLAS is "
        f"{words.plain(library)}, on one thread."
    )


def _version(name: str) -> str:
    """Return a package's version, or "" if it is not installed, as when run from a checkout."""
    try:
        return importlib.metadata.version(name)
    except importlib.metadata.PackageNotFoundError:
        return ""
