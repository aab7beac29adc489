"""Gather the configuration from its layers, as written and not yet checked."""

from collections.abc import Iterable, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import yaml

from linlab.errors import LinlabError

DEFAULTS = Path(__file__).parents[1] / "defaults.yaml"
LOCAL = Path("config.yaml")


def read_yaml(path: Path) -> dict[str, Any]:
    """Every value comes back as text, so that `no` and `1.10` can name a class or a column."""
    try:
        root = yaml.compose(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        loaded = _plain(root, path) if root else None
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or "save it as UTF-8"
        raise LinlabError(f"{path}{place}: not valid YAML: {cause}") from None
    if not isinstance(loaded or {}, dict):
        raise LinlabError(f"{path}: expected lines of the form `key: value`")
    return loaded or {}


def _plain(node: yaml.Node, path: Path) -> Any:
    """YAML would let a repeated key replace the earlier one in silence. Here they merge."""
    if not isinstance(node, yaml.MappingNode):
        many = isinstance(node, yaml.SequenceNode)
        return [_plain(item, path) for item in node.value] if many else node.value
    result: dict[str, Any] = {}
    for key, value in node.value:
        name, new = str(_plain(key, path)), _plain(value, path)
        if _conflict(result.get(name, ""), new):
            line = key.start_mark.line + 1
            raise LinlabError(f"{path}, line {line}: {name} was set otherwise above; keep one")
        result = merged(result, {name: new})
    return result


def _conflict(old: Any, new: Any) -> bool:
    if isinstance(old, dict) and isinstance(new, dict):
        return any(_conflict(old[key], new[key]) for key in old.keys() & new.keys())
    return old not in ("", new) and not (new == "" and isinstance(old, dict))


def merged(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Mappings merge and anything else replaces. A key left empty changes nothing.

    A mapping that switches `method` or `use` starts afresh: the old options were for the old one.
    """
    result = dict(below)
    for key, value in above.items():
        old = result.get(key)
        if isinstance(old, Mapping) and isinstance(value, Mapping):
            switched = any(value.get(k, old[k]) != old[k] for k in ("method", "use") if k in old)
            result[key] = dict(value) if switched else merged(old, value)
        elif not (value in ("", None) and isinstance(old, Mapping)):
            result[key] = value
    return result


def gather(
    files: Iterable[Path] = (), overrides: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """The defaults, then the working folder's config.yaml, then `files`, then `overrides`."""
    layers = map(read_yaml, [DEFAULTS, *filter(Path.exists, [LOCAL]), *files])
    return merged(reduce(merged, layers), overrides or {})
