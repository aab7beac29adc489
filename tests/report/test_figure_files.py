"""The files that a figure becomes, against matplotlib's own drawing of it."""

import io

import matplotlib
import numpy as np
import pytest
import typst
from matplotlib.figure import Figure
from PIL import Image
from pypdf import PdfReader

from linlab.plot.style import DPI, FigureData, as_pdf, as_svg, save_figure
from problems import blobs
from studies import dataset, study

pytestmark = pytest.mark.filterwarnings("ignore:Glyph .* missing")


def titled(title):
    figure = Figure((3, 2), dpi=DPI, layout="constrained")
    axes = figure.subplots()
    axes.set_title(title, parse_math=False, loc="left")
    axes.imshow(np.arange(8).reshape(2, 4) % 3, interpolation="none")
    axes.plot([0, 3], [1, 0], "o--", color="red")
    return figure


def coarse(png):
    return np.array(Image.open(io.BytesIO(png)).convert("RGB").reduce(20), float)


@pytest.mark.parametrize("title", ["first: σ ≥ 10⁻⁶", "ไทย first", "年齢 first", "a\a <b> &amp;"])
def test_a_pdf_shows_what_matplotlib_draws(title):
    titled(title).savefig(theirs := io.BytesIO(), format="png")
    page = b"""#set page(width: auto, height: auto, margin: 0pt)
    #image(bytes(sys.inputs.pdf.split().map(int)), format: "pdf")"""
    pdf = " ".join(map(str, as_pdf(as_svg(titled(title)))))
    ours = typst.compile(page, format="png", ppi=DPI, sys_inputs={"pdf": pdf})
    assert np.abs(coarse(ours) - coarse(theirs.getvalue())).max() < 40


@pytest.mark.parametrize("transparent", [False, True])
def test_a_png_has_its_resolution_and_the_users_background(transparent, tmp_path):
    subject = FigureData(study(dataset(*blobs()), ["lda"]), {"lda": "#000000"})
    with matplotlib.rc_context({"savefig.transparent": transparent, "savefig.dpi": 50}):
        width = save_figure("folds", subject, tmp_path / "a.png", tmp_path / "a.pdf")
    with Image.open(tmp_path / "a.png") as png:
        assert png.info["dpi"] == pytest.approx((DPI, DPI), abs=0.01)
        assert png.width == pytest.approx(width / 72 * DPI, abs=1)
        assert png.getpixel((0, 0))[3] == (0 if transparent else 255)


def test_a_pdf_has_the_figures_size_and_its_text_and_no_date():
    title = '<b> &amp; $x$ #let "'
    pdf = as_pdf(as_svg(titled(title)))
    [page] = (reader := PdfReader(io.BytesIO(pdf))).pages
    assert (page.mediabox.width, page.mediabox.height) == (216, 144)
    assert title in page.extract_text()
    assert reader.metadata.creation_date is None
    assert pdf == as_pdf(as_svg(titled(title)))
