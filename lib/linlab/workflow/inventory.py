"""What a run covers: its checked configuration, its data sets, and how each is to be read."""

import re
from collections.abc import Mapping
from itertools import product
from pathlib import Path
from typing import Any

from linlab.config.kinds import KINDS
from linlab.config.schema import reading_of
from linlab.data.files.discovery import Files, PassedOver, find, find_check, name_of, unread
from linlab.errors import LinlabError, in_one_line, suggestion
from linlab.wording import listed
from linlab.workflow import sources
from linlab.workflow.home import HOME
from linlab.workflow.receipts import Memo

DEFAULT_FOLDER = Path("pp3data")
BRACES = str.maketrans("{}<>", "()()")  # Snakemake would take them for variables
REPETITIVE = re.compile(r"(.+)\1{19}")  # and this for a rule that feeds itself


class Inventory:
    """The data sets that a configuration names, found without reading them.

    `names` are those chosen, and `check` holds the files for the check of the weights, if any.
    """

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.config = config
        folder = Path(config["data"]).expanduser()
        found, self.check = find(folder), find_check(folder)
        self.remarks = [
            f"{folder}: {listed([str(f.relative_to(folder)) for f in files], 5)} not read, {why}"
            for why, files in unread(folder, found.values()).items()
        ]
        if not found and self.remarks:
            raise LinlabError(self.remarks[0])
        self.samples = not found and folder.resolve() == DEFAULT_FOLDER.resolve()
        if self.samples:
            found = find(folder / "samples") or find(HOME / "pp3data" / "samples")
        if not found:
            cause = (
                "holds no table, workbook or other data file"
                if folder.exists()
                else "does not exist"
            )
            raise LinlabError(f"data: {folder} {cause}")
        self.sources: dict[str, Files] = {n.translate(BRACES): s for n, s in found.items()}
        written = [Path("intermediate"), *(Path("figures", study) for study in config["study"])]
        for name, source in self.sources.items():
            for place, file in product(written, source.files):
                if file.resolve().is_relative_to(place.resolve()):
                    raise LinlabError(f"{file}: a run writes to {place}/; move the data elsewhere")
            if any(name in study["generated"] for study in config["study"].values()):
                raise LinlabError(f"{source.path}: a generated set has this name; rename it")
            if REPETITIVE.search(name):
                raise LinlabError(f"{source.path}: Snakemake refuses so repetitive a name")
        for name in config["reading"]:
            self._named(name, "reading")
        chosen = [self._named(name, "datasets") for name in config["datasets"]]
        self.names = list(dict.fromkeys(chosen or self.sources))

    def _named(self, name: str, key: str) -> str:
        for known in self.sources:
            if known.casefold() == name.translate(BRACES).casefold():
                return known
        where = "the samples" if self.samples else self.config["data"]
        raise LinlabError(
            f"{key}: no data set {name!r} in {where}; {suggestion(name, self.sources)}"
        )

    def source(self, name: str) -> tuple[dict[str, Any], tuple[Path, ...]]:
        """Return the load stage's settings for a data set, and the files that it will read."""
        if name not in self.sources:
            return {"generated": name, "seed": self.config["seed"]}, ()
        source = self.sources[name]
        settings = self._settings(source.path)
        if source.training:
            settings["training"] = self._settings(source.training)
        return settings, source.files

    def file(self, name: str) -> Path | None:
        """Return a data set's main file, or None if it is generated."""
        return self.sources[name].path if name in self.sources else None

    def _settings(self, path: Path) -> dict[str, Any]:
        return {"path": str(path), "reading": reading_of(self.config, name_of(path))}


class Survey:
    """The checked configuration, and the `facts` about each data set that can be read.

    A mistake in the configuration is raised. A file that cannot be read is one of `failures`.
    """

    def __init__(self, settings: Mapping[str, Any], memo: Memo) -> None:
        self.settings, self.memo = settings, memo
        self.config: dict[str, Any] = memo.recall("config", settings, self._validated)
        self.studies: dict[str, Any] = self.config["study"]
        if (discussion := self.config["discussion"]) and not Path(discussion).is_file():
            raise LinlabError(f"discussion: there is no file {discussion}")
        self.inventory = Inventory(self.config)
        self.failures: dict[str, str] = {}
        self.remarks = list(self.inventory.remarks)
        found = {name: self._facts(name) for name in self.inventory.names}
        self.facts = {name: facts for name, facts in found.items() if facts}
        self.remarks += [
            f"{study} is about two classes, and so skips {listed(skipped, 4)}"
            for study in self.config["studies"]
            if (skipped := self.skipped(study))
        ]
        if not self.facts:
            raise LinlabError("\nlinlab: ".join([*self.remarks, *self.failures.values()]))

    def _validated(self) -> dict[str, Any]:
        from linlab.config.validation import validate  # it imports every learner

        return validate(self.settings)

    def learner_files(self) -> list[str]:
        """Return the user's own modules that importing the configured learners reaches."""
        return sources.own_files(self.memo.answers["config"]["code"])

    def _facts(self, dataset: str) -> dict[str, Any] | None:
        """Read a new or changed file now, to know its size and to name its faults at once."""
        settings, files = self.inventory.source(dataset)

        def read() -> dict[str, Any]:
            from linlab.data.dataset import facts
            from linlab.data.loading import load_source

            try:
                return facts(load_source(settings))
            except PassedOver as remark:
                return {"remark": str(remark)}

        key = [settings, *map(self.memo.digest, files)]
        try:
            found = self.memo.recall(f"facts {dataset}", key, read, within="<linlab>/data/")
        except (LinlabError, OSError, MemoryError) as error:
            self.failures[dataset] = in_one_line(error)
            return None
        if "remark" in found:
            self.remarks.append(found["remark"])
            return None
        return found

    def datasets(self, study: str) -> list[str]:
        """Return the names of a study's data sets: those that suit it, and those it generates."""
        read = [name for name in self.facts if name not in self.skipped(study)]
        return [*read, *self.studies[study]["generated"]]

    def skipped(self, study: str) -> list[str]:
        """Return the data sets of more than two classes, if the study follows a two-class fit."""
        binary = any(KINDS[kind].traced for kind in self.studies[study]["figures"])
        return [name for name, facts in self.facts.items() if binary and facts["classes"] > 2]

    def fits(self, study: str) -> int:
        """Return how many fits each of a study's learners makes on each data set."""
        split = self.studies[study]["split"]
        runs = split["options"].get("repeats", split["options"].get("folds", 1))
        return runs * len(split["fractions"])

    def shape(self, dataset: str) -> tuple[int, int]:
        """Return a data set's numbers of rows and columns. A generated set counts as small."""
        facts = self.facts.get(dataset, {"n": 1000, "d": 10})
        return facts["n"], facts["d"]
