"""Read the configuration's layers, merge them, and list what they change.

From lowest to highest, the layers are linlab's defaults.yaml, the working folder's config.yaml, any
further files, and overrides from the command line. The merged settings are still as they were
written: `schema` gives them their types, and `validation` checks them.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, ClassVar

import yaml

from linlab.config.schema import KEYS, parse
from linlab.errors import LinlabError
from linlab.imports import module_name

DEFAULTS = Path(__file__).parents[1] / "defaults.yaml"
LOCAL = Path("config.yaml")
NULLS = ("", "~", "null", "Null", "NULL")
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
MAX_DEPTH = 50  # levels of lists and mappings within one another
MAX_EXPANSION = 1_000_000  # characters that a file's aliases may add to it

# --------------------------------------------------------------------------------------------------
# Merging the layers
# --------------------------------------------------------------------------------------------------


def gather(
    files: Iterable[Path] = (), overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Merge the defaults, the working folder's config.yaml, `files` and `overrides`, in order."""
    layers = map(read_yaml, [*filter(Path.exists, [LOCAL]), *files])
    return over_defaults(*layers, _parse_nulls(overrides or {}))


def gather_for_module(config: Mapping[str, Any]) -> dict[str, Any]:
    """Merge the defaults and the `config:` given to linlab as a Snakemake module.

    The host workflow's own keys and its config.yaml are not linlab's, and are ignored.
    """
    return over_defaults({key: value for key, value in config.items() if key in KEYS})


