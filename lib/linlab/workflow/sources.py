"""The code that a process really runs: a digest of each source file, taken as it is compiled.

Libraries count by their versions. Python trusts cached bytecode whose source has the same size and
time, so here it is made to check the source's hash instead (PEP 552).
"""

import hashlib
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from pathlib import Path
from typing import Any

from linlab.workflow.home import HOME, PACKAGE

CHECKED_HASH = MAGIC_NUMBER + (0b11).to_bytes(4, "little")  # how such a bytecode file begins
# Files under these roots are named relative to them, so that a copied folder stays fresh.
ROOTS = {"<scripts>": HOME / "scripts", "<linlab>": PACKAGE}
STANDARD = str(Path(os.__file__).parent) + os.sep
Snapshot = dict[str, dict[str, Any]]

# Each file's path, and its digest; None if it was looked for in vain.
seen: dict[str, str | None] = {}


def watch() -> None:
    """From now on, note every module that is imported, by whatever means."""
    SourceFileLoader.get_data = _get_data  # type: ignore[method-assign, assignment]


def _get_data(loader: SourceFileLoader, path: str) -> bytes:
    data = super(SourceFileLoader, loader).get_data(path)
    if _is_installed(loader.path):
        if loader.path.startswith(str(PACKAGE)):
            note(loader.path)
    elif path == loader.path:
        seen[path] = hashlib.sha256(data).hexdigest()
    elif path.endswith(".pyc") and not data.startswith(CHECKED_HASH):
        return CHECKED_HASH + bytes(8)  # a hash that fails, so that the source is compiled
    return data


def _is_installed(path: str) -> bool:
    return path.startswith(STANDARD) or "site-packages" in path or "dist-packages" in path


def note(path: str | Path) -> None:
    """Count a file as part of the code, as it stands now."""
    if str(path) not in seen:
        seen[str(path)] = None
        with suppress(OSError):
            seen[str(path)] = hashlib.sha256(Path(path).read_bytes()).hexdigest()


def watch_reading() -> None:
    """Note also the other files that a user's code reads or looks for, as far as Python tells."""

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if (
            event == "open" and not arguments[2] & (os.O_WRONLY | os.O_CREAT)
        ) or event == "sqlite3.connect":
            _note_if_own(arguments[0])
        elif event == "import" and arguments[1]:  # a compiled extension
            _note_if_own(arguments[1])
        elif event == "import" and "." not in arguments[0]:  # which may fail now, and not later
            for place in (place for place in sys.path if Path(place).is_relative_to(Path.cwd())):
                _note_if_own(Path(place, f"{arguments[0]}.py"))

    sys.addaudithook(audit)


def _note_if_own(name: Any) -> None:
    """Note a file if it is code outside the libraries, or the user's in the working folder."""
    if isinstance(name, int):
        return
    path = Path(os.fsdecode(name)).absolute()
    inside = path.relative_to(Path.cwd()).parts if path.is_relative_to(Path.cwd()) else ()
    mine = inside and inside[0] not in ("intermediate", "figures", ".snakemake")
    wanted = (mine and "__pycache__" not in inside) or path.suffix in (".py", ".so")
    if wanted and not _is_installed(str(path)) and (path.is_file() or not path.exists()):
        note(path)


@contextmanager
def apart() -> Iterator[None]:
    """Forget the block's imports, except libraries, so that the next task notes only its own."""
    before, modules = dict(seen), set(sys.modules)
    try:
        yield
    finally:
        for name in set(sys.modules) - modules:
            if getattr(sys.modules[name], "__file__", None) in seen:
                del sys.modules[name]
                parent, _, child = name.rpartition(".")
                with suppress(KeyError, AttributeError):
                    delattr(sys.modules[parent], child)
        seen.clear()
        seen.update(before)


def snapshot() -> Snapshot:
    """Return the digests of the source files, and the versions of the libraries, used so far."""
    tops = {name.partition(".")[0] for name in sys.modules} - {"linlab"}
    names = set(map(_distribution, tops)) & installed().keys()
    files = {name: digest for path, digest in seen.items() for name in _names(Path(path))}
    return {"files": files, "libraries": {name: installed()[name] for name in sorted(names)}}


@cache
def _distribution(package: str) -> str:
    """Return the distribution that provides a package, such as scikit_learn for sklearn."""
    file = Path(getattr(sys.modules.get(package), "__file__", None) or "")
    known = package.lower() in installed() or package in sys.stdlib_module_names
    if not known and file.name == "__init__.py":
        entry = f"\n{package}/__init__.py,".encode()
        for record in file.parents[1].glob("*.dist-info/RECORD"):
            if entry in b"\n" + record.read_bytes():
                return record.parent.name.partition("-")[0].lower()
    return package.lower()


def _names(path: Path) -> list[str]:
    """Return a file's names in a snapshot: both relative and full, if outside the folder."""
    path = path.absolute()
    for token, root in ROOTS.items():
        if path.is_relative_to(root):
            return [f"{token}/{path.relative_to(root)}"]
    near = os.path.relpath(path)
    return [near, str(path)] if near.startswith("..") else [near]


def located(name: str) -> Path:
    """Return the present path of a snapshot's file."""
    token, _, rest = name.partition("/")
    return ROOTS[token] / rest if token in ROOTS else Path(name)


def shown(name: str) -> str:
    """Return the name of a snapshot's file as a message gives it, such as linlab/api.py."""
    token, _, rest = name.partition("/")
    return f"{token.strip('<>')}/{rest}" if token in ROOTS else name


def own_files(code: Snapshot) -> list[str]:
    """Return the files of a snapshot that are the user's, in the working folder."""
    return [
        name
        for name, found in code["files"].items()
        if found and not name.startswith(("<", "..", os.sep))
    ]


@cache
def installed() -> dict[str, str]:
    """Return each installed distribution's version, from the name of its .dist-info folder."""
    folders = (found.stem for place in sys.path[::-1] for found in Path(place).glob("*.dist-info"))
    return {name.partition("-")[0].lower(): name.partition("-")[2] for name in folders}
