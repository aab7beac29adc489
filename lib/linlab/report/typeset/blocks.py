"""The pieces of a document, as the data that blocks.typ renders. All text in them is markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

Block = dict[str, Any]
Cells = Sequence[str]


@dataclass
class Topic:
    """What a study has to say on one subject. `finding` goes on the first page.

    `asides` follow the paragraphs, unless an earlier study has already said them word for word.
    """

    paragraphs: list[str] = field(default_factory=list)
    tables: list[Block] = field(default_factory=list)
    finding: str = ""
    asides: list[str] = field(default_factory=list)


def heading(text: str, level: int = 1) -> Block:
    return {"kind": "heading", "text": text, "level": level}


def prose(paragraphs: Iterable[str]) -> list[Block]:
    """Return a text block for each paragraph that is not empty."""
    return [{"kind": "text", "text": text} for text in paragraphs if text]


def grid(align: str, header: Cells, groups: Iterable[Sequence[Cells]], over: Cells = ()) -> Block:
    """Return a grid of cells, for `table`.

    `align` has an l or an r for each column, and the `groups` of rows are set a little apart. The
    titles in `over` stand above the header, and span equal shares of the columns after the first.
    """
    return {"align": list(align), "header": header, "groups": list(groups), "over": over}


def table(caption: str, *grids: Block) -> Block:
    """Return a table of one or more grids under one caption."""
    return {"kind": "table", "caption": caption, "grids": grids}


def bands(names: Sequence[str], most: int) -> list[list[str]]:
    """Split the names into even batches of at most `most`, for a table that would be too wide."""
    count = -(-len(names) // most)
    width = -(-len(names) // count)
    return [list(names[i : i + width]) for i in range(0, len(names), width)]


def titled(title: str, rows: Sequence[Cells]) -> list[Cells]:
    """Return the rows with a new first column, which holds `title` in the first row only."""
    return [["" if i else title, *row] for i, row in enumerate(rows)]
