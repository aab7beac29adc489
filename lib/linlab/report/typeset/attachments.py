"""The files that a text refers to: a Markdown file's images, or what a Typst file reads."""

import re
from pathlib import Path
from urllib.parse import unquote

IMAGE = r"!\[(?P<alt>[^\]]*)\]\((?P<image><[^>]+>|[^)\"]+?)(?:\s+\"[^\"]*\")?\s*\)"
TYPST = r'\b(?:image|read|csv|json|yaml|bibliography|include|import)[( ]\s*"(?P<image>[^"]+)"'
CODE = r"(?ms)```.*?```|`[^`\n]*`|^ *//[^\n]*"  # what is only quoted, or commented out


def image_name(target: str) -> str:
    """Markdown writes a name with spaces as `<a b.png>` or `a%20b.png`."""
    return unquote(target.strip("<>"))


def attachments(path: Path, text: str) -> dict[str, Path]:
    """By the name used in the text. Only files in its own folder, or below, can be attached."""
    pattern = TYPST if path.suffix == ".typ" else IMAGE
    matches = (m for m in re.finditer(pattern, re.sub(CODE, "", text)) if "://" not in m["image"])
    names = (Path(image_name(match["image"])) for match in matches)
    return {str(n): path.parent / n for n in names if not n.is_absolute() and ".." not in n.parts}
