"""Draw and save a figure of any kind, in the style that all figures share.

A figure is saved as PNG and as PDF. The PDF is made from an SVG by Typst, because matplotlib's own
PDF writer is slow to embed fonts.
"""

import io
import math
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import matplotlib
import typst
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font, get_font_names
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from linlab.config.kinds import KINDS
from linlab.experiment.measures import Measure
from linlab.experiment.records import Outcome
from linlab.recommend.recommendation import Recommendation

DPI = 200
NARROW, WIDE = 4.2, 7.4  # inches: two to a line of the report, or one
GREY = "#666666"
BASELINE: dict[str, Any] = {"color": GREY, "ls": "--", "lw": 1}
MARKERS = "osD^vPX<>h"
FALLBACKS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "Droid Sans Fallback", "Arial Unicode MS")
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", *filter(set(get_font_names()).__contains__, FALLBACKS)],
    "font.size": 9,
    "font.stretch": "normal",
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.grid": True,
    "grid.color": "#E8E8E8",
    "grid.linewidth": 0.6,
    "lines.linewidth": 1.4,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.columnspacing": 1.2,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "savefig.bbox": "standard",  # the report places a figure by its full size
    "text.usetex": False,
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
}

FONTS = Path(matplotlib.get_data_path(), "fonts", "ttf")
PAGE = b"""
#set document(date: none)
#set page(width: auto, height: auto, margin: 0pt, fill: none)
#image(bytes(sys.inputs.svg), format: "svg")
"""

# --------------------------------------------------------------------------------------------------
# Drawing and saving a figure
# --------------------------------------------------------------------------------------------------


class FigureData(NamedTuple):
    """What a figure is drawn from."""

    outcome: Outcome
    colours: dict[str, str]  # by learner
    recommendation: Recommendation | None = None

    @property
    def answer(self) -> Recommendation:
        """The recommendation, which the study must have made."""
        assert self.recommendation, "only a study that recommends has one"
        return self.recommendation

    def style_of(self, learner: str) -> dict[str, Any]:
        """Return a learner's colour, and a marker so that colour is never the only cue."""
        place = list(self.colours).index(learner)
        return {"color": self.colours[learner], "marker": MARKERS[place % len(MARKERS)]}


