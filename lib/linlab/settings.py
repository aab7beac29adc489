"""Gather the configuration from its layers, as written and not yet checked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from linlab.errors import LinlabError

DEFAULTS = Path(__file__).with_name("defaults.yaml")
LOCAL = Path("config.yaml")


def read_yaml(path: Path) -> dict[str, Any]:
    """Every value comes back as text, so that `no` and `1.10` can name a class or a column."""
    try:
        loaded = yaml.load(path.read_bytes(), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        place = f", line {mark.line + 1}" if mark else ""
        cause = getattr(error, "problem", None) or "save it as UTF-8"
        raise LinlabError(f"{path}{place}: not valid YAML: {cause}") from None
    if not isinstance(loaded or {}, dict):
        raise LinlabError(f"{path}: expected lines of the form `key: value`")
    return loaded or {}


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


def gather(*overrides: Mapping[str, Any]) -> dict[str, Any]:
    """The defaults, then the working folder's config.yaml, then `overrides`."""
    settings = read_yaml(DEFAULTS)
    for layer in (read_yaml(LOCAL) if LOCAL.exists() else {}, *overrides):
        settings = merged(settings, layer)
    return settings
