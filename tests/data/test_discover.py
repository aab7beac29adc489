"""Which data sets a folder holds."""

import subprocess
import sys

import pytest

from linlab.config.layers import gather
from linlab.config.schema import parse
from linlab.data import loading
from linlab.data.files.discovery import PassedOver, find, find_check
from linlab.workflow.inventory import Inventory

TRAIN = "income,owner,approved\n1.5,Y,yes\n2.5,N,no\n3.5,N,yes\n4.5,Y,no\n"


@pytest.fixture
def folder(write, tmp_path):
    def fill(*names):
        for name in names:
            write("", name)
        return tmp_path

    return fill


def files(path):
    return {name: [file.name for file in source.files] for name, source in find(path).items()}


def test_every_format_with_its_files(folder):
    path = folder(
        *("usps.csv", "labels-USPS.csv", "my café v1.2.TSV", "w.txt", "labels-w.txt"),
        *("ex.names", "ex.data", "ex_test.data", "lone.data"),
        *("README.md", "readme.csv", "notes.txt", "._usps.csv", "~$usps.csv", "old/B.csv"),
    )
    assert list(files(path).items()) == [
        ("ex", ["ex.data", "ex.names"]),
        ("ex_test", ["ex_test.data", "ex.names", "ex.data"]),
        ("lone", ["lone.data"]),
        ("my café v1.2", ["my café v1.2.TSV"]),
        ("usps", ["usps.csv", "labels-USPS.csv"]),
        ("w", ["w.txt", "labels-w.txt"]),
    ]
    assert files(path / "ex.names") == {"ex": ["ex.data", "ex.names"]}


def test_the_zip_unpacked_too_deep(folder):
    inner = ["A.csv", "labels-A.csv", "irlstest.csv", "labels-irlstest.csv", "irlsw.csv"]
    path = folder(*(f"pp3data/{name}" for name in inner), "__MACOSX/pp3data/A.csv", "samples/s.csv")
    assert files(path) == {"A": ["A.csv", "labels-A.csv"]}
    source, weights = find_check(path)
    assert [file.name for file in (*source.files, weights)] == inner[2:]


def test_no_data(folder):
    path = folder("README.md", "samples/s.csv", "irlsw.csv")
    assert find(path) == find(path / "absent") == {}
    assert find_check(path) is None


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["a.csv", "a.data", "a.names"], "both be the data set a"),
        (["one/a.csv", "two/a.csv"], "both be the data set a"),
    ],
)
def test_faults(folder, refusal, names, words):
    assert words in refusal(find, folder(*names))


def inventory(folder, **settings):
    return Inventory(parse(gather([], {"data": str(folder), **settings})))


def test_workbooks_arff_and_gzip_are_data_and_the_text_table_is_preferred(folder):
    path = folder("a.xlsx", "b.ods", "c.XLS", "d.arff", "e.csv.gz", "f.csv", "f.xlsx", "f.csv.gz")
    assert files(path) == {
        name[0]: [name] for name in ("a.xlsx", "b.ods", "c.XLS", "d.arff", "e.csv.gz", "f.csv")
    }


def test_a_names_file_belongs_only_to_data_of_its_kind(folder):
    assert files(folder("fruit.csv", "fruit.names", "seeds.data")) == {
        "fruit": ["fruit.csv"],
        "seeds": ["seeds.data"],
    }


@pytest.mark.parametrize(
    "name",
    [
        *(
            "a.names",
            "labels-B.csv",
            "a.xlsx",
            "more.txt",
            "more.feather",
            "more.zip",
            "more.jsonl",
            "all.tar.gz",
        ),
        *("old/b.csv", "sample_submission.csv", "a.test"),
    ],
)
def test_a_run_names_each_file_that_it_does_not_read(folder, name):
    check = "irlstest.csv", "labels-irlstest.csv", "irlsw.csv"
    found = inventory(folder("a.csv", "README.txt", "photo.png", name, *check))
    assert (found.names, len(found.remarks)) == (["a"], 1)
    assert f": {name} not read" in found.remarks[0]


@pytest.mark.parametrize("name", ["a.txt", "a.json", "labels-A.csv", "a.names", "x/y/z/a.csv"])
def test_the_samples_never_stand_in_for_a_file_that_is_there(folder, refusal, monkeypatch, name):
    monkeypatch.chdir(folder("pp3data/README.md"))
    assert inventory("pp3data").samples
    folder(f"pp3data/{name}")
    assert f"{name} not read" in refusal(inventory, "pp3data")


@pytest.mark.parametrize(
    ("train", "test", "name"),
    [
        (TRAIN, "income,owner\n1.5,Y\n2.5,N\n3.5,N\n", "test"),
        (TRAIN, "income,owner,approved\n1.5,Y,\n2.5,N,?\n", "d_test"),
        ("1.5,0,1\n2.5,1,0\n3.5,1,1\n", "1.5,0\n2.5,1\n3.5,1\n", "Test"),
        ("Died,age,Cabin\n1,3.5,u\n0,4.5,v\n0,5.5,u\n1,2,u\n", "age,Cabin\n1.5,u\n2,v\n", "new"),
    ],
)
def test_an_unlabelled_test_file_is_passed_over(write, train, test, name):
    write(train, "d.csv" if name == "d_test" else "train.csv")
    settings, read = inventory(write(test, f"{name}.csv").parent).source(name)
    assert len(read) == 2
    with pytest.raises(PassedOver, match="without the label"):
        loading.load_source(settings)


def test_a_test_file_is_passed_over_whatever_follows_the_word(write):
    for name in "train_u6l.csv", "other_train.csv", "sample_submission_49d.csv":
        write(TRAIN, name)
    folder = write("income,owner\n1.5,Y\n2.5,N\n", "test_Y3w.csv").parent
    assert list(files(folder)) == ["other_train", "test_Y3w", "train_u6l"]
    with pytest.raises(PassedOver, match=r"columns of train_u6l\.csv without the label"):
        loading.load_source(inventory(folder).source("test_Y3w")[0])


def test_a_test_file_with_labels_is_a_data_set(write):
    write(TRAIN, "train.csv")
    folder = write("income,approved\n1.5,yes\n2.5,no\n", "test.csv").parent
    assert loading.load_source(inventory(folder).source("test")[0]).t.tolist() == [1, 0]


@pytest.mark.slow
def test_the_inventory_needs_no_numpy(folder):
    script = f"""
import sys
from linlab.config.layers import gather
from linlab.config.schema import parse
from linlab.workflow.inventory import Inventory
found = Inventory(parse(gather([], {{"data": {str(folder("train.csv", "test.csv", "a.txt"))!r}}})))
assert found.source("test") and found.remarks and "numpy" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
