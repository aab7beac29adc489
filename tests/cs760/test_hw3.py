import gc
import re
import subprocess
import sys

import numpy as np
import pytest

from linlab.commands.hw3 import main


@pytest.fixture
def files(tmp_path):
    """Big things are `yes`. In the test file, the third and the eighth are mislabelled."""
    rng = np.random.default_rng(0)
    texts = {"task.names": "ripe output no, yes\nsize continuous 0 9\ncolour discrete red, green\n"}
    for name, count, flipped in [("train.data", 200, [5, 50, 150]), ("test.data", 20, [2, 7])]:
        texts[name] = "".join(
            f"{'yes' if i % 2 != (i in flipped) else 'no'}, {rng.random() + 8 * (i % 2):.2f}, "
            f"{rng.choice(['red', 'green'])}\n"
            for i in range(count)
        )
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    return [tmp_path / name for name in texts]


@pytest.fixture
def hw3(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["HW3", *map(str, arguments)])
        main()
        return capsys.readouterr().out

    yield run
    gc.unfreeze()
    gc.enable()


def test_the_report_has_what_the_homework_asks_for(hw3, files):
    output = hw3(*files)
    assert "Positive class: yes" in output
    epochs = [int(epoch) for epoch in re.findall(r"epoch +(\d+) +eta = [\d.]+", output)]
    assert epochs[:10] == list(range(10, 101, 10))
    assert int(re.search(r"Early stopping chose epoch (\d+)", output)[1]) <= epochs[-1]
    weights = {name: float(w) for w, name in re.findall(r"([+-]\d+\.\d{4})  (\S+)", output)}
    del weights["bias"]
    assert set(weights) <= {"size", "colour=red", "colour=green"}
    assert weights["size"] >= min(map(abs, weights.values())) > 0.1
    assert "Test-set accuracy: 0.9000 (18/20)\n" in output
    assert output.split()[-3:] == ["(2):", "PosExample3", "NegExample8"]


def test_examples_of_unknown_class_are_not_scored(hw3, files):
    files[2].write_text(files[2].read_text() + "?, 8.5, red\n")
    out = hw3(*files)
    assert "not scored: 1" in out
    assert "Test-set accuracy: 0.9000 (18/20)" in out


def test_the_kernel_report_names_sigmas_and_exemplars(hw3, files):
    output = hw3(*files, "useGaussianKernel")
    trials = re.findall(r"sigma = (\S+) +kernelTune accuracy = (\S+)", output)
    assert [sigma for sigma, _ in trials] == ["0.03", "0.1", "0.3", "1", "3", "10"]
    chosen = re.search(r"Chosen sigma: ([\d.]+)", output)[1]
    assert dict(trials)[chosen] == max(dict(trials).values())
    rows = files[1].read_text().splitlines()
    exemplars = re.findall(r"similarityTo(Pos|Neg)Example(\d+)", output)
    assert 0 < len(exemplars) <= 20
    assert all(rows[int(n) - 1].startswith("yes") == (kind == "Pos") for kind, n in exemplars)


@pytest.mark.parametrize("word", ["USEGAUSSIANKERNEL", "True", "1", "FALSE", "0"])
def test_the_fourth_argument(hw3, files, word):
    assert ("kernelTune" in hw3(*files, word)) == (word not in ("FALSE", "0"))


def test_seed_and_positive_class(hw3, files):
    assert hw3(*files) == hw3(*files, "--seed", 0)
    assert hw3(*files).splitlines()[1:] != hw3(*files, "--seed", 1).splitlines()[1:]
    output = hw3(*files, "--positive", "no", "false")
    assert "Positive class: no" in output
    assert output.split()[-2:] == ["NegExample3", "PosExample8"]


@pytest.mark.parametrize(
    ("extra", "test_rows", "message"),
    [
        (["maybe"], "yes, 1, red", "'maybe'"),
        (["--seed", "-1"], "yes, 1, red", "--seed"),
        (["--positive", "perhaps"], "yes, 1, red", "perhaps"),
        ([], "", "test.data"),
        ([], "yes, 1, blue", "blue"),
        ([], "?, 1, red", "test.data"),
        ([], None, "test.data"),
    ],
)
def test_mistakes_get_one_line(hw3, files, capsys, extra, test_rows, message):
    files[2].unlink()
    if test_rows is not None:
        files[2].write_text(test_rows)
    with pytest.raises(SystemExit, match="2"):
        hw3(*files, *extra)
    output, error = capsys.readouterr()
    assert (output, error.count("\n")) == ("", 1)
    assert message in error


@pytest.mark.slow
def test_it_imports_neither_snakemake_nor_matplotlib(files):
    code = "import sys, linlab.commands.hw3; linlab.commands.hw3.main(); print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", code, *files, "true"], text=True)
    assert "Test-set accuracy" in output
    assert not {"snakemake", "matplotlib", "sklearn", "pandas"} & set(output.split())


@pytest.mark.parametrize("switch", ["false", "true"])
def test_the_course_example(hw3, shared, switch):
    names = "examples.names", "examples.data", "examples_test.data"
    output = hw3(*(shared / "datasets" / "cs760" / name for name in names), switch)
    assert int(re.search(r"Test-set accuracy: 0\.\d{4} \((\d+)/100\)", output)[1]) >= 75


def test_more_than_two_classes_are_refused_in_one_line(hw3, files, capsys):
    names, train, _ = files
    names.write_text(names.read_text().replace("no, yes", "no, yes, rotten"))
    train.write_text(train.read_text() + "".join(f"rotten, 4.{k}, red\n" for k in range(9)))
    with pytest.raises(SystemExit) as stop:
        hw3(*files, "false")
    out, message = capsys.readouterr()
    assert (stop.value.code, out, message.count("\n")) == (2, "", 1)
    assert "needs two classes, and there are 3" in message and "--positive" in message
