"""`linlab inspect`, and that the advice at the end of a refusal works when it is pasted."""

import re
import shlex
from pathlib import Path

import pytest

from linlab.config.layers import gather
from linlab.config.schema import parse, reading_of
from linlab.data import loading
from linlab.data.dataset import facts
from linlab.workflow.inventory import Inventory
from tabular import SORTED, N, drawn, noise, table

ODD = "it's: {odd}"
REFUSED = {
    "label not last": table(**{ODD: SORTED}, a=noise(), b=noise(1)),
    "two candidates": table(first=SORTED, a=noise(), last=drawn([0, 1])),
    "classes not last": table(kind=drawn(["u", "v", "w"]), a=noise()),
    "too many classes": table(
        a=noise(), **{"class": ["-1", '"$x, y"'] * 12 + [f"kind{k}" for k in range(N - 24)]}
    ),
    "one word": table(a=["ND", *noise()[1:]], b=drawn(["u", "v", "NA"]), y=SORTED),
    "several words": table(**{ODD: ["<1", "-x", *noise()[2:]]}, y=SORTED),
    "infinity": table(a=["-inf", *noise()[1:]], y=SORTED),
    "doubtful mark": table(a=['"1,234"'] * N, b=drawn([1, 2, 3]), y=SORTED),
    "only a counter": table(hours=range(N), y=SORTED),
}


def pasted(message):
    """The flags and the line of configuration with which a message ends."""
    flags, line = re.search(r"`([^`]+)`, or in config.yaml `([^`]+)`\.?$", message).groups()
    return shlex.split(flags), line


@pytest.mark.parametrize("case", REFUSED)
def test_advice_works_as_flags_and_in_the_configuration(command, case):
    Path("my data: 1.csv").write_text(REFUSED[case])
    fit = "fit", "lda", "my data: 1.csv", "-o", "m.npz"
    status, _, message = command(*fit)
    assert status == 2
    flags, line = pasted(message)
    status, summary, _ = command(*fit, *flags)
    assert status == 0
    Path("config.yaml").write_text(f"data: .\n{line}\n")
    assert command(*fit)[:2] == (0, summary)
    in_a_run = loading.load_source(Inventory(parse(gather())).source("my data: 1")[0])
    assert facts(in_a_run)["description"] in summary
    assert command("predict", "m.npz", "my data: 1.csv")[0] == 0


@pytest.mark.parametrize(
    "wrong",
    ["--label sik", "--positive yess", "--drop agee", "--column agee=ignore", "--header 99"],
)
def test_advice_for_a_mistyped_option(command, wrong):
    Path("t.csv").write_text(table(age=noise(), a=noise(1), sick=drawn(["no", "yes"])))
    _, _, message = command("fit", "lda", "t.csv", "-o", "m.npz", *wrong.split())
    assert command("fit", "lda", "t.csv", "-o", "m.npz", *pasted(message)[0])[0] == 0


def test_without_an_option_to_advise_a_refusal_ends_with_inspect(command):
    Path("a b.csv").write_text(table(a=noise(), b=noise(1)))
    message = command("fit", "lda", "a b.csv", "-o", "m.npz")[2]
    status, out, _ = command(*shlex.split(re.search(r"`linlab (.+)`$", message)[1]))
    assert (status, out.count("numbers"), "Not ready to train on" in out) == (0, 2, True)


def test_predict_advises_only_its_own_flags(command):
    Path("t.csv").write_text(table(a=noise(), y=SORTED))
    Path("new.csv").write_text("a\n1.5\nND\n")
    command("fit", "lda", "t.csv", "-o", "m.npz")
    flags = re.search(r"use `([^`]+)`$", command("predict", "m.npz", "new.csv")[2])[1]
    _, out, remarks = command("predict", "m.npz", "new.csv", *shlex.split(flags))
    assert (out.count("\n"), "filled in 1 unknown cell: a (1)" in remarks) == (3, True)


def test_a_caution_is_printed_and_its_advice_ends_it(command):
    Path("t.csv").write_text(table(a=noise(), bill=noise(1) + [50 * t for t in SORTED], y=SORTED))
    for words in ("fit", "lda", "t.csv", "-o", "m.npz"), ("inspect", "t.csv"):
        caution = re.search("Caution: Column bill .*", command(*words)[1])[0]
        assert "Caution" not in command(*words, *pasted(caution)[0])[1]


def test_inspect_gives_a_row_for_each_column(command):
    columns = {
        "id": [i // 3 for i in range(N)],
        "day": ["2024-01-31", "2024-02-01"] * 30,
        "size": ["?", 1.5, 2.5] * 20,
        "town": ["Bern", "bern", "\x1b[2JOslo", ""] * 15,
        "sick": SORTED,
    }
    Path("t.csv").write_text(table(**columns))
    status, out, _ = command("inspect", "t.csv", "--time", "day")
    assert [re.split("  +", line) for line in out.splitlines()[:6]] == [
        ["column", "role", "why", "distinct", "unknown", "examples"],
        ["id", "group", "an identifier that repeats", "20", "0", "0, 1, 2"],
        ["day", "time", "by option", "2", "0", "2024-01-31, 2024-02-01"],
        ["size", "number", "numbers", "2", "20", "1.5, 2.5"],
        ["town", "category", "texts that repeat", "2", "15", "Bern, \ufffd[2JOslo"],
        ["sick", "label", "the last column, with two values", "2", "0", "0, 1"],
    ]
    assert (status, "60 rows × 2 features" in out, "\x1b" in out) == (0, True, False)


@pytest.mark.parametrize("case", REFUSED)
def test_inspect_works_on_a_file_that_cannot_be_trained_on(command, case):
    Path("t.csv").write_text(REFUSED[case])
    status, out, _ = command("inspect", "t.csv")
    width = REFUSED[case].partition("\n")[0].count(",") + 1
    assert (status, out.splitlines().index("")) == (0, 1 + width)
    assert "Not ready" not in command("inspect", "t.csv", *pasted(out)[0])[1]


def test_roles_from_each_layer_add_up():
    settings = {
        "columns": {"a": "ignore"},
        "reading": {"T": {"columns": {"b": "number"}, "missing": []}},
    }
    options = reading_of(parse(gather([], settings)), "t", {"columns": {"a": "category"}})
    assert options == {"columns": {"a": "category", "b": "number"}, "missing": ()}
