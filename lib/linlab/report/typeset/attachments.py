"""The files that a text refers to: a Markdown file's images, or what a Typst file reads."""

import re
from pathlib import Path

TYPST = r'\b(?:image|read|csv|json|yaml|bibliography|include|import)[( ]\s*"([^"]+)"'
CODE = r"(?ms)```.*?```|`[^`\n]*`|^ *//[^\n]*"  # what is only quoted, or commented out


def attachments(path: Path, text: str) -> dict[str, Path]:
    """By the name used in the text. Only files in its own folder, or below, can be attached."""
    from linlab.report.typeset.markdown import images  # only a run with a discussion needs it

    found = re.findall(TYPST, re.sub(CODE, "", text)) if path.suffix == ".typ" else images(text)
    names = (Path(name) for name in found if "://" not in name)
    return {str(n): path.parent / n for n in names if not n.is_absolute() and ".." not in n.parts}
