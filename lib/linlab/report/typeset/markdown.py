"""Convert a user's Markdown to Typst markup, and find the files that a text refers to.

The dialect is CommonMark, with tables and strikethrough. HTML is printed as text.
"""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from linlab.report.typeset.words import literal, plain

COMMENT = re.compile(r"<!--.*?(-->|\Z)", re.S)
WRAPPERS = {"strong": "#strong", "em": "#emph", "s": "#strike", "blockquote": "#quote(block: true)"}
FIXED = {"softbreak": plain(" "), "hardbreak": "#linebreak();", "hr": "#line(length: 100%)\n\n"}

TYPST = r'\b(?:image|read|csv|json|yaml|bibliography|include|import)[( ]\s*"([^"]+)"'
CODE = r"(?ms)```.*?```|`[^`\n]*`|^ *//[^\n]*"  # what is only quoted, or commented out


def to_typst(text: str) -> str:
    """Return the Markdown `text` as Typst markup."""
    return _markup(_parsed(text).children)


def images(text: str) -> list[str]:
    """Return the local image files that the Markdown `text` shows."""
    return [name for node in _parsed(text).walk() if node.type == "image" and (name := _file(node))]


def attachments(path: Path, text: str) -> dict[str, Path]:
    """Return the files that the `text` at `path` refers to, keyed by the name that it uses.

    They are a Markdown file's images, or whatever a Typst file reads. Only files in the text's own
    folder, or below it, can be attached.
    """
    found = re.findall(TYPST, re.sub(CODE, "", text)) if path.suffix == ".typ" else images(text)
    names = (Path(name) for name in found if "://" not in name)
    return {str(n): path.parent / n for n in names if not n.is_absolute() and ".." not in n.parts}


def _parsed(text: str) -> Node:
    return Node(MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text))


def _markup(nodes: Iterable[Node]) -> str:
    return "".join(map(_node, nodes))


def _node(node: Node) -> str:
    match node.type:
        case "bullet_list" | "ordered_list":
            return _list(node)
        case "table":
            return _table(node)
        case "fence" | "code_block":
            language = literal([*node.info.split(), "txt"][0])
            return f"#raw({literal(node.content.rstrip())}, block: true, lang: {language})\n\n"
        case "code_inline":
            return f"#raw({literal(node.content)});"
        case "html_block":
            return plain(" ".join(COMMENT.sub("", node.content).split())) + "\n\n"
        case "html_inline":
            return plain(COMMENT.sub("", node.content))
        case "text":
            return plain(node.content) if node.content else ""
        case "image" if name := _file(node):
            return f'#align(center, image({literal(name)}, height: 6.5cm, fit: "contain"));'
    inside = _markup(node.children)
    if node.type == "paragraph":
        return inside if node.hidden else inside + "\n\n"
    if node.type == "heading":
        return f"#heading(depth: {node.tag[1]})[{inside}]\n\n"
    if node.type == "link" and re.match(r"(https?|ftp|mailto):", target := str(node.attrs["href"])):
        return f"#link({literal(target)})[{inside}];"
    if node.type in WRAPPERS:
        return f"{WRAPPERS[node.type]}[{inside}];"
    return FIXED.get(node.type, inside)


def _list(node: Node) -> str:
    opening = f"enum(start: {node.attrs.get('start', 1)}, " if node.tag == "ol" else "list("
    return f"#{opening}{', '.join(f'[{_markup(item.children)}]' for item in node.children)})\n\n"


def _table(node: Node) -> str:
    header, *rows = (row.children for part in node.children for row in part.children)
    align = [str(cell.attrs.get("style", "left")).rpartition(":")[2] for cell in header]

    def cells(row: list[Node]) -> str:
        return ", ".join(f"[{_markup(cell.children)}]" for cell in row)

    parts = [f"table.header({cells(header)})", "table.hline(stroke: 0.4pt)", *map(cells, rows)]
    layout = f"columns: {len(align)}, align: ({', '.join(align)},), inset: (x: 5pt, y: 3.5pt)"
    return f"#table({layout}, {', '.join(parts)})\n\n"


def _file(image: Node) -> str:
    """Return an image's local path, or "" for one on the web, whose description is printed."""
    source = str(image.attrs["src"])
    return "" if re.match(r"\w\w+:|//|$", source) else str(PurePosixPath(unquote(source)))
