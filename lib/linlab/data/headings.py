"""What a column's name says about it."""

import re

# In order of preference. A measurement may also bear one of the possible names.
LABELS = ("label", "labels", "class", "classes", "target")
POSSIBLE_LABELS = ("outcome", "response", "diagnosis", "y")
SEX = ("sex", "gender", "male", "female")  # two-valued, and seldom what is to be predicted

# Names that only an identifier has; those that one may have; and those of a person in a study.
IDENTIFIER = re.compile(
    r"(?i:id|identifier|uuid|row[ ._]?(names?|id|number|num|no)|unnamed: \d+(\.\d+)*)"
)
POSSIBLE_IDENTIFIER = re.compile(r"(?i:.+[ ._-]id|id[ ._-].+)|.*[a-z]I[dD]")
INDIVIDUAL = re.compile(r"(?i:(subject|patient|participant)([ ._-]?(id|n[or]\.?|number))?)")

# Names that are an identifier's only if no value comes twice.
NUMBERING = re.compile(
    r"X|(?i:#|row|index|idx|obs|case|sample|record|serial|seq|key|code|sn|n[or]\.?|num|number"
    r"|(s|sl|sr)no|.+[ ._-](n[or]\.?|num|key|code|#)|.+number"
    r"|.+(?<!ac)(?<!lip)(?<!flu)(?<!sol)(?<!pa)(?<!o)(?<!hum)id)"
)
ANY_IDENTIFIER = re.compile(
    "|".join(names.pattern for names in (IDENTIFIER, POSSIBLE_IDENTIFIER, INDIVIDUAL, NUMBERING))
)
