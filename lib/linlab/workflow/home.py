"""Where the Snakefile and its companions are: in the checkout, or inside the installed package."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
HOME = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
