"""A private copy of the project in which a test can run the workflow and edit the code."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import yaml
from pypdf import PdfReader

from linlab.config.layers import merged
from linlab.store.rows import read_table
from problems import blobs

ROOT = Path(__file__).resolve().parents[1]
SMALL = {"data": "in", "study": {"curves": {"split": {"repeats": 3, "fractions": [0.5, 1]}}}}
CURVES = "figures/curves/all"


class Workspace:
    def __init__(self, folder):
        self.folder = folder

    def __truediv__(self, name):
        return self.folder / name

    @classmethod
    def create(cls, folder):
        for name in ("lib", "scripts", "profiles", "pp3data/samples"):
            shutil.copytree(ROOT / name, folder / name)
        shutil.copy(ROOT / "Snakefile", folder)
        workspace = cls(folder)
        workspace.configure({})
        workspace.add_data("one")
        return workspace

    def configure(self, settings):
        (self / "config.yaml").write_text(yaml.dump(merged(SMALL, settings)))

    def add_data(self, name, seed=0, n=90):
        X, t = blobs(n, 3, seed, gap=2)
        (self / "in").mkdir(exist_ok=True)
        np.savetxt(self / f"in/{name}.csv", X, "%+.4f", ",")
        np.savetxt(self / f"in/labels-{name}.csv", t, "%d")

    def edit(self, name, more="# edited\n"):
        with (self / name).open("a") as file:
            file.write(more)

    def text(self, pdf):
        return " ".join(" ".join(p.extract_text() for p in PdfReader(self / pdf).pages).split())

    def start(self, *arguments, **environment):
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", "-j4", *(arguments or [CURVES])],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": ""} | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def wait_for(self, name, process):
        while not (self / name).exists():
            assert process.poll() is None, process.stdout.read()
            time.sleep(0.02)

    def results(self):
        """A mark for each result that changes when it is written again, and not when touched."""
        files = [*self.folder.glob("intermediate/*/**/*"), *self.folder.glob("figures/**/*")]
        return {
            str(path.relative_to(self.folder)): (path.stat().st_ino, hash(path.read_bytes()))
            for path in files
            if path.is_file() and not {"jobs", "receipts"} & {*path.parts}
        }

    def tables(self):
        """The rows of the curves study's tables, but for the times."""
        rows = (
            row
            for path in sorted(self.folder.glob("figures/curves/*.csv"))
            for row in read_table(path)
        )
        return [{k: v for k, v in row.items() if "seconds" not in k} for row in rows]

    def run(self, *arguments, status=0, **environment):
        """Run to the end, and return the files that were written. `log` keeps what was printed."""
        before, process = self.results(), self.start(*arguments, **environment)
        self.log = process.communicate()[0]
        assert process.returncode == status, self.log
        assert "Traceback" not in self.log, self.log
        return {name for name, mark in self.results().items() if before.get(name) != mark}

    def refusal(self, *arguments):
        """Run to a refusal, having changed no result, and return its line."""
        before = self.results()
        self.run(*arguments, status=2)
        assert self.results() == before
        assert self.log.splitlines()[-1].startswith("linlab: "), self.log
        return self.log.splitlines()[-1]
