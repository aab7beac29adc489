"""The discussion, from Markdown to the printed page."""

from pathlib import Path

import pytest
from matplotlib.image import imsave

from linlab.errors import LinlabError
from linlab.report.typeset.markdown import attachments, to_typst
from linlab.report.typeset.typesetter import Typesetter

MARKDOWN = """# Title

Costs $5, #1 is *so* **good**: `a_b`, snake_case_name, [text](docs/x.md), \\*kept\\* @me <b>.

3. third
   and more
   - inner
4. fourth

| left | right |
|---|--:|
| x \\| y | 2 |

```sh
# make *all*
```
"""


def included(printed, path, text):
    path.write_text(text, encoding="utf-16")
    typesetter = Typesetter()
    return printed([typesetter.include(path, "discussion")], typesetter)


def test_markdown(printed, tmp_path):
    text = included(printed, tmp_path / "mine.md", MARKDOWN)
    assert "Costs $5, #1 is so good: a_b, snake_case_name, text, *kept* @me <b>." in text
    assert "3. third and more • inner 4. fourth left right x | y 2 # make *all*" in text


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("mine.typ", "Fine.\n\nIt costs $5.\n", r"mine\.typ, line 3: unclosed delimiter$"),
        ("mine.md", "![plot](gone.png)", r"mine\.md: file not found \(gone\.png\)$"),
    ],
)
def test_a_mistake_in_the_discussion_is_one_line(printed, tmp_path, name, text, message):
    with pytest.raises(LinlabError, match=message):
        included(printed, tmp_path / name, text)


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("Title\n=====\n\nPart\n----", "# Title\n## Part"),
        ("See [it][1].\n\n[1]: https://example.org", "See [it](https://example.org)."),
        ("***both***", "_**both**_"),
        ("* a\n    * b\n        * c\n* d", "- a\n  - b\n    - c\n- d"),
    ],
)
def test_two_ways_to_write_one_thing(text, same):
    assert to_typst(text) == to_typst(same)


def test_structure_reaches_the_page_and_comments_do_not(printed, tmp_path):
    source = (
        "Head\n====\n\n***Both*** a<!-- hidden -->b ~~gone~~ [site][1] &amp; <https://a.org>\n\n"
        "<!--\nhidden\n\nstill hidden\n-->\n\n1. one\n   - two\n     - three\n\n> said\n\n"
        '[1]: https://example.org "]#panic()"\n\n``` "]#panic()\nx\n```\n'
    )
    text = included(printed, tmp_path / "mine.md", source)
    assert "Head Both ab gone site & https://a.org 1. one • two ‣ three said x" in text
    assert '#emph[#strong[#"Both";];];' in to_typst(source)


def test_images_are_those_that_the_parser_sees(printed, tmp_path):
    source = (
        "![a](<my plot.png>) ![b][1] ![on the web](https://example.org/w.png) `![c](quoted.png)`\n"
        "\n<!-- ![d](hidden.png) -->\n\n[1]: ./my%20plot.png\n"
    )
    assert attachments(Path("mine.md"), source) == {"my plot.png": Path("my plot.png")}
    imsave(tmp_path / "my plot.png", [[0, 1]])
    assert "on the web" in included(printed, tmp_path / "mine.md", source)
