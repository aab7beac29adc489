"""What a column's name says about it."""

import re

# In order of preference. A measurement may also bear one of the possible names.
LABELS = ("label", "labels", "class", "classes", "target")
POSSIBLE_LABELS = ("outcome", "response", "diagnosis", "y")

# Names that only an identifier has, and names that one may have.
IDENTIFIER = re.compile(r"(?i:id|identifier|uuid|row[ ._]?(names?|id|number|num|no)|unnamed: 0)")
POSSIBLE_IDENTIFIER = re.compile(IDENTIFIER.pattern + r"|(?i:.+[ ._-]id|id[ ._-].+)|.*[a-z]I[dD]")

# Names that an identifier may have if it runs 1, 2, 3 …
COUNTER = re.compile(r"X|(?i:#|n[or]\.?|number|row|index|idx|obs|case|sample|subject|patient)")
