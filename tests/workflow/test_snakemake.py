"""The workflow as Snakemake's users expect it: -p, resources, as a module, and on a cluster."""

import os
import subprocess
import sys

import numpy as np
import pytest

from linlab.store.rows import read_table
from workspace import CURVES, SMALL

pytestmark = pytest.mark.slow

ONE_FIT = {"method": "holdout", "repeats": 1, "fractions": [1]}
SUMMARY = "figures/curves/summary.csv"
HOST = """configfile: "config.yaml"
module linlab:
    snakefile: "vendor/Snakefile"
    config: {!r}
use rule * from linlab as linlab_*
rule count:
    input: "figures/curves/summary.csv"
    output: "count.txt"
    shell: "wc -l < {{input}} > {{output}}"
"""
SPY = """import os, time
from linlab.learners.gaussian import lda
def spy(X, t, rng):
    start = time.time()
    time.sleep(0.4)
    with open("spied", "a") as file:
        print(start, time.time(), os.environ["OPENBLAS_NUM_THREADS"], file=file)
    return lda(X, t, rng)
"""
SBATCH = """#!{}
import json, os, subprocess, sys
with open("submitted", "a") as log:
    print(json.dumps(sys.argv[1:]), file=log)
[command] = [word.removeprefix("--wrap=") for word in sys.argv if word.startswith("--wrap=")]
node = {{"SLURM_JOB_ID": str(os.getpid())}}
done = subprocess.run(command, shell=True, env=os.environ | node, stdout=sys.stderr)
with open("states", "a") as states:
    print(f"{{os.getpid()}}|{{'FAILED' if done.returncode else 'COMPLETED'}}", file=states)
print(os.getpid())
"""
CLUSTER = {
    "sbatch": SBATCH.format(sys.executable),
    "srun": '#!/bin/bash\nwhile [[ $1 == -* ]]; do shift; done\nexec "$@"\n',
    "sacct": "#!/bin/bash\n[[ $* == *--name* ]] && cat states\nexit 0\n",
    **dict.fromkeys(("squeue", "sinfo", "sacctmgr", "scontrol", "scancel"), "#!/bin/sh\n"),
}


def test_every_artifact_is_in_the_graph_and_any_is_a_target(built):
    artifacts = set(built.results())
    assert {"intermediate/curves/one/lda.npz", "intermediate/data/one.npz"} < artifacts
    built.run(CURVES, "--summary")
    assert artifacts <= {line.partition("\t")[0] for line in built.log.splitlines()}
    newton = "intermediate/race/one/newton.npz"
    made = ("splits", "newton", "gradient", "linesearch")  # on small data, the three share a job
    assert built.run(newton) == {f"intermediate/race/one/{name}.npz" for name in made}
    built.run("figures/race/one.png", "-n", "-F")
    assert "input: in/one.csv, in/labels-one.csv\n" in built.log
    assert f"output: {newton}" in built.log and "rule plot:" in built.log


def test_linlab_run_n_prints_a_short_list(built):
    command = [sys.executable, "-c", "from linlab.commands.cli import main; main()", "run", "-n"]
    done = subprocess.run(
        [*command, CURVES, "--config", "alpha=2"],
        cwd=built.folder,
        env=os.environ | {"PYTHONPATH": str(built / "lib")},
        capture_output=True,
        text=True,
        check=True,
    )
    lines = [line.split() for line in done.stdout.splitlines()]
    assert "To be made, because the setting alpha changed:" in done.stdout
    assert ["train", "1", "blr", "on", "one"] in lines
    assert len(done.stdout + done.stderr) < 1000


def test_p_prints_commands_that_can_be_run_by_hand(built):
    (built / "figures/curves/one.png").unlink()
    built.run(CURVES, "-p")
    [command] = [line for line in built.log.splitlines() if "scripts/run.sh" in line]
    (built / "figures/curves/one.png").unlink()
    subprocess.run(
        command.removeprefix("Shell command: "), shell=True, cwd=built.folder, check=True
    )
    assert (built / "figures/curves/one.png").stat().st_size


