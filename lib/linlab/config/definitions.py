"""A learner as the configuration defines it: an import path, options, and perhaps a base."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Protocol, TypedDict

from linlab.data.files.discovery import labels_file, name_of
from linlab.errors import LinlabError, suggestion
from linlab.imports import is_estimator, module_name, resolve_learner
from linlab.learners.traits import Traits, traits_of
from linlab.options import Guess, check_options, defaults

SKLEARN_LEARNERS = "linlab.learners.foreign"  # the learners that fit an estimator of scikit-learn's


class Fittable(Protocol):
    """An estimator in the manner of scikit-learn."""

    def fit(self, X: Any, y: Any, /) -> Any: ...


Use = str | Callable[..., Any] | Fittable  # an import path or, from Python, the learner itself


class Definition(TypedDict):
    """A learner's function or import path, its checked options, and its base if it has one."""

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
    """Return the definition of the learner `name`, with its options checked.

    `name` is looked up under `learners` in `config`, unless it is an import path, a function or an
    estimator. The `extra` options override the configured ones, and one such as `base__C` is an
    option of the wrapper's base. An option of unknown type is converted to the type `loose`.
    `within` lists the wrappers around this learner, to detect a cycle. An error message starts with
    `where`.
    """
    options: Any = {"use": name}
    if isinstance(name, str) and ":" not in name:
        if (entry := config["learners"].get(name)) is None:
            raise LinlabError(
                f"{where}: no learner {name!r}; {suggestion(name, config['learners'])}"
            )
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
    function = resolve_learner(use, where)
    nested = [key for key in options if key.startswith("base__") and "base" in options]
    base_options = {key.removeprefix("base__"): options.pop(key) for key in nested}
    options = _checked_options(function, options, where, loose)
    if traits_of(function).prior:
        options.setdefault("scale", "auto")
    if (base := options.pop("base", None)) is not None:
        base = base if callable(base) or is_estimator(base) else str(base)
        base = define(base, config, f"{where}.base", base_options, (*within, name))
    if traits_of(function).searches:
        options["grid"] = _checked_grid(
            defaults(function, traits_of(function).arguments) | options,
            base,
            f"{where}.grid",
            loose,
        )
    return {"use": use, "options": options, "base": base}


def _checked_options(
    learner: Any, options: dict[str, Any], where: str, loose: Any
) -> dict[str, Any]:
    """Return the `options`, checked against a function or the estimator that it is or fits."""
    if options and (path := traits_of(learner).estimator):
        # It is imported only now, because the defaults must load without scikit-learn.
        learner = resolve_learner(path, where)
    if not is_estimator(learner):
        return check_options(
            learner, options, where, skip=traits_of(learner).arguments, loose=loose
        )
    from linlab.learners.foreign import checked_options  # imported late, as it imports numpy

    return checked_options(learner, options, where, loose)


def _checked_grid(
    options: dict[str, Any], base: Definition | None, where: str, loose: Any
) -> dict[str, tuple[Any, ...]]:
    """Return the option `grid`, with each value checked as an option of the base."""
    function = resolve_learner(base["use"], where) if base else options["base"]
    fixed = base["options"] if base else {}
    if "base" in options["grid"]:
        raise LinlabError(f"{where}.base: a grid holds options; to compare bases, define each")
    return {
        key: tuple(
            _checked_options(function, fixed | {key: one}, where, loose)[key] for one in values
        )
        for key, values in options["grid"].items()
    }


def resolve_scale(
    definition: Definition, config: Mapping[str, Any], file: Path | None
) -> Definition:
    """Return the definition with `scale: auto` resolved for the data set in `file`.

    A wrapper's base is left as it is, since it sees the wrapper's features and not the data's.
    """
    if definition["options"].get("scale") != "auto":
        return definition
    scale = config["scale"]
    if scale == "auto" and file and name_of(file) in config["as_given"] and labels_file(file):
        scale = "none"
    return {**definition, "options": definition["options"] | {"scale": scale}}


def declared_traits(definition: Definition) -> Traits:
    """Return what the defined learner declares about itself."""
    return traits_of(resolve_learner(definition["use"], "use"))


def modules(definition: Definition) -> list[str]:
    """Return the modules that must be imported to assemble the learner and its bases."""
    inner = modules(definition["base"]) if definition["base"] else []
    return [module_name(str(definition["use"])), *inner]


def is_foreign(definition: Definition) -> bool:
    """Say whether the learner runs any code other than linlab's."""
    return any(
        name == SKLEARN_LEARNERS or not name.startswith("linlab.") for name in modules(definition)
    )
