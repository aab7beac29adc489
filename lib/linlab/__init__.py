"""Compare learners: which classifier, with how much data, trained how?

Each name is imported on first use, so that the workflow and the commands start quickly.
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from linlab.api import compare, fit, load_model
    from linlab.data.loading import load
    from linlab.errors import LinlabError
    from linlab.learners.base import Linear, Model, Step
    from linlab.validating import validate

__all__ = [
    "Linear",
    "LinlabError",
    "Model",
    "Step",
    "compare",
    "fit",
    "load",
    "load_model",
    "validate",
]

# The module that defines each public name.
HOMES = {
    "compare": "api",
    "fit": "api",
    "load": "data.loading",
    "load_model": "api",
    "validate": "validating",
    "LinlabError": "errors",
    "Linear": "learners.base",
    "Model": "learners.base",
    "Step": "learners.base",
}


def __getattr__(name: str) -> Any:
    if name not in HOMES:
        raise AttributeError(f"module 'linlab' has no attribute {name!r}")
    value = globals()[name] = getattr(importlib.import_module(f"linlab.{HOMES[name]}"), name)
    return value
