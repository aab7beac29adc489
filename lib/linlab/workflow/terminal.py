"""A run's output on standard error: messages, lists and a line of progress."""

import os
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

BAR = 24  # characters
STEPS = 4  # lines of progress, where there is no terminal to redraw
ERASE = "\r\033[K"


class Terminal:
    """A writer to the terminal and to `log`. While `quiet`, it shows only what it always must."""

    def __init__(self) -> None:
        self.log: Path | None = None
        self.quiet, self.live = False, False
        self.done, self.total, self.start = 0, 0, time.monotonic()
        self.lock = threading.RLock()

    def say(self, text: str, always: bool = False) -> None:
        """Show a line, and log it."""
        self.record(text)
        if always or not self.quiet:
            with self.lock:
                print((ERASE if self.live else "") + text, file=sys.stderr, flush=True)

    def section(self, heading: str, lines: Sequence[str], most: int, always: bool = False) -> None:
        """Show at most `most` lines under a heading, and log them all."""
        shown = lines if len(lines) <= most else lines[: most - 1]
        for text in [heading, *(f"  {line}" for line in shown)] if lines else ():
            self.say(text, always)
        if rest := lines[len(shown) :]:
            self.record("\n".join(f"  {line}" for line in rest))
            self.say(f"  … and {len(rest):,} more, in the log", always)

    def record(self, text: str) -> None:
        """Write a line to the log alone."""
        if self.log and self.log.exists():
            with self.log.open("a", errors="backslashreplace") as file:
                print(text, file=file)

    def animate(self) -> None:
        """Redraw one line until `settle`, if there is a terminal to do it on."""
        self.live = sys.stderr.isatty() and os.environ.get("TERM") != "dumb" and not self.quiet
        threading.Thread(target=self._redraw, daemon=True).start()

    def _redraw(self) -> None:
        while self.live:
            time.sleep(0.25)
            filled = BAR * self.done // max(self.total, 1)
            with self.lock:
                if self.live:
                    bar = "█" * filled + "·" * (BAR - filled)
                    print(f"{ERASE}{bar} {self._count()}", end="\r", file=sys.stderr, flush=True)

    def progress(self, done: int, total: int) -> None:
        """Note that `done` of `total` jobs have finished."""
        passed = STEPS * done // total > STEPS * self.done // total
        self.done, self.total = done, total
        if passed and not self.live:
            self.say(f"Done {self._count()}")

    def _count(self) -> str:
        jobs = f"{self.done} of {self.total} jobs, " if self.total else ""
        return f"{jobs}{time.monotonic() - self.start:.0f} s"

    def settle(self) -> None:
        """Stop redrawing, and leave the final count on the terminal."""
        with self.lock:
            if self.live and self.total:
                self.say(f"Done {self._count()}")
            elif self.live:
                print(ERASE, end="", file=sys.stderr, flush=True)
            self.live = False
