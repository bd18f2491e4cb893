"""Runs the `crosstune` program, which does all searching, verifying and timing."""

from __future__ import annotations

import json
import os
import pty
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import tty
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .errors import Error, InputError

REFUSED = 2
# On a terminal the program redraws one line, and ends each drawing by erasing the rest of it.
PROGRESS = re.compile(rb"\r([^\r\n\x1b]*)\x1b\[K")
PLAIN_PROGRESS = re.compile(r"^\[\d+/\d+\] .*\n", re.MULTILINE)


def program_path() -> str:
    """The one that was installed with this package, or else the one on the PATH."""
    package = Path(__file__).resolve().parent
    if named := os.environ.get("CROSSTUNE_PROGRAM"):
        return named
    # In a wheel; under a prefix, whose library folder may have two levels; and in a checkout.
    places = [package / "prefix/bin"]
    if package.parts[-3:-1] == ("crosstune", "python"):
        places += [folder / "bin" for folder in list(package.parents)[3:5]]
    if package.parts[-3:-1] == ("clients", "python"):
        places.append(package.parents[2] / "build/release")
    found = shutil.which("crosstune", path=os.pathsep.join(map(str, places)))
    if found := found or shutil.which("crosstune"):
        return found
    raise Error("this needs the program crosstune; put it on the PATH, or set CROSSTUNE_PROGRAM")


def default_environment() -> dict[str, str]:
    """A worker on this node then has the packages that this interpreter has."""
    return {"CROSSTUNE_PYTHON": sys.executable, **os.environ}


def is_watched() -> bool:
    """Whether this is a terminal or a notebook."""
    return "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())


@dataclass(frozen=True)
class Outcome:
    code: int
    output: str
    #: Standard error, without the progress.
    notes: str

    def error(self) -> Error:
        text = re.sub(r"^crosstune: (error: )?", "", self.notes, flags=re.MULTILINE)
        kind = InputError if self.code == REFUSED else Error
        return kind(text or f"crosstune ended with the status {self.code}")

    def text(self) -> str:
        if self.code != 0:
            raise self.error()
        return self.output

    def json(self) -> dict[str, Any]:
        """A report that tells of failed variants is returned too."""
        if not self.output.strip():
            raise self.error()
        return dict(json.loads(self.output))


class _Notes:
    """Collects standard error, and passes its progress on to `sys.stderr`."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        self._collected = b""
        self._shown = ""

    def _show(self, line: str) -> None:
        if line != self._shown:
            # A notebook does not erase to the end of a line.
            sys.stderr.write(f"\r{line:{len(self._shown)}}" + ("" if line else "\r"))
            sys.stderr.flush()
            self._shown = line

    def read_to_end(self) -> str:
        while True:
            try:
                chunk = os.read(self._descriptor, 65536)
            except OSError:  # How a pseudo-terminal ends.
                chunk = b""
            if not chunk:
                self._show("")
                return PLAIN_PROGRESS.sub("", self._collected.decode(errors="replace")).strip()
            self._collected += chunk
            for line in PROGRESS.findall(self._collected):
                self._show(line.decode(errors="replace"))
            self._collected = PROGRESS.sub(b"", self._collected)


def call(
    arguments: Sequence[str], environment: Mapping[str, str] | None = None, progress: bool = False
) -> Outcome:
    """On Ctrl-C, it lets the program store what it has measured, and then raises that again."""
    command = [program_path(), *arguments]
    ours, theirs = pty.openpty() if progress else os.pipe()
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output, open(ours, "rb", 0):
        with open(theirs, "wb", 0):
            if progress:
                tty.setraw(theirs)
            process = subprocess.Popen(
                command,
                env={**default_environment(), **(environment or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=theirs,
            )
        notes = _Notes(ours)
        try:
            text = notes.read_to_end()
            process.wait()
        except BaseException:
            process.send_signal(signal.SIGINT)
            try:
                notes.read_to_end()
            finally:
                process.kill()
                process.wait()
            raise
        output.seek(0)
        return Outcome(process.returncode, output.read(), text)
