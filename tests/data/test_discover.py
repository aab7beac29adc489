"""Which data sets a folder holds."""

import pytest

from linlab.data.discover import find, find_check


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
        ("ex_test", ["ex_test.data", "ex.names"]),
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
        (["labels-A.csv"], "no A.csv beside"),
        (["a.names"], "no a.data beside"),
        (["a.csv", "a.data", "a.names"], "both be the data set a"),
        (["one/a.csv", "two/a.csv"], "both be the data set a"),
    ],
)
def test_faults(folder, refusal, names, words):
    assert words in refusal(find, folder(*names))
