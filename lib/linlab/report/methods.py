"""Describe each learner from its definition and traits. The wording is in typeset/methods.typ."""

import importlib.metadata
import inspect
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from linlab.config.definitions import Definition, declared_traits
from linlab.experiment.records import Outcome
from linlab.imports import is_estimator, resolve_learner
from linlab.learners.traits import Traits, traits_of
from linlab.options import defaults
from linlab.report.typeset import words
from linlab.report.typeset.blocks import Block

SHARES = ("tune", "exemplars")  # options that read best as percentages


@dataclass(frozen=True)
class Method:
    """A configured learner as the report describes it."""

    name: str
    use: str
    traits: Traits
    options: dict[str, Any]  # defaults included
    base: "Method | None" = None
    doc: str = ""
    library: str = ""  # the name and version of the library whose estimator it fits

    def has(self, **wanted: Any) -> bool:
        """Say whether the learner's traits and options have all the `wanted` values."""
        own = self.options | vars(self.traits)
        return all(own.get(key) == value for key, value in wanted.items())

    def in_words(self) -> str:
        """Return what a sentence calls the learner, or "" if it has only its name."""
        name = self.traits.in_words
        return name + words.when(name and self.has(shrink=True), " with shrinkage")


def introduce(blocks: Sequence[Block], methods: Mapping[str, Method]) -> list[Block]:
    """Return the blocks with each learner named in words where their paragraphs first mention it.

    For example, "`svm` (2%)" becomes "the support vector machine (`svm`, 2%)".
    """
    blocks = [dict(block) for block in blocks]
    paragraphs = [block for block in blocks if block["kind"] == "text"]
    for name, own in methods.items():
        code, called = words.code(name), own.in_words()
        if called and (first := next((p for p in paragraphs if code in p["text"]), None)):
            before, _, after = first["text"].partition(code)
            if re.search(r"(^|[.?][*\]]? )$", before):
                called = words.sentences(called)
            after = f", {after[2:]}" if after.startswith(" (") else f"){after}"
            first["text"] = f"{before}{words.plain(called)} ({code}{after}"
    return blocks


def method(name: str, definition: Definition, known: Mapping[str, Definition]) -> Method:
    """Return the description of a learner. A wrapper's base is named as it is among the `known`."""
    function = resolve_learner(definition["use"], name)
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
    return Method(
        name, str(definition["use"]), traits_of(function), options, base, _summary(function)
    )


def _estimator(name: str, definition: Definition, found: Any, path: str) -> Method:
    """Return the description of another library's estimator.

    It lists only the options that were set, since the library's version determines the rest.
    """
    instance = is_estimator(found) and not isinstance(found, type)
    package = (type(found).__module__ if instance else path).partition(":")[0].partition(".")[0]
    owners = importlib.metadata.packages_distributions().get(package, [])
    library = "".join(f"{owner} {importlib.metadata.version(owner)}" for owner in owners[:1])
    doc = " ".join(repr(found).split()) if instance else _summary(found)
    traits = replace(traits_of(found), estimator=path)
    return Method(name, str(definition["use"]), traits, definition["options"], None, doc, library)


def _summary(function: Any) -> str:
    """Return the first paragraph of a function's docstring, on one line."""
    return " ".join((inspect.getdoc(function) or "").split("\n\n")[0].split())


def glosses(learners: Mapping[str, Definition]) -> dict[str, str]:
    """Return a few words that describe each learner."""
    return {name: declared_traits(own).gloss for name, own in learners.items()}


def describe(methods: Iterable[Method], outcomes: Sequence[Outcome]) -> Block:
    """Return the block from which the Methods section is typeset.

    For each method in use, it lists the learners that use it and their values of each option. It
    also names the statistical tests that were made.
    """
    everyone = {m.name: m for outer in methods for m in _with_bases(outer)}
    entries = {}
    passages = words.group_by(everyone, lambda k: everyone[k].traits.passage or everyone[k].use)
    for passage, names in passages.items():
        users = [everyone[name] for name in names]
        options = {key: _option_values(key, users) for user in users for key in user.options}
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
    many = any(outcome.data.many for outcome in outcomes)
    return {"kind": "methods", "learners": entries, "tests": sorted(tests), "many": many}


def _with_bases(outer: Method) -> Iterator[Method]:
    yield outer
    if outer.base:
        yield from _with_bases(outer.base)


def _named(methods: Iterable[Method]) -> str:
    names = [method.name for method in methods]
    return words.learners(names) if names else ""


def _option_values(option: str, users: list[Method]) -> str:
    """Return the distinct values of an option among the `users`, as "a, b or c"."""
    values = [user.options[option] for user in users if option in user.options]
    if all(isinstance(value, float) for value in values):
        values.sort()
    share = option in SHARES and users[0].traits.passage
    texts = (f"{100 * value:g}%" if share else _format_value(value) for value in values)
    return words.joined(dict.fromkeys(texts), "or")


def _format_value(value: Any) -> str:
    """Format an option's value as Typst markup."""
    if isinstance(value, Mapping):
        return "; ".join(f"{words.plain(key)} = {_format_value(one)}" for key, one in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_format_value, value))
    if isinstance(value, int | float) and not isinstance(value, bool):
        return words.rounded(value, 6) if isinstance(value, float) else f"{value:,}"
    return words.plain(getattr(value, "__name__", str(value)))
