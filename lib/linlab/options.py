"""Check settings against the annotations of the function or dataclass that takes them."""

import dataclasses
import inspect
import math
import numbers
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, Literal, NamedTuple

from linlab.errors import LinlabError, suggestion


class Rule(NamedTuple):
    """A constraint on an annotated type: its description for error messages, and its test."""

    wanted: str
    holds: Callable[[Any], bool]


Positive = Annotated[float, Rule("a number above 0", lambda x: x > 0)]
NonNegative = Annotated[float, Rule("a number, 0 or more", lambda x: x >= 0)]
Share = Annotated[float, Rule("a number between 0 and 1", lambda x: 0 < x < 1)]
Count = Annotated[int, Rule("a whole number, 1 or more", lambda x: x >= 1)]
Several = Annotated[int, Rule("a whole number, 2 or more", lambda x: x >= 2)]
Whole = Annotated[int, Rule("a whole number, 0 or more", lambda x: x >= 0)]
NOT_EMPTY = Rule("a list that is not empty", bool)

WANTED = {float: "a number", int: "a whole number", bool: "true or false", str: "text"}


def check_options(
    function: Callable[..., Any],
    given: Any,
    where: str,
    skip: int = 0,
    loose: Any = Any,
    typed: bool = True,
) -> dict[str, Any]:
    """Return the options `given`, checked and converted, as keyword arguments of `function`.

    The first `skip` parameters are not options. An option whose type neither its annotation nor its
    default tells is converted to the type `loose`, and so is every option if `typed` is false. An
    error message starts with `where`, the options' place in the configuration.
    """
    try:
        signature = inspect.signature(function, eval_str=True)
    except NameError:  # an annotation that is imported only for type checkers
        signature = inspect.signature(function)
    parameters = list(signature.parameters.values())[skip:]
    known = {p.name: p for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    prefix = f"{where}." if where else ""
    given = convert(given, dict[str, Any], where)
    for key in given:
        if key not in known and not any(p.kind is p.VAR_KEYWORD for p in parameters):
            raise LinlabError(f"{prefix}{key}: unknown key; {suggestion(key, known)}")
    for key, parameter in known.items():
        if key not in given and parameter.default is parameter.empty:
            raise LinlabError(f"{prefix}{key}: this key is required")
    kinds = {key: _parameter_type(parameter) for key, parameter in known.items() if typed}
    return {k: convert(value, kinds.get(k) or loose, prefix + k) for k, value in given.items()}


def defaults(function: Callable[..., Any], skip: int) -> dict[str, Any]:
    """Return the default of each option that has one, skipping the first `skip` parameters."""
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    return {p.name: p.default for p in parameters if p.default is not p.empty}


def _parameter_type(parameter: inspect.Parameter) -> Any:
    """Return a parameter's type, from its annotation or else its default, or None if unknown."""
    default = type(parameter.default)
    for kind in (parameter.annotation, int | float if default is int else default):
        if typing.get_origin(kind) or kind in WANTED or dataclasses.is_dataclass(kind):
            return kind
    return None


class Guess:
    """A type for `convert` that reads text as the number, boolean or None that it looks like."""


def _guess(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_guess, value))
    if isinstance(value, dict):
        return {key: _guess(item) for key, item in value.items()}
    if not isinstance(value, str):
        return value
    for parse in (int, float):
        with suppress(ValueError):
            return parse(value)
    return {"true": True, "false": False, "null": None, "none": None}.get(value.lower(), value)


def convert(value: Any, kind: Any, where: str) -> Any:
    """Return `value` converted to the type `kind`, or raise a `LinlabError` that names `where`.

    Text is parsed, since the configuration's values arrive as text.
    """
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)

    def refuse(wanted: str) -> LinlabError:
        return LinlabError(f"{where}: expected {wanted}, got {value!r}")

    if origin is Annotated:
        result = convert(value, arguments[0], where)
        for rule in arguments[1:]:
            if isinstance(rule, Rule) and not rule.holds(result):
                raise refuse(rule.wanted)
        return result
    if origin in (typing.Union, types.UnionType):
        if value is None and type(None) in arguments:
            return None
        *others, last = (a for a in arguments if a is not type(None))
        for other in others:
            try:
                return convert(value, other, where)
            except LinlabError:
                continue
        return convert(value, last, where)
    if origin is Literal:
        for choice in arguments:
            if str(choice).lower() == str(value).lower():
                return choice
        raise refuse(" or ".join(map(str, arguments)))
    if origin in (list, tuple, Sequence):
        many = isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1
        items = value if many else [] if value is None else [value]
        return tuple(convert(item, arguments[0], where) for item in items)
    if origin in (dict, Mapping):
        if not isinstance(value, Mapping | None):
            raise refuse("keys with values")
        items = (value or {}).items()
        return {str(k): convert(v, arguments[1], f"{where}.{k}".lstrip(".")) for k, v in items}
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        return kind(**check_options(kind, value, where))
    if kind in WANTED:
        try:
            return _scalar(value, kind)
        except (ValueError, KeyError, OverflowError):
            raise refuse(WANTED[kind]) from None
    return _guess(value) if kind is Guess else value


def _scalar(value: Any, kind: type) -> Any:
    if not isinstance(value, str | numbers.Real):
        raise ValueError
    if kind is str:
        return str(value)
    if kind is bool:
        return {"true": True, "yes": True, "false": False, "no": False}[str(value).lower()]
    number = float(value)
    if isinstance(value, bool) or not math.isfinite(number) or (kind is int and number % 1):
        raise ValueError
    return value if type(value) is kind else kind(number)
