"""The tasks of the report and the submission."""

import os
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from linlab.config.changes import as_yaml, changes
from linlab.config.definitions import is_foreign
from linlab.config.layers import DEFAULTS, read_yaml
from linlab.data.text import read_text
from linlab.errors import LinlabError
from linlab.report.typeset.attachments import attachments
from linlab.store import paths
from linlab.workflow.home import HOME, PACKAGE
from linlab.workflow.survey import Survey
from linlab.workflow.task import Task

TEMPLATES = PACKAGE / "report" / "typeset"
PROJECT = (
    *("README.md", "LICENSE", "CHANGELOG.md", "Makefile", "pyproject.toml", "requirements.txt"),
    *(".gitignore", "Snakefile", "scripts", "profiles", "docs", "tests", "benchmarks"),
    *("pp3data/README.md", "pp3data/samples", "intermediate/README.md", "figures/README.md"),
)
FIRST_LEARNERS = ("steps.py", "models.py", "gaussian/", "logistic/", "racers.py")
PARTS = (
    "experiment",
    "answer",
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


class Documents:
    def __init__(self, survey: Survey) -> None:
        self.survey, self.config = survey, survey.config

    def report(self) -> Task:
        config, inventory = self.config, self.survey.inventory
        studies = {name: self._study(name) for name in config["studies"]}
        data = dict.fromkeys(f for name in self.survey.facts for f in inventory.source(name)[1])
        changed = {k: v for k, v in self._changed().items() if k not in ("author", "discussion")}
        settings = {
            **self._describing(studies),
            **{key: config[key] for key in ("seed", "author", "discussion")},
            "changed": as_yaml(changed),
            "samples": inventory.samples,
            "digests": [(file.name, self.survey.memo.digest(file)) for file in data],
            "unread": self.survey.failures,
        }
        parts = [*([paths.CHECK] if inventory.check else []), *self._results(studies)]
        attached = self._attached().values()
        made = [os.path.relpath(file) for file in attached if _is_ours(file)]
        files = [*_templates(), *map(str, self._discussion().values())]
        return Task(
            "report",
            "the report",
            settings,
            [paths.REPORT],
            parts={path: path for path in (*parts, *made)},
            files=files,
            keeps=True,
        )

    def answer(self, study: str) -> Task:
        """The tables and the pages of a study that recommends."""
        studies = {study: self._study(study)}
        return Task(
            f"answer/{study}",
            f"the pages of {study}",
            self._describing(studies) | {"author": self.config["author"]},
            [
                path.format(study=study)
                for path in (paths.ADVICE, paths.ANSWERS, *paths.ANSWER_TABLES)
            ],
            parts={path: path for path in self._results(studies)},
            files=_templates(),
        )

    def _describing(self, studies: dict[str, Any]) -> dict[str, Any]:
        names = (name for study in studies.values() for name in study["learners"])
        return {"studies": studies, "learners": {k: self.config["learners"][k] for k in names}}

    def _results(self, studies: dict[str, Any]) -> Iterator[str]:
        for name, study in studies.items():
            patterns = [
                paths.OUTCOME,
                paths.DRAWN,
                *([paths.RECOMMENDATION] if study["recommend"] else []),
            ]
            for dataset, figures in study["figures"].items():
                yield from (pattern.format(study=name, dataset=dataset) for pattern in patterns)
                yield from figures.values()

    def submission(self) -> Task:
        files = {**dict(_shipped()), **self._discussion()}
        code = [name for name in files if name.startswith(READING_ORDER) and _is_source(name)]
        settings = {
            "author": self.config["author"],
            "changed": as_yaml(self._changed()),
            "files": {name: str(path) for name, path in files.items()},
            "printed": sorted(code, key=_place),
            "own": self.survey.learner_files(),
            "own tasks": [
                f"train/{name}/{dataset}/{learner}"
                for name, study in self.survey.studies.items()
                for learner in study["learners"]
                if is_foreign(self.config["learners"][learner])
                for dataset in self.survey.facts
            ],
        }
        name = re.sub(r"\W", "", unicodedata.normalize("NFC", self.config["author"]))[:60]
        printout = f"figures/{name}-pp3-everything.pdf" if name else "figures/everything.pdf"
        outputs, needs = ["figures/pp3.zip", printout], {"report": paths.REPORT}
        read = list(map(str, files.values()))
        return Task(
            "submission", "the submission", settings, outputs, needs, files=read, keeps=True
        )

    def _study(self, name: str) -> dict[str, Any]:
        """Its settings, with each data set's file for each kind of figure."""
        study = self.survey.studies[name]
        stems = {d: paths.figures(name, d, study) for d in self.survey.datasets(name)}
        return study | {"figures": {d: {k: f"{s}.pdf" for k, s in stems[d].items()} for d in stems}}

    def _changed(self) -> dict[str, Any]:
        """The settings that differ from the defaults, as they apply inside the zip file."""
        changed = changes(read_yaml(DEFAULTS), self.survey.settings)
        changed.pop("data", None)
        if "discussion" in changed:
            changed["discussion"] = next(iter(self._discussion()), "")
        return changed

    def _attached(self) -> dict[str, Path]:
        path = Path(self.config["discussion"])
        return attachments(path, read_text(path)) if self.config["discussion"] else {}

    def _discussion(self) -> dict[str, Path]:
        """The file and its attachments, by their names in the zip, except our own figures."""
        if not self.config["discussion"]:
            return {}
        path = Path(self.config["discussion"])
        kept = {name: file for name, file in self._attached().items() if not _is_ours(file)}
        if missing := [file for file in kept.values() if not file.is_file()]:
            raise LinlabError(f"{path}: there is no file {missing[0]}")
        return {f"discussion{path.suffix}": path, **kept}


def _templates() -> list[str]:
    return [str(path) for path in sorted(TEMPLATES.glob("*.typ")) if path.stem != "everything"]


def _is_ours(file: Path) -> bool:
    return file.resolve().is_relative_to(Path("figures").resolve())


def _shipped() -> Iterator[tuple[str, Path]]:
    """linlab's own files, by their names in a checkout. An installed copy has no tests."""
    for name, root in [*((name, HOME / name) for name in PROJECT), ("lib/linlab", PACKAGE)]:
        for path in [root] if root.is_file() else sorted(root.rglob("*")):
            inner = path.relative_to(root)
            litter = any(part.startswith((".", "__pycache__")) for part in inner.parts)
            if path.is_file() and not litter and inner.parts[:1] != ("project",):
                yield (name / inner).as_posix(), path


def _is_source(name: str) -> bool:
    return name == "Snakefile" or name.endswith((".py", ".yaml", ".typ"))


def _place(name: str) -> int:
    return READING_ORDER.index(max(filter(name.startswith, READING_ORDER), key=len))
