"""Everyday Markdown as Typst markup. Whatever is not understood stays as text."""

import re
import textwrap
from itertools import islice

from linlab.report.typeset.attachments import IMAGE, image_name
from linlab.report.typeset.words import literal, plain

ITEM = r" {0,3}(?:[-*+]|\d+[.)]) +"
BLOCK = re.compile(
    rf"""(?P<fence>```+|~~~+)[ ]*(?P<language>\w*).*\n(?P<code>(?s:.*?))(?:^[ ]*(?P=fence).*$|\Z)
    |(?P<comment><!--(?s:.*?)-->)
    |(?P<level>\#{{1,6}})[ ]+(?P<heading>.+)
    |(?P<table>.*\|.*\n[ |]*:?-+[-:| ]*(?:\n.*\|.*)*)$
    |(?P<rule>[-*_]{{3,}})[ ]*$
    |(?P<quote>(?:>.*\n?)+)
    |(?P<indented>(?:[ ]{{4}}.*\n?)+)
    |(?P<list>(?:{ITEM.replace(" ", "[ ]")}.*(?:\n+[ ]+\S.*|\n(?![-*+\#`>]|\d+[.)])\S.*)*\n*)+)
    |(?P<paragraph>.+(?:\n(?!```|\#+[ ]|>|{ITEM.replace(" ", "[ ]")}).+)*)""",
    re.MULTILINE | re.VERBOSE,
)
INLINE = re.compile(
    rf"""\\(?P<escaped>[^\w\s]|_)
    |(?P<ticks>`+)(?P<code>.+?)(?P=ticks)
    |{IMAGE}
    |\[(?P<label>[^\]]+)\]\((?P<target>[^)\s]+)\)
    |(?<!\w)(?P<double>\*\*|__)(?=\S)(?P<strong>.+?)(?<=\S)(?P=double)(?!\w)
    |(?<!\w)(?P<single>[*_])(?=[^\s*_])(?P<emphasis>.+?)(?<=\S)(?P=single)(?!\w)""",
    re.VERBOSE,
)


def to_typst(text: str) -> str:
    clean = re.sub(r"[ \t]+$", "", text, flags=re.MULTILINE).expandtabs(4)
    return "\n\n".join(map(_block, BLOCK.finditer(clean)))


def _block(match: re.Match[str]) -> str:
    if match["fence"] or match["indented"]:
        code = literal(textwrap.dedent(match["code"] or match["indented"] or "").rstrip())
        return f"#raw({code}, block: true, lang: {literal(match['language'] or 'txt')})"
    if match["heading"]:
        return f"#heading(depth: {len(match['level'])})[{_inline(match['heading'])}]"
    if match["table"]:
        return _table(match["table"])
    if match["quote"]:
        return f"#quote(block: true)[{to_typst(re.sub(r'(?m)^> ?', '', match['quote']))}]"
    if match["list"]:
        return _list(match["list"])
    return "#line(length: 100%)" if match["rule"] else _inline(match["paragraph"] or "")


def _list(text: str) -> str:
    indent = len(text) - len(text.lstrip())
    items = []
    for item in re.split(rf"(?m)^ {{{indent}}}(?:[-*+]|\d+[.)]) +", text)[1:]:
        first, _, rest = item.partition("\n")
        items.append(to_typst(f"{first}\n{textwrap.dedent(rest)}"))
    start = re.match(r" *(\d+)", text)
    opening = f"enum(start: {int(start[1])}, " if start else "list("
    return f"#{opening}{', '.join(f'[{item}]' for item in items)})"


def _table(text: str) -> str:
    lines = (line.strip().removeprefix("|") for line in text.splitlines())
    header, rule, *rows = (re.split(r"(?<!\\)\|", line) for line in lines)
    align = ["right" if cell.strip().endswith(":") else "left" for cell in rule if cell.strip()]

    def cells(row: list[str]) -> str:
        texts = (cell.strip().replace(r"\|", "|") for cell in row + [""] * len(align))
        return ", ".join(f"[{_inline(cell)}]" for cell in islice(texts, len(align)))

    parts = [f"table.header({cells(header)})", "table.hline(stroke: 0.4pt)", *map(cells, rows)]
    layout = f"columns: {len(align)}, align: ({', '.join(align)},), inset: (x: 5pt, y: 3.5pt)"
    return f"#table({layout}, {', '.join(parts)})"


def _inline(text: str) -> str:
    text, parts, end = re.sub(r"\s+", " ", text), [], 0
    for match in INLINE.finditer(text):
        parts += [plain(text[end : match.start()]), _span(match)]
        end = match.end()
    return "".join([*parts, plain(text[end:])])


def _span(match: re.Match[str]) -> str:
    if match["code"]:
        return f"#raw({literal(match['code'].strip())});"
    if match["image"] and "://" not in match["image"]:
        name = literal(image_name(match["image"]))
        return f'#align(center, image({name}, height: 6.5cm, fit: "contain"));'
    if match["label"]:
        label, target = _inline(match["label"]), match["target"]
        return f"#link({literal(target)})[{label}];" if "://" in target else label
    if match["strong"]:
        return f"#strong[{_inline(match['strong'])}];"
    if match["emphasis"]:
        return f"#emph[{_inline(match['emphasis'])}];"
    return plain(match["escaped"] or match["alt"] or "")
