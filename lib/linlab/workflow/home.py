"""Where the Snakefile and its companions are: in the checkout, or inside the installed package."""

import os
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
HOME = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]


def lend_caches() -> None:
    """Point the libraries' caches into the working folder, if the home folder is read-only."""
    for variable, folder in (("XDG_CACHE_HOME", "~/.cache"), ("XDG_CONFIG_HOME", "~/.config")):
        place = Path(os.path.expanduser(os.environ.get(variable) or folder))  # noqa: PTH111
        nearest = next(path for path in (place, *place.parents) if os.path.exists(path))  # noqa: PTH110
        if not (place.is_absolute() and nearest.is_dir() and os.access(nearest, os.W_OK)):
            os.environ[variable] = str(Path(".snakemake/home").absolute())