def over_defaults(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Return the `layers` merged over the defaults, each overriding those before it."""
    defaults = read_yaml(DEFAULTS)
    return _reset_nulls(reduce(merged, layers, defaults), defaults)


def own_modules() -> list[str]:
    """Return the user's modules that config.yaml names in learners, without importing any."""
    config = parse(gather())
    entries = [e if isinstance(e, dict) else {"use": e} for e in config["learners"].values()]
    uses = [entry.get(key) for entry in entries for key in ("use", "base")]
    uses += [name for study in config["study"].values() for name in study["learners"]]
    modules = (module_name(use) for use in uses if isinstance(use, str) and ":" in use)
    return [name for name in dict.fromkeys(modules) if not name.startswith("linlab.")]


def merged(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings `above` laid over those `below`.

    Mappings merge and any other value replaces the old one, but an empty value does not replace a
    mapping. A mapping that switches `method` or `use` starts afresh, since the old options were for
    the old method or learner.
    """
    result = dict(below)
    for key, value in above.items():
        old = result.get(key)
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            result[key] = dict(value) if _switches(old, value) else merged(old, value)
        elif not (value in ("", None) and isinstance(old, Mapping)):
            result[key] = value
    return result


def _switches(old: Mapping[str, Any], new: Mapping[str, Any]) -> bool:
    """Say whether `new` gives `method` or `use` another value than `old` does."""
    return any(key in old and new.get(key) not in (None, old[key]) for key in ("method", "use"))


def _parse_nulls(value: Any) -> Any:
    """Replace the text "null" by None, since Snakemake passes a `null` of --config as text."""
    if isinstance(value, Mapping):
        return {key: _parse_nulls(item) for key, item in value.items()}
    return None if value == "null" else value


def _reset_nulls(settings: Mapping[str, Any], defaults: Any) -> dict[str, Any]:
    """Return the settings with each None reset to its default, or removed if it has none."""
    usual = defaults if isinstance(defaults, Mapping) and not _switches(defaults, settings) else {}
    result = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            result[key] = _reset_nulls(value, usual.get(key))
        elif value is not None:
            result[key] = value
        elif key in usual:
            result[key] = usual[key]
    return result


# --------------------------------------------------------------------------------------------------
# Reading a YAML file
# --------------------------------------------------------------------------------------------------


def read_yaml(path: Path) -> dict[str, Any]:
    """Return the mapping in a YAML file, with every value as text.

    So `no` and `1.10` can name a class or a column. Only an unquoted `null`, `~` or empty value is
    returned as None.
    """
    try:
        content = path.read_bytes()
        _check_expansion(yaml.parse(content, LOADER), path)
        root = yaml.compose(content, LOADER)
        loaded = _to_python(root, path) if root else None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or "save it as UTF-8"
        raise LinlabError(f"{path}{place}: not valid YAML: {cause}") from None
    if not isinstance(loaded or {}, dict):
        raise LinlabError(f"{path}: expected lines of the form `key: value`")
    return loaded or {}


@dataclass
class _Extent:
    """The size and depth of a YAML value, with its aliases expanded."""

    size: int = 1  # in characters, and one more for each value
    depth: int = 0
    complete: bool = True


def _check_expansion(events: Iterable[yaml.Event], path: Path) -> None:
    """Refuse a document that is recursive, huge or very deep, without expanding its aliases."""
    anchored: dict[str | None, _Extent] = {}
    enclosing, added = [_Extent()], 0
    for event in events:
        problem = ""
        if isinstance(event, yaml.CollectionStartEvent):
            value = anchored[event.anchor] = _Extent(complete=False)
            enclosing.append(value)
        elif isinstance(event, yaml.CollectionEndEvent):
            value = enclosing.pop()
            value.complete = True
        elif isinstance(event, yaml.ScalarEvent):
            value = anchored[event.anchor] = _Extent(1 + len(event.value))
        elif isinstance(event, yaml.AliasEvent):
            value = anchored.get(event.anchor, _Extent())  # `compose` reports an unknown one
            added += value.size
            if not value.complete:
                problem = f"*{event.anchor} stands inside the value that it names; remove it"
            elif added > MAX_EXPANSION:
                problem = f"aliases add more than {MAX_EXPANSION:,} characters; use fewer of them"
        else:
            continue
        if len(enclosing) + value.depth > MAX_DEPTH:
            problem = f"values are nested more than {MAX_DEPTH} deep; use fewer levels"
        if problem:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise LinlabError(f"{path}, line {line}: {problem}")
        if value.complete:
            enclosing[-1].size += value.size
            enclosing[-1].depth = max(enclosing[-1].depth, value.depth + 1)


def _to_python(node: yaml.Node, path: Path) -> Any:
    """Convert a YAML node to dicts, lists and text.

    YAML would silently let a repeated key replace the earlier one. Here the two values are merged,
    or refused if they conflict.
    """
    if isinstance(node, yaml.ScalarNode):
        return None if node.value in NULLS and not node.style else node.value
    if isinstance(node, yaml.SequenceNode):  # in a list, null can only be a name
        return [
            item.value if isinstance(item, yaml.ScalarNode) else _to_python(item, path)
            for item in node.value
        ]
    result: dict[str, Any] = {}
    inherited: dict[str, Any] = {}
    for key, value in node.value:
        name, new = str(key.value), _to_python(value, path)
        place = f"{path}, line {key.start_mark.line + 1}"
        if name == "<<" and not key.style:
            for other in new if isinstance(new, list) else [new]:
                if not isinstance(other, dict):
                    raise LinlabError(f"{place}: << takes keys with values, as in `<<: *anchor`")
                inherited = other | inherited
        elif _conflict(result.get(name), new):
            raise LinlabError(f"{place}: {name} was set otherwise above; keep one")
        else:
            result = merged(result, {name: new}) if name in result else result | {name: new}
    return inherited | result


def _conflict(old: Any, new: Any) -> bool:
    """Say whether two values of a repeated key contradict each other."""
    if isinstance(old, dict) and isinstance(new, dict):
        return any(_conflict(old[key], new[key]) for key in old.keys() & new.keys())
    return old not in (None, new) and not (new is None and isinstance(old, dict))


# --------------------------------------------------------------------------------------------------
# Writing the settings that differ from the defaults
# --------------------------------------------------------------------------------------------------


def changes(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Return the settings that `merged` must lay over `below` to give `above`."""
    if any(above.get(key) != below.get(key) for key in ("method", "use")):
        return dict(above)
    return {
        key: changes(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
        for key, new in above.items()
        if (old := below.get(key)) != new
    }


class _TextDumper(yaml.SafeDumper):
    """A dumper that writes numbers without quotes or tags, as linlab reads every value as text."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, list | tuple):
            return self.represent_sequence("tag:yaml.org,2002:seq", list(data), flow_style=True)
        if isinstance(data, Mapping):
            return self.represent_mapping("tag:yaml.org,2002:map", list(data.items()))
        return self.represent_str("" if data is None else str(data))


def as_yaml(settings: Mapping[str, Any]) -> str:
    """Return the settings as the text of a config.yaml, or "" if there are none."""
    return yaml.dump(settings, Dumper=_TextDumper, allow_unicode=True) if settings else ""
