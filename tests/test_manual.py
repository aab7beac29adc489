"""The manual's examples run, and print what their pages say."""

import doctest
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import linlab

PROJECT = Path(__file__).parents[1]
PAGE = PROJECT / "docs" / "python.md"
MAIN = "from linlab.commands.cli import main; main()"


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


@pytest.mark.parametrize("name", [*linlab.__all__, "sklearn.Estimator"])
def test_each_public_name_has_an_example_that_runs(name, monkeypatch):
    monkeypatch.chdir(PROJECT)
    thing = pkgutil.resolve_name(f"linlab.{name}")
    assert ">>> " in thing.__doc__
    assert doctest.testmod(sys.modules[thing.__module__], optionflags=doctest.ELLIPSIS).failed == 0


def test_every_import_path_in_the_manual_exists():
    text = "".join(page.read_text(encoding="utf-8") for page in PROJECT.glob("docs/*.md"))
    named = re.findall(r"\| `(?!module:)([\w.]+:\w+)` \|", text)  # `module:` is a placeholder
    learners = [f"linlab.learners.{name}" for name in named]
    paths = re.findall(r"linlab(?:\.\w+){2,}(?::\w+)?", text)
    assert len(learners) > 10 and all(map(pkgutil.resolve_name, learners + paths))
    for file in re.findall(r"`(\w+(?:/\w+)+\.py)`", text):
        assert (PROJECT / file).exists() or (PROJECT / "lib/linlab" / file).exists(), file


def test_every_public_name_is_in_an_example():
    examples = "".join(example.source for example in doctest.DocTestParser().get_examples(code()))
    assert set(linlab.__all__) <= set(re.findall(r"linlab\.(\w+)", examples))


@pytest.mark.parametrize("page", ["README.md", "docs/walk.md"])
@pytest.mark.slow
def test_the_commands_print_what_the_page_says(page, tmp_path, monkeypatch):
    (tmp_path / "pp3data").symlink_to(PROJECT / "pp3data")
    shutil.copy(PROJECT / "docs" / "penguins.xlsx", tmp_path)
    monkeypatch.chdir(tmp_path)
    text = (PROJECT / page).read_text(encoding="utf-8")
    blocks = re.findall(r"(?ms)^```(console|csv|python)\n(.*?)^```", text)
    assert {"console", "python"} <= {kind for kind, _ in blocks}
    for kind, block in blocks:
        if kind == "csv":
            Path("new.csv").write_text(block)
        elif kind == "python":
            exec(block, {})
        else:
            command, _, shown = block.partition("\n")
            words = [sys.executable, "-c", MAIN, *shlex.split(command)[2:]]
            said = subprocess.run(
                words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
            )
            assert rounded(said.stdout) == rounded(shown)


def rounded(text):
    """A long number's last digits depend on the processor."""
    return re.sub(r"\d\.\d{5,}(e-\d+)?", lambda number: f"{float(number[0]):.3f}", text)
