"""The files that the documents draw on: templates, the discussion, and what is handed in."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from linlab.config.definitions import modules
from linlab.config.kinds import KINDS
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
LIBRARY = "lib/linlab/"
# The parts of the printed code, each in the order of reading. A file goes with its longest prefix.
READING_ORDER = {
    "the learners": (
        *("learners/base.py", "learners/gaussian.py", "learners/logistic/__init__.py"),
        *("learners/logistic/objective.py", "learners/logistic/newton.py", "learners/racers.py"),
        *("learners/logistic/", "learners/"),
    ),
    "the experiments": (
        *("defaults.yaml", "experiment/splitting.py", "experiment/training.py"),
        *("experiment/measures.py", "experiment/evaluation.py", "experiment/"),
        *("data/gaussians.py", "recommend/"),
    ),
    "the figures": ("plot/scores.py", "plot/"),
    "the workflow": ("Snakefile", "scripts/split.py", "scripts/train.py", "scripts/"),
    "the rest of the library": ("", "data/", "report/", "config/", "store/", "workflow/"),
}
# What computes any study's results, apart from its learners and its figures.
CORE = (
    *("defaults.yaml", "experiment/splitting.py", "experiment/training.py"),
    *("experiment/measures.py", "experiment/evaluation.py", "experiment/check.py"),
    *("Snakefile", "scripts/split.py", "scripts/train.py", "scripts/evaluate.py"),
)
# Learners import these, but they hold no part of a learning algorithm.
PLUMBING = ("learners/__init__.py", "learners/traits.py", "learners/wrappers.py")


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


def computing(report: Mapping[str, Any]) -> set[str]:
    """Return the files that compute a report's results, given its settings.

    They are those of the experiments, and of the learners and figures that its studies use.
    """
    studies = report["studies"].values()
    files = set(CORE)
    for definition in report["learners"].values():
        for module in modules(definition):
            _add_learner(module, files)
    kinds = {kind for study in studies for drawn in study["figures"].values() for kind in drawn}
    files |= {_file_of(KINDS[kind].draw.partition(":")[0]) for kind in kinds}
    if any(study["generated"] for study in studies):
        files.add("data/gaussians.py")
    if any(study["recommend"] for study in studies):
        files |= {f"recommend/{path.name}" for path in (PACKAGE / "recommend").glob("*.py")}
    return {name if _is_workflow(name) else LIBRARY + name for name in files}


def _add_learner(module: str, files: set[str]) -> None:
    """Add the file of a module in linlab.learners, and those that it imports from there."""
    name = _file_of(module)
    if not name.startswith("learners/") or name in files or name in PLUMBING:
        return
    files.add(name)
    for node in ast.walk(ast.parse((PACKAGE / name).read_bytes())):
        if isinstance(node, ast.ImportFrom) and node.module:
            for imported in (node.module, *(f"{node.module}.{one.name}" for one in node.names)):
                _add_learner(imported, files)


def _file_of(module: str) -> str:
    """Return a module's file within linlab's package, or "" if it is not one of linlab's."""
    top, *parts = module.split(".")
    names = ("/".join(parts) + ending for ending in (".py", "/__init__.py") if top == "linlab")
    return next((name for name in names if (PACKAGE / name).is_file()), "")


def in_reading_order(names: Iterable[str]) -> dict[str, list[str]]:
    """Return linlab's source files among these names in the zip file, by part and in order."""
    places = [(part, prefix) for part, prefixes in READING_ORDER.items() for prefix in prefixes]

    def place(name: str) -> tuple[str, str]:
        inner = name.removeprefix(LIBRARY)
        return max((p for p in places if inner.startswith(p[1])), key=lambda p: len(p[1]))

    code = (name for name in names if name.startswith(LIBRARY) or _is_workflow(name))
    parts: dict[str, list[str]] = {}
    for name in sorted(filter(_is_source, code), key=lambda k: (places.index(place(k)), k)):
        parts.setdefault(place(name)[0], []).append(name)
    return parts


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


def _is_workflow(name: str) -> bool:
    return name.startswith(READING_ORDER["the workflow"])
