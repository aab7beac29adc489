import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")  # the tests themselves run in parallel

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of course data and reference results, which the project may not hold."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "reference.json").exists():
        leave = pytest.fail if os.environ.get("CI") else pytest.skip
        leave("needs the course data and reference results in ../shared")
    return folder


@pytest.fixture
def capped(tmp_path):
    """Run a program with 1 GB of address space; return its exit status and its last remark."""

    def call(program, *arguments):
        done = subprocess.run(
            [Path(sys.executable).with_name(program), *arguments],
            cwd=tmp_path,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
            capture_output=True,
            text=True,
            timeout=60,
            check=False,
        )
        assert "Traceback" not in done.stderr
        return done.returncode, done.stderr.strip().rpartition("\n")[2]

    return call


@pytest.fixture
def command(tmp_path, monkeypatch, capsys):
    """Run `linlab` in an empty folder; return its exit status, output and remarks."""
    from linlab.commands import cli

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))  # to which the folder may be added

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["linlab", *map(str, arguments)])
        try:
            cli.main()
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()
        return 0, *capsys.readouterr()

    return call
