"""A zip file that holds one table."""

import zipfile
from contextlib import suppress

import pytest
from numpy.testing import assert_array_equal

from linlab.data.files import limits
from linlab.data.files.discovery import find, unread
from linlab.data.loading import read_dataset
from linlab.errors import LinlabError

TABLE = "size,colour,label\n1.5,réd,yes\n2.5,blue,no\n3.5,blue,yes\n4.5,réd,no\n"
LITTER = {"__MACOSX/d/._t.csv": "?", "README.txt": "Hello", "d/": "", "about.txt": "", "a.pdf": ""}


@pytest.fixture
def pack(tmp_path):
    def save(members, name="t.zip", method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(tmp_path / name, "w", method) as archive:
            for member, content in members.items():
                archive.writestr(member, content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp1252"])
def test_the_table_is_read_and_litter_is_not(pack, write, encoding):
    ours = read_dataset(pack(LITTER | {"d/T.CSV": TABLE.encode(encoding)}))
    theirs = read_dataset(write(TABLE))
    assert ours.encoding == theirs.encoding
    assert_array_equal(ours.X, theirs.X)


@pytest.mark.parametrize(
    ("names", "words"),
    [
        ([], "holds no table"),
        (["README.txt", "a.png"], "holds no table"),
        (["a.csv", "b.xlsx"], "several data files (a.csv"),
        (["a.data", "a.names"], "several data files"),
        (["a.csv", "labels-a.txt"], "several data files"),
    ],
)
def test_several_tables_or_none(pack, refusal, names, words):
    assert words in refusal(read_dataset, pack(dict.fromkeys(names, TABLE)))


@pytest.mark.parametrize(("limit", "words"), [("MAX_BYTES", "bytes"), ("MAX_CELLS", "cells")])
def test_the_limits_hold_for_the_unpacked_table(pack, refusal, monkeypatch, limit, words):
    monkeypatch.setattr(limits, limit, 1000)
    monkeypatch.delattr("linlab.data.formats.delimited.Reader.next_block")
    path = pack({"t.csv": "5,6,7,8,0\n5,6,7,8,1\n" * 300})
    assert f"limit of 1,000 {words}" in refusal(read_dataset, path)


def test_a_password_or_an_unusual_compression(pack, write, refusal):
    content = bytearray(pack({"t.csv": TABLE}).read_bytes())
    content[content.index(b"PK\1\2") + 8] |= 1
    assert "password" in refusal(read_dataset, write(bytes(content), "t.zip"))
    assert "compression" in refusal(read_dataset, pack({"t.csv": TABLE}, method=zipfile.ZIP_BZIP2))


def test_damage_to_any_byte_is_harmless_or_refused(pack, write, refusal):
    content = pack({"t.csv": TABLE}).read_bytes()
    assert "damaged" in refusal(read_dataset, write(content[:-30], "t.zip"))
    for i, byte in enumerate(content):
        path = write(content[:i] + bytes([byte ^ 0xFF]) + content[i + 1 :], "t.zip")
        with suppress(LinlabError):
            assert read_dataset(path).X[:, 0].tolist() == [1.5, 2.5, 3.5, 4.5]


def test_a_run_reads_zip_files_and_json_lines_only_for_want_of_other_data(pack, write, tmp_path):
    pack({"t.csv": TABLE}, "shop.csv.zip")
    pack({"a.csv": TABLE, "b.csv": TABLE}, "pp3.zip")
    write("", "log.jsonl"), write("PK", "broken.zip")
    assert list(found := find(tmp_path)) == ["log", "shop"]
    assert [len(files) for files in unread(tmp_path, found.values()).values()] == [2]
    write(TABLE, "deeper/mine.csv")
    assert list(found := find(tmp_path)) == ["mine"]
    assert [len(files) for files in unread(tmp_path, found.values()).values()] == [2, 2]
