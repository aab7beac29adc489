"""The files that the documents draw on: templates, the discussion, and what is handed in."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from linlab.data.files.opening import read_text
from linlab.errors import LinlabError
from linlab.workflow import sources
from linlab.workflow.home import HOME, PACKAGE

TEMPLATES = PACKAGE / "report" / "typeset"
PROJECT = (
    *("README.md", "LICENSE", "CHANGELOG.md", "Makefile", "pyproject.toml", "requirements.txt"),
    *(".gitignore", "Snakefile", "scripts", "profiles", "docs", "tests", "benchmarks"),
    *("pp3data/README.md", "pp3data/samples", "intermediate/README.md", "figures/README.md"),
)
FIRST_LEARNERS = ("base.py", "gaussian.py", "logistic/", "racers.py")
PARTS = (
    "experiment",
    "recommend",
    "data",
    "plot",
    "report",
    "config",
    "store",
    "workflow",
    "commands",
)
# The order of the printed code, after the user's own. A file goes with its longest prefix here.
READING_ORDER = (
    *("Snakefile", "lib/linlab/defaults.yaml", "scripts/"),
    *(f"lib/linlab/learners/{name}" for name in FIRST_LEARNERS),
    *("lib/linlab/learners/", "lib/linlab/"),
    *(f"lib/linlab/{part}/" for part in PARTS),
)


class Discussion:
    """The author's own text, at `path` if there is one, and the files that it refers to.

    `figures` lists those that lie in figures/. `files` holds the text and the others, by their
    names in the zip file.
    """

    def __init__(self, path: str) -> None:
        self.files: dict[str, Path] = {}
        self.figures: list[Path] = []
        if not path:
            return
        from linlab.report.typeset.markdown import attachments  # which is slow to import

        text, ours = Path(path), Path("figures").resolve()
        self.files[f"discussion{text.suffix}"] = text
        for name, file in attachments(text, read_text(text)).items():
            if file.resolve().is_relative_to(ours):
                self.figures.append("figures" / file.resolve().relative_to(ours))
            elif file.is_file():
                self.files[name] = file
            else:
                raise LinlabError(f"{text}: there is no file {file}")


def note_templates() -> None:
    """Count a report's Typst templates as code of the running task, though none is imported."""
    for path in TEMPLATES.glob("*.typ"):
        if path.stem != "everything":
            sources.note(path)


def submitted(discussion: Discussion) -> dict[str, Path]:
    """Return linlab's own files and the discussion's, by their names in the zip file."""
    return dict(_shipped()) | discussion.files


def printed(names: Iterable[str]) -> list[str]:
    """Return the source files among these names in the zip file, in the order of reading."""
    code = (name for name in names if name.startswith(READING_ORDER) and _is_source(name))
    return sorted(code, key=_place)


def _shipped() -> Iterator[tuple[str, Path]]:
    """Yield linlab's files with their names in a checkout. An installed copy has no tests."""
    for name, root in [*((name, HOME / name) for name in PROJECT), ("lib/linlab", PACKAGE)]:
        for path in [root] if root.is_file() else sorted(root.rglob("*")):
            inner = path.relative_to(root)
            litter = any(part.startswith((".", "__pycache__")) for part in inner.parts)
            if path.is_file() and not litter and inner.parts[:1] != ("project",):
                yield (name / inner).as_posix(), path


def _is_source(name: str) -> bool:
    return name == "Snakefile" or name.endswith((".py", ".yaml", ".typ", ".sh"))


def _place(name: str) -> int:
    return READING_ORDER.index(max(filter(name.startswith, READING_ORDER), key=len))
