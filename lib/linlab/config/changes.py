"""The settings that differ from the defaults, as a config.yaml would give them."""

from collections.abc import Mapping
from typing import Any, ClassVar

import yaml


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
