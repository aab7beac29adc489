"""Check the whole configuration, and put it in the form that the jobs take."""

import re
import zlib
from collections.abc import Mapping
from importlib.util import find_spec
from typing import Annotated, Any

from linlab.config.definitions import SKLEARN_LEARNERS, define, modules
from linlab.config.kinds import KINDS
from linlab.config.schema import Names, parse
from linlab.data.gaussians import DISTINCT
from linlab.errors import LinlabError, suggestion
from linlab.experiment.measures import MEASURES
from linlab.experiment.splitting import SPLITTERS
from linlab.imports import NEEDS_EXTRA
from linlab.options import NOT_EMPTY, Count, Rule, check_options, convert, defaults

Fractions = Annotated[
    tuple[Annotated[float, Rule("a number above 0, at most 1", lambda x: 0 < x <= 1)], ...],
    NOT_EMPTY,
]
Colour = Annotated[str, Rule('a colour like "#0072B2"', re.compile("#[0-9a-fA-F]{6}").fullmatch)]
SPARE_COLOURS = ("#EE3377", "#33BBEE", "#997700", "#6699CC", "#994455", "#225555", "#99DDFF")
RESERVED = {"data", "jobs", "receipts", "splits", "all"}


def validate(settings: Mapping[str, Any], only: str = "") -> dict[str, Any]:
    """Check the settings and return them as plain data, with every default filled in.

    Each learner becomes a `Definition` and gets a colour. If `only` names a study, the other
    studies and the learners that it does not use are left out, and so are not imported.
    """
    config = parse(settings)
    if config["threshold"] and config["cost"]:
        raise LinlabError("cost: this sets the threshold, so give only one of cost and threshold")
    wanted = list(config["learners"])
    if only:
        config["study"], config["studies"] = {only: config["study"][only]}, (only,)
        wanted = [k for k in wanted if k in config["study"][only]["learners"]]
    learners = {name: define(name, config, "learners") for name in wanted}
    colours = {
        name: convert(entry["colour"], Colour, f"learners.{name}.colour")
        for name, entry in config["learners"].items()
        if isinstance(entry, dict) and "colour" in entry
    }
    _check_members([config["measure"]], ["auto", *MEASURES], "measure")
    for name, study in config["study"].items():
        where = f"study.{name}"
        _check_name(name, where)
        study["title"] = study["title"] or name
        study["split"] = _checked_split(dict(study["split"]), f"{where}.split")
        _check_members(study["figures"], KINDS, f"{where}.figures")
        for kind in study["figures"]:
            if KINDS[kind].traced and not study["trace"]:
                raise LinlabError(f"{where}.trace: the figure {kind} needs `trace: true`")
            if KINDS[kind].answers and not study["recommend"]:
                raise LinlabError(f"{where}.recommend: the figure {kind} needs `recommend: true`")
        study["measure"] = study["measure"] or config["measure"]
        _check_members([study["measure"]], ["auto", *MEASURES], f"{where}.measure")
        _check_members(study["generated"], DISTINCT, f"{where}.generated")
        study["learners"] = [
            _register_learner(n, learners, config, where) for n in study["learners"]
        ]
        convert(study["learners"], Names, f"{where}.learners")
    _check_members(config["studies"], config["study"], "studies")
    for name in learners:
        if not only:
            _check_name(name, f"learners.{name}")
        if name not in colours:
            spare = [c for c in SPARE_COLOURS if c not in colours.values()] or list(SPARE_COLOURS)
            colours[name] = spare[zlib.crc32(name.encode()) % len(spare)]
    studies = config["studies"] or list(config["study"])
    for name in (name for study in studies for name in config["study"][study]["learners"]):
        if SKLEARN_LEARNERS in modules(learners[name]) and not find_spec("sklearn"):
            raise LinlabError(f"learners.{name}: {NEEDS_EXTRA}")
    return config | {"studies": studies, "learners": learners, "colours": colours}


def _register_learner(
    entry: str, learners: dict[str, Any], config: dict[str, Any], where: str
) -> str:
    """Return the name of a study's learner.

    One given by import path is added to `learners` under its function's name.
    """
    if entry in config["learners"]:
        return entry
    definition = define(entry, config, f"{where}.learners")
    name = entry.rpartition(":")[2]
    if learners.setdefault(name, definition) != definition:
        raise LinlabError(
            f"{where}.learners: another learner is called {name!r}; "
            f"give this one a name, as in `learners: {{my-{name}: {entry}}}`"
        )
    return name


def _checked_split(options: dict[str, Any], where: str) -> dict[str, Any]:
    """Return a study's `split` settings, checked and with the splitter's defaults filled in."""
    method = convert(options.pop("method", ""), str, f"{where}.method")
    _check_members([method], SPLITTERS, f"{where}.method")
    fractions = convert(options.pop("fractions", 1), Fractions, f"{where}.fractions")
    most = convert(options.pop("max_rows", None), Count | None, f"{where}.max_rows")
    splitter = SPLITTERS[method]
    options = defaults(splitter, skip=2) | check_options(splitter, options, where, skip=2)
    return {
        "method": method,
        "fractions": sorted(set(fractions)),
        "options": options,
        "max_rows": most,
    }


def _check_members(names: Any, known: Any, where: str) -> None:
    for name in names:
        if name not in known:
            raise LinlabError(f"{where}: there is no {name!r}; {suggestion(name, known)}")


def _check_name(name: str, where: str) -> None:
    """Refuse a study's or a learner's name if it cannot be part of a file name."""
    if name in RESERVED or not re.fullmatch(r"\w[^/\\{}<>:\n]*", name):
        raise LinlabError(
            f"{where}: this name goes into file names; start it with a letter or digit, "
            f"leave out / \\ {{ }} < > and :, and avoid {', '.join(sorted(RESERVED))}"
        )
