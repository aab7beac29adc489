"""The examples of docs/python.md run, and print what the page says."""

import doctest
import re
from pathlib import Path

import linlab

PROJECT = Path(__file__).parents[1]
PAGE = PROJECT / "docs" / "python.md"


def code():
    """The page with a blank line for each fence, which ends an example's output."""
    return re.sub(r"(?m)^```.*", "", PAGE.read_text(encoding="utf-8"))


def test_the_examples_print_what_the_page_says(tmp_path, monkeypatch):
    (tmp_path / "pp3data").symlink_to(PROJECT / "pp3data")
    monkeypatch.chdir(tmp_path)
    examples = doctest.DocTestParser().get_doctest(
        code(), {"__name__": __name__}, PAGE.name, str(PAGE), 0
    )
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(
        examples
    )
    assert not failed and attempted == code().count(">>> ") > 0


def test_every_public_name_is_in_an_example():
    examples = "".join(example.source for example in doctest.DocTestParser().get_examples(code()))
    assert set(linlab.__all__) <= set(re.findall(r"linlab\.(\w+)", examples))
