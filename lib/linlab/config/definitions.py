"""A learner as the configuration defines it: an import path, options, and perhaps a base."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypedDict

from linlab.data.files.discovery import labels_file, name_of
from linlab.errors import LinlabError, choices
from linlab.imports import imported, is_estimator, module_name
from linlab.learners.traits import traits_of
from linlab.options import Guess, checked, defaults

READY = "linlab.learners.foreign"  # the learners that fit an estimator of scikit-learn's


class Fittable(Protocol):
    def fit(self, X: Any, y: Any, /) -> Any: ...


Use = str | Callable[..., Any] | Fittable  # an import path or, from Python, the thing itself


class Definition(TypedDict):
    use: Use
    options: dict[str, Any]
    base: "Definition | None"  # the learner that a wrapper wraps


def define(
    name: Use,
    config: dict[str, Any],
    where: str,
    extra: dict[str, Any] | None = None,
    within: tuple[Use, ...] = (),
    loose: Any = Guess,
) -> Definition:
    """Look `name` up under `learners`, or take it as an import path, and check its options.

    `extra` options overrule the configured ones; one of no known type is taken as a `loose`.
    One such as `base__C` is an option of the wrapper's base.
    """
    options: Any = {"use": name}
    if isinstance(name, str) and ":" not in name:
        if (entry := config["learners"].get(name)) is None:
            raise LinlabError(f"{where}: no learner {name!r}; {choices(name, config['learners'])}")
        if name in within:
            raise LinlabError(f"{where}: {name!r} would wrap itself")
        where, options = f"learners.{name}", {"use": entry} if isinstance(entry, str) else entry
        if not isinstance(options, dict) or isinstance(options.get("use", []), list | dict):
            raise LinlabError(f"{where}.use: a new learner needs one, as in `use: myfile:function`")
    options = {
        key: config["alpha"] if isinstance(value, str) and value == "$alpha" else value
        for key, value in (options | (extra or {})).items()
        if key != "colour"
    }
    use = options.pop("use")
    function = imported(use, where)
    nested = [key for key in options if key.startswith("base__") and "base" in options]
    of_base = {key.removeprefix("base__"): options.pop(key) for key in nested}
    options = _checked(function, options, where, loose)
    if traits_of(function).prior:
        options.setdefault("scale", "auto")
    if (base := options.pop("base", None)) is not None:
        base = base if callable(base) or is_estimator(base) else str(base)
        base = define(base, config, f"{where}.base", of_base, (*within, name))
    if traits_of(function).searches:
        options["grid"] = _grid(
            defaults(function, traits_of(function).arguments) | options,
            base,
            f"{where}.grid",
            loose,
        )
    return {"use": use, "options": options, "base": base}


def _checked(learner: Any, options: dict[str, Any], where: str, loose: Any) -> dict[str, Any]:
    """The options of a function, or of the estimator that `learner` is or fits."""
    if options and (path := traits_of(learner).estimator):
        learner = imported(path, where)  # only now, as the defaults must work without it
    if not is_estimator(learner):
        return checked(learner, options, where, skip=traits_of(learner).arguments, loose=loose)
    from linlab.learners.foreign import checked_options  # which imports numpy

    return checked_options(learner, options, where, loose)


def _grid(
    options: dict[str, Any], base: Definition | None, where: str, loose: Any
) -> dict[str, tuple[Any, ...]]:
    """The option `grid`, with each value checked as an option of the base."""
    function = imported(base["use"], where) if base else options["base"]
    fixed = base["options"] if base else {}
    if "base" in options["grid"]:
        raise LinlabError(f"{where}.base: a grid holds options; to compare bases, define each")
    return {
        key: tuple(_checked(function, fixed | {key: one}, where, loose)[key] for one in values)
        for key, values in options["grid"].items()
    }


def for_data(definition: Definition, config: Mapping[str, Any], file: Path | None) -> Definition:
    """The definition with `scale: auto` decided, for the data set in `file`.

    A wrapper's base sees the wrapper's features, which the settings for the data do not concern.
    """
    if definition["options"].get("scale") != "auto":
        return definition
    scale = config["scale"]
    if scale == "auto" and file and name_of(file) in config["as_given"] and labels_file(file):
        scale = "none"
    return {**definition, "options": definition["options"] | {"scale": scale}}


def modules(definition: Definition) -> list[str]:
    """The modules that assembling it imports."""
    inner = modules(definition["base"]) if definition["base"] else []
    return [module_name(str(definition["use"])), *inner]


def is_foreign(definition: Definition) -> bool:
    """Whether it runs any code but linlab's."""
    return any(name == READY or not name.startswith("linlab.") for name in modules(definition))
