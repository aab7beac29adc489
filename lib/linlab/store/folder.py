"""The folder that `linlab compare` writes to, which may also hold the user's own files.

A manifest lists the files of the answer that is there, with their digests. No other file is ever
replaced, moved or deleted. A new answer is written as a draft, and moved into place when complete.
"""

import json
import os
import shutil
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

from filelock import FileLock

from linlab.errors import LinlabError
from linlab.store.files import digest_of, protect_inputs
from linlab.store.paths import MANIFEST
from linlab.store.rows import read_table

PRIVATE = Path(MANIFEST).parent  # which also holds the lock and the draft
REPORT_NAME = "report.pdf"
FIX = "choose another folder with -o"
RECOMMENDATION_COLUMNS = {"dataset", "learner", "measure", "score", "leader", "simplest"}


@dataclass(frozen=True)
class Manifest:
    """What an answer is about, and which files make it up."""

    dataset: str
    question: str  # the same for two answers only if the later may replace the earlier
    digests: Mapping[str, str]  # of each file, by its path inside the folder


def _digest(path: Path) -> str:
    """Return the digest of a file, or empty text for a link, a folder or nothing at all."""
    return digest_of(path) if path.is_file() and not path.is_symlink() else ""


@dataclass(frozen=True)
class AnswerFolder:
    """An output folder, in which one answer at a time is published.

    `files_of` gives the paths, inside the folder, of an answer about the named data set. `inputs`
    are files that must never be replaced.
    """

    path: Path
    files_of: Callable[[str], Collection[str]] = lambda _: ()
    inputs: Sequence[Path | None] = ()

    def check(self, dataset: str) -> None:
        """Refuse if an answer about `dataset` could not be written without harm to a file."""
        nearest = next(path for path in (self.path, *self.path.parents) if os.path.lexists(path))
        if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            raise LinlabError(f"-o {self.path}: expected a folder that can be written to")
        with self._lock() if (self.path / PRIVATE).is_dir() else nullcontext():
            self._check(dataset, self._current_manifest())

    def publish(self, dataset: str, question: str, write: Callable[[Path], None]) -> Path | None:
        """Put an answer in place, which `write` makes in the empty folder that it is given.

        An earlier answer to the same question is replaced. One to another question is moved aside,
        and the folder that then holds it is returned.
        """
        draft = self.path / PRIVATE / "draft"
        new = draft / "new"
        with self._lock():
            shutil.rmtree(draft, ignore_errors=True)  # which only a killed run leaves behind
            try:
                (new / PRIVATE).mkdir(parents=True)
                write(new)
                digests = {name: _digest(new / name) for name in self.files_of(dataset)}
                written = {name: digest for name, digest in digests.items() if digest}
                manifest = Manifest(dataset, question, written)
                (new / MANIFEST).write_text(json.dumps(asdict(manifest)))

                self._check(dataset, earlier := self._current_manifest())
                aside = self._backup_folder(earlier) if earlier.question != question else None
                leaving = self._outgoing_moves(earlier, aside or draft / "replaced")
                arriving = [MANIFEST, *sorted(written, key=lambda name: name == REPORT_NAME)]
                _move_all([*leaving, *((new / name, self.path / name) for name in arriving)])
            finally:
                shutil.rmtree(draft, ignore_errors=True)
        return aside

    def vacate(self) -> Path | None:
        """Move aside the answer that the manifest lists, and return its new folder."""
        with self._lock():
            if aside := self._backup_folder(earlier := self._current_manifest()):
                _move_all(list(self._outgoing_moves(earlier, aside)))
            (self.path / MANIFEST).unlink(missing_ok=True)
        return aside

    def _lock(self) -> FileLock:
        """Return the lock by which overlapping runs take turns. A killed run's is released."""
        (self.path / PRIVATE).mkdir(parents=True, exist_ok=True)
        return FileLock(self.path / PRIVATE / "lock")

    def _current_manifest(self) -> Manifest:
        """Return the answer that is in the folder, less any file that was changed since."""
        try:
            listed = Manifest(**json.loads((self.path / MANIFEST).read_bytes()))
        except (OSError, ValueError, TypeError):
            return self._inferred_manifest()
        intact = {
            name: digest
            for name, digest in listed.digests.items()
            if not Path(name).is_absolute() and ".." not in Path(name).parts
            if digest and _digest(self.path / name) == digest
        }
        return Manifest(listed.dataset, listed.question, intact)

    def _inferred_manifest(self) -> Manifest:
        """Recognise the workflow's answer, which has no manifest, by its recommendation table.

        Such an answer's question is unknown, so it is moved aside and never replaced.
        """
        rows = []
        with suppress(OSError, ValueError, TypeError):
            rows = read_table(self.path / "recommendation.csv")
        datasets = [row["dataset"] for row in rows if row.keys() >= RECOMMENDATION_COLUMNS]
        names = (name for dataset in datasets for name in self.files_of(Path(dataset).name))
        digests = {name: digest for name in names if (digest := _digest(self.path / name))}
        return Manifest(datasets[0] if len(datasets) == 1 else "workflow", "", digests)

    def _check(self, dataset: str, earlier: Manifest) -> None:
        wanted = self.files_of(dataset)
        protect_inputs(self.inputs, (self.path / n for n in (*wanted, *earlier.digests)), FIX)
        for name in wanted:
            path = self.path / name
            blocked = os.path.lexists(path.parent) and not path.parent.is_dir()
            if blocked or (os.path.lexists(path) and name not in earlier.digests):
                raise LinlabError(
                    f"{path.parent if blocked else path} is in the way of the answer, and is not "
                    f"as linlab compare wrote it; move it, or {FIX}"
                )

    def _backup_folder(self, earlier: Manifest) -> Path | None:
        """Choose a new folder for the earlier answer, if there is one."""
        stem = self.path / "earlier" / Path(earlier.dataset).name
        places = (Path(f"{stem}-{k}") if k > 1 else stem for k in count(1))
        return next(p for p in places if not os.path.lexists(p)) if earlier.digests else None

    def _outgoing_moves(self, earlier: Manifest, target: Path) -> Iterator[tuple[Path, Path]]:
        """Yield the source and the destination of each file of the earlier answer.

        The report leaves first, and arrives last, so that it never stands beside half an answer.
        """
        for name in [*sorted(earlier.digests, key=lambda name: name != REPORT_NAME), MANIFEST]:
            if (self.path / name).exists():
                yield self.path / name, target / name


def _move_all(moves: Sequence[tuple[Path, Path]]) -> None:
    """Rename each source to its target. After an error or Ctrl-C, all are put back."""
    for _, target in moves:
        target.parent.mkdir(parents=True, exist_ok=True)
    begun = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not source.exists():
                target.rename(source)
        raise
