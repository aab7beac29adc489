"""What a student hands in: the project as a zip file, and as one PDF for reading."""

import re
import zipfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from linlab.data.files.opening import read_text
from linlab.report.typeset.typesetter import Typesetter

LANGUAGES = {"": "python", ".py": "python", ".yaml": "yaml", ".typ": "typ", ".sh": "sh"}
HEADER = (
    "# The settings of the submitted report, where they differ from lib/linlab/defaults.yaml.\n"
)


def write_submission(
    settings: Mapping[str, Any], own: Sequence[str], report: Path, archive: Path, pdf: Path
) -> None:
    """Pack the report and the project into `archive`, and print them into `pdf`.

    `settings` are those of `StageSettings.submission`, and `own` lists the user's modules.
    """
    files = {name: Path(path) for name, path in settings["files"].items()}
    files |= {name: Path(name) for name in own}
    changed = settings["changed"]
    config = HEADER + changed
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as packed:
        packed.write(report, "report.pdf")
        for name, path in files.items():
            packed.write(path, name)
        packed.writestr(zipfile.ZipInfo.from_file(report, "config.yaml"), config)

    texts = {"config.yaml": config} if changed else {}
    texts |= {name: read_text(files[name]) for name in (*own, *settings["printed"])}
    typesetter = Typesetter()
    data = {
        "author": settings["author"],
        "report": typesetter.attach(report),
        "pages": len(re.findall(rb"/Type\s*/Page\b", report.read_bytes())),
        "readme": typesetter.include(files["README.md"], "readme")["file"],
        "code": [
            {"name": name, "language": LANGUAGES[Path(name).suffix], "text": text.rstrip()}
            for name, text in texts.items()
        ],
    }
    typesetter.write("everything.typ", data, pdf)
