"""The look that all figures share, and saving them."""

import importlib
import math
import textwrap
import warnings
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullFormatter

from linlab.plot.results import Results

NARROW, WIDE = 4.2, 7.4  # inches: two to a line of the report, or one
GREY = "#666666"
MARKERS = "osD^vPX<>h"
FALLBACKS = ("Noto Sans CJK JP", "Noto Sans CJK SC", "Droid Sans Fallback", "Arial Unicode MS")
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
STYLE: dict[Any, Any] = {
    "font.family": ["DejaVu Sans", *filter(set(get_font_names()).__contains__, FALLBACKS)],
    "font.size": 9,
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
    "text.parse_math": False,  # a $ in a user's name is a dollar sign
    "pdf.fonttype": 42,
}


def save_figure(kind: str, results: Results, png: Path, pdf: Path) -> None:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # once for each letter of a name
        figure = importlib.import_module(f"linlab.plot.{kind}").draw(results)
        figure.get_layout_engine().execute(figure)  # once, and not again for each file
        figure.set_layout_engine(None)
        figure.savefig(png, pil_kwargs={"compress_level": 3})
        figure.savefig(pdf, metadata={"CreationDate": None})


def panels(
    results: Results,
    title: str,
    note: str = "",
    count: int = 1,
    height: float = 2.7,
    width: float = 0,
    **share: Any,
) -> tuple[Figure, list[Axes]]:
    """A row of axes under the data set's name, a title and a note."""
    width = width or (NARROW if count == 1 else WIDE)
    heading = textwrap.wrap(f"{short(results.dataset)}: {title}", int(width * 10.5))
    lines = textwrap.wrap(note, int(width * 16.5))
    top = 0.08 + 0.18 * len(heading) + 0.135 * len(lines)
    figure = Figure((width, height + top), dpi=200, layout="constrained")
    figure.get_layout_engine().set(rect=(0, 0, 1, height / (height + top)))  # type: ignore
    left, inch = 0.06 / width, 1 / (height + top)
    figure.text(left, 1 - 0.06 * inch, "\n".join(heading), va="top", size=11)
    below = 1 - (0.08 + 0.18 * len(heading)) * inch
    figure.text(left, below, "\n".join(lines), va="top", size=7.5, color="#444444")
    return figure, list(figure.subplots(1, count, squeeze=False, **share)[0])


def nothing(results: Results, title: str, why: str) -> Figure:
    """In place of a figure that no learner has the material for. The report skips one so low."""
    figure, (axes,) = panels(results, title, why, height=0.4)
    axes.set_axis_off()
    return figure


def legend(figure: Figure, entries: list[tuple[Any, str]]) -> None:
    """Below the axes, where it covers nothing; the figure grows to make room."""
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


def look(results: Results, learner: str) -> dict[str, Any]:
    """A learner's colour, and a marker so that colour is never the only cue."""
    place = list(results.colours).index(learner)
    return {"color": results.colours[learner], "marker": MARKERS[place % len(MARKERS)]}


def short(name: str, most: int = 32) -> str:
    name = " ".join(name.split())
    return name if len(name) <= most else f"{name[: most // 2]}…{name[1 - most // 2 :]}"


def percent(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.6g}%"))


def decades(axes: Axes, which: str) -> None:
    """Make an axis logarithmic, once its data are drawn. Its labels need no mathtext."""
    getattr(axes, f"set_{which}scale")("log")
    low, high = getattr(axes, f"get_{which}lim")()
    axis = getattr(axes, f"{which}axis")
    subs = (1,) if high > 40 * low else (1, 2, 5)
    axis.set_major_locator(LogLocator(subs=subs, numticks=7) if high > 8 * low else MaxNLocator(3))
    axis.set_major_formatter(FuncFormatter(lambda value, _: power(value, high / low > 1e4)))
    axis.set_minor_formatter(NullFormatter())


def power(value: float, always: bool = False) -> str:
    if 1e-3 <= value <= 1e4 and not always:
        return f"{value:,g}"
    digits, exponent = f"{value:.2e}".split("e")
    digit = f"{float(digits):g}"
    return f"{'' if digit == '1' else digit + '×'}10{str(int(exponent)).translate(SUPERSCRIPTS)}"
