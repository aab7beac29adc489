"""The files that a text refers to: a Markdown file's images, or what a Typst file reads."""

import re
from pathlib import Path

IMAGE = r"!\[(?P<alt>[^\]]*)\]\((?P<image>[^)]+)\)"
TYPST = r'\b(?:image|read|csv|json|yaml|bibliography|include|import)[( ]\s*"(?P<image>[^"]+)"'


def attachments(path: Path, text: str) -> dict[str, Path]:
    """By the name used in the text. Only files in its own folder, or below, can be attached."""
    matches = re.finditer(TYPST if path.suffix == ".typ" else IMAGE, text)
    names = (Path(match["image"]) for match in matches)
    return {str(n): path.parent / n for n in names if not n.is_absolute() and ".." not in n.parts}
