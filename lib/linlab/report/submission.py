"""What a student hands in: the project as a zip file, and as one PDF for reading."""

import ast
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from linlab.data.files.opening import read_text
from linlab.report.document import Document
from linlab.wording import group_by
from linlab.workflow import manifest

LANGUAGES = {"": "python", ".py": "python", ".yaml": "yaml", ".typ": "typ", ".sh": "sh"}
HEADER = (
    "# The settings of the submitted report, where they differ from lib/linlab/defaults.yaml.\n"
)


def write_submission(
    settings: Mapping[str, Any],
    document: Document,
    own: Sequence[str],
    report: Path,
    archive: Path,
    printout: Path,
) -> None:
    """Write the `document` to `report`, pack it with the project, and print the two together.

    `settings` are those of `StageSettings.submission`, and `own` lists the user's modules.
    """
    document.write(report)
    files = {name: Path(path) for name, path in settings["files"].items()}
    wanted = set(files) if settings["printout"] == "all" else manifest.computing(settings["report"])
    parts = manifest.in_reading_order(wanted & files.keys())
    files |= {name: Path(name) for name in own}
    config = HEADER + settings["changed"]
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        packed.write(report, "report.pdf")
        for name, path in files.items():
            packed.write(path, name)
        packed.writestr(zipfile.ZipInfo.from_file(report, "config.yaml"), config)

    parts = {"this submission's own files": ["config.yaml", *own]} | parts
    texts = {"config.yaml": config} | {
        name: read_text(files[name]) for names in parts.values() for name in names if name in files
    }
    more = {
        "readme": document.typesetter.include(files["README.md"], "readme")["file"],
        "code": [
            {"title": f"Code: {title}", "files": [_listing(name, texts[name]) for name in names]}
            for title, names in parts.items()
        ],
        "others": _by_folder(files.keys() - texts.keys() - {"README.md"}),
    }
    document.typesetter.write("everything.typ", document.data | more, printout)


def _listing(name: str, text: str) -> dict[str, str]:
    """Return a file as the printout takes it, with the first line of its docstring or comment."""
    summary = text[2:] if text.startswith("# ") else ""
    if name.endswith(".py"):
        with suppress(SyntaxError):
            summary = ast.get_docstring(ast.parse(text)) or summary
    return {
        "name": name,
        "language": LANGUAGES[Path(name).suffix],
        "summary": summary.partition("\n")[0].partition(". ")[0].rstrip("."),
        "text": text.rstrip(),
    }


def _by_folder(names: Iterable[str]) -> dict[str, list[str]]:
    """Return the files' own names, by folder."""
    folders = group_by(sorted(names), lambda name: f"{PurePosixPath(name).parent}/")
    return {k: [PurePosixPath(name).name for name in folders[k]] for k in sorted(folders)}
