"""The configuration's layers: reading them, merging them, and listing what they change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, ClassVar

import yaml

from linlab.config.schema import KEYS, parse
from linlab.errors import LinlabError
from linlab.imports import module_name

# --------------------------------------------------------------------------------------------------
# Gather the configuration from its layers, as written and not yet checked.
# --------------------------------------------------------------------------------------------------

DEFAULTS = Path(__file__).parents[1] / "defaults.yaml"
LOCAL = Path("config.yaml")
NULLS = ("", "~", "null", "Null", "NULL")
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
MAX_DEPTH = 50  # levels of lists and mappings within one another
MAX_EXPANSION = 1_000_000  # characters that a file's aliases may add to it


def read_yaml(path: Path) -> dict[str, Any]:
    """Every value comes back as text, so that `no` and `1.10` can name a class or a column.

    Only `null`, `~` and nothing at all, unquoted, come back as None.
    """
    try:
        content = path.read_bytes()
        _check_expansion(yaml.parse(content, LOADER), path)
        root = yaml.compose(content, LOADER)
        loaded = _plain(root, path) if root else None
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
    """How large a YAML value is, with its aliases written out."""

    size: int = 1  # in characters, and one more for each value
    depth: int = 0
    complete: bool = True


def _check_expansion(events: Iterable[yaml.Event], path: Path) -> None:
    """Refuse a document that is endless, huge or very deep, without writing its aliases out."""
    anchored: dict[str | None, _Extent] = {}
    around, added = [_Extent()], 0
    for event in events:
        problem = ""
        if isinstance(event, yaml.CollectionStartEvent):
            value = anchored[event.anchor] = _Extent(complete=False)
            around.append(value)
        elif isinstance(event, yaml.CollectionEndEvent):
            value = around.pop()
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
        if len(around) + value.depth > MAX_DEPTH:
            problem = f"values are nested more than {MAX_DEPTH} deep; use fewer levels"
        if problem:
            line = event.start_mark.line + 1 if event.start_mark else 1
            raise LinlabError(f"{path}, line {line}: {problem}")
        if value.complete:
            around[-1].size += value.size
            around[-1].depth = max(around[-1].depth, value.depth + 1)


def _plain(node: yaml.Node, path: Path) -> Any:
    """YAML would let a repeated key replace the earlier one in silence. Here they merge."""
    if isinstance(node, yaml.ScalarNode):
        return None if node.value in NULLS and not node.style else node.value
    if isinstance(node, yaml.SequenceNode):  # in a list, null can only be a name
        return [
            item.value if isinstance(item, yaml.ScalarNode) else _plain(item, path)
            for item in node.value
        ]
    result: dict[str, Any] = {}
    inherited: dict[str, Any] = {}
    for key, value in node.value:
        name, new = str(key.value), _plain(value, path)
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
    if isinstance(old, dict) and isinstance(new, dict):
        return any(_conflict(old[key], new[key]) for key in old.keys() & new.keys())
    return old not in (None, new) and not (new is None and isinstance(old, dict))


def merged(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge and anything else replaces, but a mapping is not replaced by nothing.

    A mapping that switches `method` or `use` starts afresh: the old options were for the old one.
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
    return any(key in old and new.get(key) not in (None, old[key]) for key in ("method", "use"))


def _unset(settings: Mapping[str, Any], defaults: Any) -> dict[str, Any]:
    """The settings with each None put back to its default, or taken out if it has none."""
    usual = defaults if isinstance(defaults, Mapping) and not _switches(defaults, settings) else {}
    result = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            result[key] = _unset(value, usual.get(key))
        elif value is not None:
            result[key] = value
        elif key in usual:
            result[key] = usual[key]
    return result


def gather(
    files: Iterable[Path] = (), overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """The defaults, then the working folder's config.yaml, then `files`, then `overrides`."""
    layers = map(read_yaml, [*filter(Path.exists, [LOCAL]), *files])
    return over_defaults(*layers, _nulled(overrides or {}))


def _nulled(value: Any) -> Any:
    """Snakemake hands a `null` of --config over as text."""
    if isinstance(value, Mapping):
        return {key: _nulled(item) for key, item in value.items()}
    return None if value == "null" else value


def gather_for_module(config: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults and a module's `config:`. The host's own keys and files are not linlab's."""
    return over_defaults({key: value for key, value in config.items() if key in KEYS})


def over_defaults(*layers: Mapping[str, Any]) -> dict[str, Any]:
    defaults = read_yaml(DEFAULTS)
    return _unset(reduce(merged, layers, defaults), defaults)


def own_modules() -> list[str]:
    """The modules that config.yaml names as learners, found without importing any."""
    config = parse(gather())
    entries = [e if isinstance(e, dict) else {"use": e} for e in config["learners"].values()]
    uses = [entry.get(key) for entry in entries for key in ("use", "base")]
    uses += [name for study in config["study"].values() for name in study["learners"]]
    modules = (module_name(use) for use in uses if isinstance(use, str) and ":" in use)
    return [name for name in dict.fromkeys(modules) if not name.startswith("linlab.")]


# --------------------------------------------------------------------------------------------------
# The settings that differ from the defaults, as a config.yaml would give them.
# --------------------------------------------------------------------------------------------------


def changes(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """What `linlab.config.layers.merged` must lay over `below` to give `above`."""
    if any(above.get(key) != below.get(key) for key in ("method", "use")):
        return dict(above)
    return {
        key: changes(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
        for key, new in above.items()
        if (old := below.get(key)) != new
    }


class _Plain(yaml.SafeDumper):
    """linlab reads every value as text, so numbers need neither quotes nor tags."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, list | tuple):
            return self.represent_sequence("tag:yaml.org,2002:seq", list(data), flow_style=True)
        if isinstance(data, Mapping):
            return self.represent_mapping("tag:yaml.org,2002:map", list(data.items()))
        return self.represent_str("" if data is None else str(data))


def as_yaml(settings: Mapping[str, Any]) -> str:
    return yaml.dump(settings, Dumper=_Plain, allow_unicode=True) if settings else ""
