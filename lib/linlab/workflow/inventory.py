"""Which data sets a run covers, and how each is to be read."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from linlab.config.schema import reading_of
from linlab.data.discover import Files, find, find_check, name_of
from linlab.data.text import listed
from linlab.data.unread import unread
from linlab.errors import LinlabError, choices
from linlab.workflow.home import HOME

DEFAULT_FOLDER = Path("pp3data")
BRACES = str.maketrans("{}<>", "()()")  # Snakemake would take them for variables
REPETITIVE = re.compile(r"(.+)\1{19}")  # and this for a rule that feeds itself


class Inventory:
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
        for name, source in self.sources.items():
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
        raise LinlabError(f"{key}: no data set {name!r} in {where}; {choices(name, self.sources)}")

    def source(self, name: str) -> tuple[dict[str, Any], tuple[Path, ...]]:
        """The load stage's settings, and the files that it will read."""
        if name not in self.sources:
            return {"generated": name, "seed": self.config["seed"]}, ()
        source = self.sources[name]
        settings = self._settings(source.path)
        if source.training:
            settings["training"] = self._settings(source.training)
        return settings, source.files

    def _settings(self, path: Path) -> dict[str, Any]:
        return {"path": str(path), "reading": reading_of(self.config, name_of(path))}
