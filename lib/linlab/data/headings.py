"""What a column's name says about it."""

import re

from linlab.data.text import folded

# In order of preference. A measurement may also bear one of the possible names.
LABELS = ("label", "labels", "class", "classes", "target")
POSSIBLE_LABELS = ("outcome", "response", "diagnosis", "y")

IDENTIFIER = re.compile(r"id|identifier|uuid|row[ ._]?(names?|id|number|num|no)|unnamed: 0")
POSSIBLE_IDENTIFIER = re.compile(r"(?i:.+[ ._-]id|id[ ._-].+)|.*[a-z]I[dD]")
COUNTER = re.compile(r"X|(?i:#|n[or]\.?|number|row|index|idx|obs|case|sample|subject|patient)")


def names_rows(name: str) -> bool:
    """Whether the name is that of an identifier, or may be if the cells agree."""
    return bool(IDENTIFIER.fullmatch(folded(name)) or POSSIBLE_IDENTIFIER.fullmatch(name))
