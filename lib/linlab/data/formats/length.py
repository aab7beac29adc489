"""How many rows a delimited file has, before it is read."""

from functools import partial
from pathlib import Path

from linlab.data import limits
from linlab.data.formats.layout import Layout
from linlab.data.text import MOST_PACKED, is_packed, open_bytes

GLIMPSE = 1 << 17  # bytes


def estimate_rows(path: Path, layout: Layout) -> int:
    """From the middle of the file. If they may be too many, they are counted, and then refused."""
    if not path.is_file():
        return 0
    size = path.stat().st_size
    with open_bytes(path) as file:
        if is_packed(path):
            rows, most = 0, size * MOST_PACKED
        else:
            file.seek(size // 2)
            middle = file.read(max(GLIMPSE, 200 * layout.width))
            rows = int(1.05 * size * middle.count(b"\n") / max(1, len(middle)))
            most = 2 * rows * layout.width
        if most > limits.MAX_CELLS:
            file.seek(0)
            rows = -layout.skip
            for block in iter(partial(file.read, 1 << 22), b""):
                rows += block.count(b"\n")
                limits.check_size(path, rows, layout.width - limits.SPARE)
    return max(0, rows + 1)
