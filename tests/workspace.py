"""A private copy of the project in which a test can run the workflow and edit the code."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml
from pypdf import PdfReader

from linlab.config.layers import merged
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

    def start(self, *arguments):
        return subprocess.Popen(
            [sys.executable, "-m", "snakemake", "-j4", *(arguments or [CURVES])],
            cwd=self.folder,
            env=os.environ | {"PYTHONPATH": ""},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def results(self):
        """A mark for each output that changes when its job runs."""
        files = [*self.folder.glob("intermediate/**/*"), *self.folder.glob("figures/**/*")]
        return {
            str(path.relative_to(self.folder)): (path.stat().st_ino, path.stat().st_mtime_ns)
            for path in files
            if path.is_file() and "stamps" not in path.parts
        }

    def run(self, *arguments):
        """Run to success, and return the files that were written. `log` keeps what was printed."""
        before, process = self.results(), self.start(*arguments)
        self.log = process.communicate()[0]
        assert process.returncode == 0, self.log
        return {name for name, mark in self.results().items() if before.get(name) != mark}

    def refusal(self, *arguments):
        """Run to failure, having changed no result, and return the last of linlab's lines."""
        before, process = self.results(), self.start(*arguments)
        log = process.communicate()[0]
        assert process.returncode != 0, log
        assert self.results() == before
        assert "Traceback" not in log
        assert "Execute" not in log
        assert log.splitlines()[-1].startswith("linlab: "), log
        return log.splitlines()[-1]