class NotebookFigure(Figure):
    """A figure that a notebook can display, although pyplot did not make it."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        """Return the figure as a PNG image, with its display width."""
        self.savefig(file := io.BytesIO(), format="png")
        return file.getvalue(), {"width": round(100 * self.get_figwidth())}


@contextmanager
def _styled() -> Iterator[None]:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # once for each letter of a name
        yield


def drawn(kind: str, subject: FigureData) -> tuple[Figure, float]:
    """Draw the figure of this `kind`, and return it with its width in points.

    The width is 0 if the figure only says why there was nothing to draw.
    """
    with _styled():
        suits = not (KINDS[kind].binary and subject.outcome.data.many)
        made: Any = resolve_name(KINDS[kind].draw)(subject) if suits else "It needs two classes."
        figure = made
        if isinstance(made, str):
            figure, (axes,) = panels(subject, kind, made, height=0.4)
            axes.set_axis_off()
        figure.get_layout_engine().execute(figure)  # once, and not again when it is saved
        figure.set_layout_engine(None)
    return figure, 0 if isinstance(made, str) else 72 * figure.get_figwidth()


def save_figure(kind: str, subject: FigureData, png: Path, pdf: Path) -> float:
    """Draw a figure, save it to `png` and `pdf`, and return its width as `drawn` does."""
    figure, width = drawn(kind, subject)
    with _styled():
        figure.savefig(png, format="png", dpi=DPI)
        pdf.write_bytes(as_pdf(as_svg(figure)))
    return width


# --------------------------------------------------------------------------------------------------
# Layout, legends and axes
# --------------------------------------------------------------------------------------------------


def panels(
    subject: FigureData,
    title: str,
    note: str = "",
    count: int = 1,
    height: float = 2.7,
    width: float = 0,
    **share: Any,
) -> tuple[Figure, list[Axes]]:
    """Return a figure and its row of `count` axes, under the data set's name, a title and a note.

    `height` and `width` are in inches. `share` goes to `Figure.subplots`, as in `sharey=True`.
    """
    width = width or (NARROW if count == 1 else WIDE)
    heading = textwrap.wrap(f"{short(subject.outcome.dataset)}: {title}", int(width * 10.5))
    lines = textwrap.wrap(note, int(width * 16.5))
    top = 0.08 + 0.18 * len(heading) + 0.135 * len(lines)
    figure = NotebookFigure((width, height + top), dpi=DPI, layout="constrained")
    figure.get_layout_engine().set(rect=(0, 0, 1, height / (height + top)))  # type: ignore
    left, inch = 0.06 / width, 1 / (height + top)
    figure.text(left, 1 - 0.06 * inch, "\n".join(heading), va="top", size=11)
    below = 1 - (0.08 + 0.18 * len(heading)) * inch
    figure.text(left, below, "\n".join(lines), va="top", size=7.5, color="#444444")
    return figure, list(figure.subplots(1, count, squeeze=False, **share)[0])


def legend(figure: Figure, entries: list[tuple[Any, str]]) -> None:
    """Add a legend of (handle, label) `entries` below the axes, enlarging the figure for it."""
    width, height = figure.get_size_inches()
    widths = [0.48 + 0.06 * len(label) for _, label in entries]  # inches, roughly
    columns = len(entries) if sum(widths) < width else max(1, int(width / max(widths)))
    room = 0.1 + 0.165 * math.ceil(len(entries) / columns)
    handles, labels = zip(*entries, strict=True)
    figure.legend(handles, labels, loc="lower center", ncols=columns, borderaxespad=0.1)
    figure.set_size_inches(width, height + room)
    engine: Any = figure.get_layout_engine()
    engine.set(
        rect=(0, room / (height + room), 1, engine.get()["rect"][3] * height / (height + room))
    )
    for text in figure.texts:
        text.set_y(1 - (1 - text.get_position()[1]) * height / (height + room))


def short(name: str, most: int = 32) -> str:
    """Return `name` in at most `most` characters, with an ellipsis in the middle if it is cut."""
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def percent(axis: Axis) -> None:
    """Label an axis of proportions in per cent."""
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.6g}%"))


def score_axis(axes: Axes, which: str, measure: Measure, prefix: str = "Test") -> None:
    """Label the axis `which` ("x" or "y") for a measure, and extend it to the best score possible.

    Call this after the data are drawn.
    """
    (low, high), (least, most) = getattr(axes, f"get_{which}lim")(), measure.range
    limits = (max(low, least), most) if measure.higher else (least, min(high, most))
    axes.set(**{f"{which}label": f"{prefix} {measure.title}", f"{which}lim": limits})
    if measure.percent:
        percent(getattr(axes, f"{which}axis"))


def log_axis(axes: Axes, which: str) -> None:
    """Make the axis `which` ("x" or "y") logarithmic, with labels that need no mathtext.

    Call this after the data are drawn.
    """
    getattr(axes, f"set_{which}scale")("log")
    low, high = getattr(axes, f"get_{which}lim")()
    axis = getattr(axes, f"{which}axis")
    subs = (1,) if high > 40 * low else (1, 2, 5)
    axis.set_major_locator(LogLocator(subs=subs, numticks=7) if high > 8 * low else MaxNLocator(3))
    axis.set_major_formatter(FuncFormatter(lambda value, _: power(value, high / low > 1e4)))
    axis.set_minor_formatter(NullFormatter())


def power(value: float, always: bool = False) -> str:
    """Format a tick, as in 2×10⁻⁵ if it is very small or large, or if `always` is true."""
    if 1e-3 <= value <= 1e4 and not always:
        return f"{value:,g}"
    digits, exponent = f"{value:.2e}".split("e")
    digit = f"{float(digits):g}"
    return f"{'' if digit == '1' else digit + '×'}10{str(int(exponent)).translate(SUPERSCRIPTS)}"


# --------------------------------------------------------------------------------------------------
# Conversion to PDF
# --------------------------------------------------------------------------------------------------


def as_svg(figure: Figure) -> str:
    """Return the figure as SVG.

    Text that DejaVu Sans cannot set becomes outlines, because Typst mixes an SVG's fonts badly.
    """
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
    """Return the characters that DejaVu Sans can set."""
    return {"\n", *map(chr, get_font(FONTS / "DejaVuSans.ttf").get_charmap())}