@pytest.mark.parametrize(
    "study, megabytes, alone",
    [("race", 10**6, True), ("curves", 600, True), ("curves", 10**6, False)],
)
def test_jobs_run_alone_if_timed_or_if_memory_holds_only_one(fresh, study, megabytes, alone):
    (fresh / "spy.py").write_text(SPY)
    fresh.edit("lib/linlab/workflow/supervisor.py", f"machine_memory = lambda: {megabytes}\n")
    spies = {
        "learners": ["a", "b"],
        "split": ONE_FIT,
        "timings": int(study == "race"),
    }
    fresh.configure({"learners": dict.fromkeys("ab", "spy:spy"), "study": {study: spies}})
    fresh.run(f"figures/{study}/summary.csv")
    starts, ends, threads = np.loadtxt(fresh / "spied").T
    assert np.all(starts[1:] >= ends[:-1]) == alone
    assert set(threads) == {1}


def test_as_a_module_it_obeys_its_own_config_and_not_the_hosts(fresh):
    (fresh / "vendor").mkdir()
    for name in ("Snakefile", "lib", "scripts", "profiles"):
        (fresh / name).rename(fresh / "vendor" / name)
    settings = SMALL | {"study": {"curves": SMALL["study"]["curves"] | {"learners": ["qda"]}}}
    (fresh / "Snakefile").write_text(HOST.format(settings | {"genome": "hg38", "datasets": None}))
    (fresh / "config.yaml").write_text("samples: [a, b]\ndata: elsewhere\n")
    fresh.run("count.txt", "--config", "reads=3", "seed=x")
    assert [(row["learner"], row["runs"]) for row in read_table(fresh / SUMMARY)] == [
        ("qda", 3)
    ] * 2
    assert (fresh / "count.txt").read_text().strip() == "3"
    assert fresh.run("count.txt") == set()


def test_on_slurm_with_a_sites_options_and_a_comma_in_a_name(fresh):
    (fresh / "bin").mkdir()
    for name, script in CLUSTER.items():
        (fresh / "bin" / name).write_text(script)
        (fresh / "bin" / name).chmod(0o755)
    fresh.add_data(name := "heart, $cleveland")
    once = {"learners": ["lda"], "split": ONE_FIT}
    fresh.configure({"datasets": [name], "study": {"curves": once, "race": once}})
    fresh.run(
        *(f"figures/race/{name}.png", "figures/race/summary.csv"),
        f"intermediate/curves/{name}/lda.npz",
        *("--workflow-profile", "slurm", "--seconds-between-status-checks", "1"),
        *("--slurm-init-seconds-before-status-checks", "1", "--slurm-no-account"),
        *("--default-resources", "slurm_partition=short", "slurm_extra=\"'--hint=nomultithread'\""),
        PATH=f"{fresh / 'bin'}{os.pathsep}{os.environ['PATH']}",
    )
    assert read_table(fresh / "figures/race/summary.csv")[0]["dataset"] == name
    assert (fresh / f"figures/race/{name}.png").stat().st_size
    submitted = (fresh / "submitted").read_text().splitlines()
    assert all('"--hint=nomultithread"' in line for line in submitted)
    training = {
        "race" in line: '"--exclusive"' in line for line in submitted if "rule_train" in line
    }
    assert training == {True: True, False: False}


def test_without_a_writable_home(fresh):
    (fresh / "file").touch()  # nobody can make a folder inside a file, not even root
    unset = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR")
    environment = {key: value for key, value in os.environ.items() if key not in unset}
    environment |= {"HOME": str(fresh / "file/home"), "PYTHONPATH": str(fresh / "lib")}
    command = [sys.executable, "-c", "from linlab.commands.cli import main; main()", "run", CURVES]
    done = subprocess.run(
        command, cwd=fresh.folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert "file/home" not in done.stderr
