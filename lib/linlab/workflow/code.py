"""Fingerprints of the code that a job runs, found by following imports without running them."""

import ast
import importlib.metadata
import importlib.util
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import linlab
from linlab.workflow.home import PACKAGE
from linlab.workflow.memo import Memo


class Code:
    def __init__(self, memo: Memo) -> None:
        self.memo = memo
        self.inspect = cache(self._inspect)

    def fingerprints(self, modules: Iterable[str], script: Path | None = None) -> dict[str, str]:
        """A digest of each source file that these reach, and each installed library's version."""
        found, waiting = {}, list(modules)
        if script:
            found[script.name], imports = self._read(script, "")
            waiting += imports
        while waiting:
            module = waiting.pop()
            if module not in found:
                found[module], imports = self.inspect(module)
                waiting += imports
        return {module: mark for module, mark in sorted(found.items()) if mark}

    def _inspect(self, module: str) -> tuple[str, list[str]]:
        """A module's fingerprint, empty if it needs none, and the modules that come with it."""
        top, *inner = module.split(".")
        parent = [module.rpartition(".")[0]] if inner else []
        root = _root(top)
        if root is None:
            return "", []
        if top != "linlab" and "site-packages" in root.parts and (version := _version(top)):
            return "" if inner else version, parent
        place = root.joinpath(*inner)
        for path in (place / "__init__.py", place.with_name(place.name + ".py")):
            if path.is_file():
                package = module if path.name == "__init__.py" else "".join(parent)
                digest, imports = self._read(path, package)
                if module == "linlab.api":  # it finds learners by name
                    imports = [*imports, *_learners()]
                return digest, imports + parent
        return "", parent

    def _read(self, path: Path, package: str) -> tuple[str, list[str]]:
        digest = self.memo.digest(path)
        return digest, self.memo.recall(f"imports {path}", digest, lambda: _imports(path, package))


def _learners() -> Iterator[str]:
    for path in (PACKAGE / "learners").rglob("*.py"):
        name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
        yield name.removesuffix(".__init__")


@cache
def _root(top: str) -> Path | None:
    """Where a top-level module is, without `.py`; None for Python's own and for absent ones."""
    if top in sys.stdlib_module_names or not top.isidentifier():
        return None
    spec = importlib.util.find_spec(top)
    if spec is None:
        return Path.cwd() / top
    places = list(spec.submodule_search_locations or [])
    return Path(places[0]) if places else Path(spec.origin or top).with_suffix("")


@cache
def _version(top: str) -> str:
    names = {"yaml": "pyyaml", "sklearn": "scikit-learn", "PIL": "pillow"}
    try:
        return importlib.metadata.version(names.get(top, top))
    except importlib.metadata.PackageNotFoundError:
        return ""


def _imports(path: Path, package: str) -> list[str]:
    """Every name that the file might import as a module, inside functions too."""
    try:
        waiting: list[ast.AST] = [ast.parse(path.read_bytes())]
    except (SyntaxError, ValueError):  # importing it will say so properly
        return []
    names: list[str] = []
    while waiting:
        node = waiting.pop()
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
            if any(alias.name == "linlab" for alias in node.names):
                names += [f"linlab.{name}" for name in linlab.HOMES]
        elif isinstance(node, ast.ImportFrom) and (package or not node.level):
            base = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            names += [base, *(f"{base}.{alias.name}" for alias in node.names)]
        elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
            waiting += [n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr)]
    homes = {f"linlab.{name}": f"linlab.{home}" for name, home in linlab.HOMES.items()}
    return sorted({homes.get(name, name) for name in names})
