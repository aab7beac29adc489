"""A figure as a PDF file, by way of SVG: matplotlib's own PDFs spend long on their fonts."""

import io
from functools import cache
from pathlib import Path

import matplotlib
import typst
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font
from matplotlib.patheffects import Normal
from matplotlib.text import Text

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
PAGE = b"""
#set document(date: none)
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#image(bytes(sys.inputs.svg), format: "svg")
"""


def as_svg(figure: Figure) -> str:
    """A line that DejaVu Sans cannot set becomes outlines: Typst mixes an SVG's fonts badly."""
    for text in figure.findobj(Text):
        if not _letters().issuperset(text.get_text()):
            text.set_path_effects([Normal()])
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.image_inline": True}):
        figure.savefig(file := io.StringIO(), format="svg")
    return file.getvalue()


def as_pdf(svg: str) -> bytes:
    return typst.compile(PAGE, font_paths=_fonts(), sys_inputs={"svg": svg})


@cache
def _fonts() -> typst.Fonts:
    return typst.Fonts(include_system_fonts=False, include_embedded_fonts=False, font_paths=[FONTS])


@cache
def _letters() -> set[str]:
    return {"\n", *map(chr, get_font(FONTS / "DejaVuSans.ttf").get_charmap())}
