"""What each learner is, going by its definition and traits. methods.typ holds the words."""

import importlib.metadata
import inspect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from linlab.config.definitions import Definition
from linlab.experiment.records import Outcome
from linlab.imports import imported, is_estimator
from linlab.learners.traits import Traits, traits_of
from linlab.options import defaults
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block

SHARES = ("tune", "exemplars")  # options that read best as percentages


@dataclass(frozen=True)
class Method:
    name: str
    use: str
    traits: Traits
    options: dict[str, Any]  # defaults included
    base: "Method | None" = None
    doc: str = ""
    library: str = ""  # whose estimator it fits, with its version

    def has(self, **wanted: Any) -> bool:
        """Whether these are its traits and options."""
        own = self.options | vars(self.traits)
        return all(own.get(key) == value for key, value in wanted.items())


def method(name: str, definition: Definition, known: Mapping[str, Definition]) -> Method:
    """`known` learners lend their names to a wrapper's base."""
    function = imported(definition["use"], name)
    if path := str(definition["use"]) if is_estimator(function) else traits_of(function).estimator:
        return _estimator(name, definition, function, path)
    options = defaults(function, traits_of(function).arguments)
    default, inner, base = options.pop("base", None), definition["base"], None
    if not inner and default and traits_of(default).passage:
        inner = {"use": f"{default.__module__}:{default.__name__}", "options": {}, "base": None}
    if inner:
        called = next((k for k in known if known[k] == inner), str(inner["use"]).partition(":")[2])
        base = method(called, inner, known)
    options |= definition["options"]
    return Method(name, str(definition["use"]), traits_of(function), options, base, _doc(function))


def _estimator(name: str, definition: Definition, found: Any, path: str) -> Method:
    """Only the options that were set are told: the library's version stands for the rest."""
    instance = is_estimator(found) and not isinstance(found, type)
    package = (type(found).__module__ if instance else path).partition(":")[0].partition(".")[0]
    owners = importlib.metadata.packages_distributions().get(package, [])
    library = "".join(f"{owner} {importlib.metadata.version(owner)}" for owner in owners[:1])
    doc = " ".join(repr(found).split()) if instance else _doc(found)
    traits = replace(traits_of(found), estimator=path)
    return Method(name, str(definition["use"]), traits, definition["options"], None, doc, library)


def _doc(function: Any) -> str:
    return " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())


def glosses(learners: Mapping[str, Definition]) -> dict[str, str]:
    return {name: traits_of(imported(own["use"], name)).gloss for name, own in learners.items()}


def describe(methods: Iterable[Method], outcomes: Sequence[Outcome]) -> Block:
    """For each function in use, who uses it and with which values of each option."""
    everyone = {m.name: m for outer in methods for m in _with_bases(outer)}
    entries = {}
    passages = words.alike(everyone, lambda k: everyone[k].traits.passage or everyone[k].use)
    for passage, names in passages.items():
        users = [everyone[name] for name in names]
        options = {key: _values(key, users) for user in users for key in user.options}
        bases = dict.fromkeys(m.base.name for m in users if m.base)
        entries[passage] = {
            "who": words.learners(names),
            "shrunk": _named(m for m in users if m.options.get("shrink")),
            "linear": _named(m for m in users if m.options.get("kernel") == "linear"),
            "options": options | ({"base": words.learners(bases, "or")} if bases else {}),
            "doc": users[0].doc,
            "estimator": users[0].traits.estimator,
            "several": len(users) > 1,
            "library": users[0].library,
        }
    compared = [test for outcome in outcomes for test in outcome.comparisons]
    tests = {test.test for test in compared} | {
        "plain" for t in compared if t.p_paired_t is not None
    }
    return {"kind": "methods", "learners": entries, "tests": sorted(tests)}


def _with_bases(outer: Method) -> Iterator[Method]:
    yield outer
    if outer.base:
        yield from _with_bases(outer.base)


def _named(methods: Iterable[Method]) -> str:
    names = [method.name for method in methods]
    return words.learners(names) if names else ""


def _values(option: str, users: list[Method]) -> str:
    values = [user.options[option] for user in users if option in user.options]
    if all(isinstance(value, float) for value in values):
        values.sort()
    share = option in SHARES and users[0].traits.passage
    texts = (f"{100 * value:g}%" if share else _value(value) for value in values)
    return words.joined(dict.fromkeys(texts), "or")


def _value(value: Any) -> str:
    if isinstance(value, Mapping):
        return "; ".join(f"{words.plain(key)} = {_value(one)}" for key, one in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_value, value))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return words.rounded(value, 6) if isinstance(value, float) else f"{value:,}"
    return words.plain(getattr(value, "__name__", str(value)))
