"""The stamps and file lists of the report and the submission."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from linlab.config.changes import as_yaml, changes
from linlab.config.definitions import modules
from linlab.config.layers import DEFAULTS, read_yaml
from linlab.data.text import read_text
from linlab.errors import LinlabError
from linlab.report.typeset.attachments import attachments
from linlab.store import paths
from linlab.workflow.home import HOME, PACKAGE
from linlab.workflow.plan import Plan, refusing

TEMPLATES = PACKAGE / "report" / "typeset"
PROJECT = (
    *("README.md", "LICENSE", "CHANGELOG.md", "Makefile", "pyproject.toml", "requirements.txt"),
    *(".gitignore", "Snakefile", "scripts", "profiles", "docs", "tests", "benchmarks"),
    *("pp3data/README.md", "pp3data/samples", "intermediate/README.md", "figures/README.md"),
)
FIRST_LEARNERS = ("steps.py", "models.py", "gaussian/", "logistic/", "racers.py")
PARTS = ("experiment", "data", "plot", "report", "config", "store", "workflow", "commands")
# The order of the printed code, after the user's own. A file goes with its longest prefix here.
READING_ORDER = (
    *("Snakefile", "lib/linlab/defaults.yaml", "scripts/"),
    *(f"lib/linlab/learners/{name}" for name in FIRST_LEARNERS),
    *("lib/linlab/learners/", "lib/linlab/"),
    *(f"lib/linlab/{part}/" for part in PARTS),
)


class Documents:
    def __init__(self, plan: Plan) -> None:
        self.plan, self.config = plan, plan.config
        name = re.sub(r"\W", "", unicodedata.normalize("NFC", self.config["author"]))[:60]
        everything = f"{name}-pp3-everything.pdf" if name else "everything.pdf"
        self.handed_in = ["figures/pp3.zip", f"figures/{everything}"]

    def artifacts(self, _: Any) -> list[str]:
        """What the report reads in intermediate/."""
        found = (
            pattern.format(study=study, dataset=dataset)
            for study in self.config["studies"]
            for dataset in self.plan.datasets(study)
            for pattern in (paths.OUTCOME, paths.DRAWN)
        )
        return list(dict.fromkeys(found))

    @refusing
    def report(self, _: Any) -> str:
        config, inventory = self.config, self.plan.inventory
        studies = {name: self._study(name) for name in config["studies"]}
        learners = {k: config["learners"][k] for s in studies.values() for k in s["learners"]}
        data = dict.fromkeys(file for name in inventory.names for file in inventory.source(name)[1])
        changed = self._changed()
        settings = {
            "studies": studies,
            "learners": learners,
            **{key: config[key] for key in ("seed", "author", "discussion")},
            "changed": as_yaml(
                {k: changed[k] for k in changed if k not in ("author", "discussion")}
            ),
            "samples": inventory.samples,
            "check": paths.CHECK if inventory.check else "",
            "digests": [(file.name, self.plan.stamps.memo.digest(file)) for file in data],
        }
        templates = [path for path in sorted(TEMPLATES.glob("*.typ")) if path.stem != "everything"]
        used = [module for learner in learners.values() for module in modules(learner)]
        files = [*templates, *self._discussion().values()]
        return self.plan.stamp("report", "", settings, modules=used, files=files)

    @refusing
    def submission(self, _: Any) -> str:
        own = self._learner_files()
        files = {**dict(_shipped()), **own, **self._discussion()}
        code = [name for name in files if name.startswith(READING_ORDER) and name not in own]
        settings = {
            "author": self.config["author"],
            "changed": as_yaml(self._changed()),
            "files": {name: str(path) for name, path in files.items()},
            "printed": [*own, *sorted(filter(_is_source, code), key=_place)],
        }
        return self.plan.stamp("submission", "", settings, files=files.values())

    def _study(self, name: str) -> dict[str, Any]:
        study, datasets = self.plan.studies[name], self.plan.datasets(name)
        pdfs = [pattern for pattern in self.plan.figures(name) if pattern.endswith(".pdf")]
        figures = {
            kind: {dataset: pdf.format(study=name, dataset=dataset) for dataset in datasets}
            for kind, pdf in zip(study["figures"], pdfs, strict=True)
        }
        return study | {"datasets": datasets, "figures": figures}

    def _changed(self) -> dict[str, Any]:
        """The settings that differ from the defaults, as they apply inside the zip file."""
        changed = changes(read_yaml(DEFAULTS), self.plan.settings)
        changed.pop("data", None)
        if "discussion" in changed:
            changed["discussion"] = next(iter(self._discussion()), "")
        return changed

    def _discussion(self) -> dict[str, Path]:
        """The file and its attachments, by their names in the zip, except our own figures."""
        if not self.config["discussion"]:
            return {}
        path = Path(self.config["discussion"])
        attached = attachments(path, read_text(path)).items()
        made = Path("figures").resolve()
        kept = {k: f for k, f in attached if not f.resolve().is_relative_to(made)}
        if missing := [file for file in kept.values() if not file.is_file()]:
            raise LinlabError(f"{path}: there is no file {missing[0]}")
        return {f"discussion{path.suffix}": path, **kept}

    def _learner_files(self) -> dict[str, Path]:
        """Modules in the working folder that a configured learner needs."""
        used = [module for entry in self.config["learners"].values() for module in modules(entry)]
        reached = self.plan.stamps.code.fingerprints(m for m in used if not m.startswith("linlab."))
        stems = (module.replace(".", "/") for module in reached)
        names = (name for stem in stems for name in (f"{stem}.py", f"{stem}/__init__.py"))
        return {name: Path(name) for name in names if Path(name).is_file()}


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
