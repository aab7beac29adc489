"""Run Typst on a template, its data and the files that they name."""

import importlib.util
import json
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typst

from linlab.data.files.opening import read_text
from linlab.errors import LinlabError
from linlab.report.typeset.blocks import Block
from linlab.report.typeset.markdown import attachments, to_typst


class Typesetter:
    """The files of one document, compiled in a temporary folder so that Typst sees no others."""

    def __init__(self) -> None:
        self.files = {path.name: path.read_bytes() for path in Path(__file__).parent.glob("*.typ")}
        self.texts: dict[str, Path] = {}

    def attach(self, path: Path) -> str:
        """Add a file, and return the name by which a template can read it."""
        name = f"file{len(self.files)}{path.suffix}"
        self.files[name] = path.read_bytes()
        return name

    def include(self, path: Path, folder: str) -> Block:
        """Add a Typst or Markdown text and its files under `folder`, and return its block."""
        text = read_text(path)
        for name, file in attachments(path, text).items():
            if file.is_file():
                self.files[f"{folder}/{name}"] = file.read_bytes()
        name = f"{folder}/text.typ"
        self.files[name] = (text if path.suffix == ".typ" else to_typst(text)).encode()
        self.texts[folder] = path
        return {"kind": "include", "file": name}

    def write(self, template: str, data: Mapping[str, Any], output: Path) -> None:
        """Compile `template`, which reads `data` from data.json, to the PDF file `output`."""
        # A file's name may hold characters that UTF-8 cannot encode.
        text = json.dumps(data, ensure_ascii=False).encode(errors="replace")
        with tempfile.TemporaryDirectory() as root:
            for name, content in (self.files | {"data.json": text}).items():
                Path(root, name).parent.mkdir(parents=True, exist_ok=True)
                Path(root, name).write_bytes(content)
            try:
                pdf = typst.compile(Path(root, template), root=Path(root), font_paths=_fonts())
            except typst.TypstError as error:
                raise self._translate_error(error) from None
        output.write_bytes(pdf)

    def _translate_error(self, error: typst.TypstError) -> Exception:
        """Return the exception to raise for a Typst error.

        An error in an included text is the user's mistake. Any other is a bug, and keeps its
        detail.
        """
        for folder, path in self.texts.items():
            if place := re.search(rf"\b{folder}/text\.typ:(\d+)", error.diagnostic):
                line = f", line {place[1]}" if path.suffix == ".typ" else ""
                cause = re.sub(rf"\(searched at .*?/{folder}/(.*)\)", r"(\1)", error.message)
                return LinlabError(f"{path}{line}: {cause.splitlines()[0]}")
        return RuntimeError(error.diagnostic)


def _fonts() -> list[Path]:
    """Return matplotlib's font folder, for the characters that Typst's own fonts lack."""
    spec = importlib.util.find_spec("matplotlib")
    assert spec and spec.origin
    return [Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"]
