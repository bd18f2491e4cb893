"""A file system that can really be filled, mounted where only chosen commands see it."""

import errno
import os
import subprocess
from pathlib import Path

from product import BenchError

MOUNT = 'mount -t tmpfs -o size="$1" none "$0" && echo ready && read -r _'


class SmallDisk:
    """Commands run after `prefix` find it at `path`. It needs user namespaces, and no root."""

    def __init__(self, path: Path, mebibytes: int) -> None:
        path.mkdir()
        self.path = path
        command = ["unshare", "-Urm", "sh", "-c", MOUNT, str(path), f"{mebibytes}m"]
        pipe = subprocess.PIPE
        try:
            self.holder = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True)
        except OSError as error:
            raise BenchError(f"no small disk can be mounted: {error}") from error
        if not self.holder.stdout or not self.holder.stdout.readline():
            raise BenchError(f"no small disk can be mounted: {self.holder.communicate()[1]}")
        self.prefix = ["nsenter", "-t", str(self.holder.pid), "-U", "-m", "--preserve-credentials"]
        # The same folder, for this process.
        self.outside = Path(f"/proc/{self.holder.pid}/root{path}")

    def fill(self) -> None:
        with (self.outside / "filler").open("ab", buffering=0) as filler:
            try:
                room = os.fstatvfs(filler.fileno())
                if (quickly := room.f_bavail * room.f_frsize - (1 << 20)) > 0:
                    os.posix_fallocate(filler.fileno(), filler.tell(), quickly)
                while filler.write(bytes(1 << 20)):
                    pass
            except OSError as error:
                if error.errno != errno.ENOSPC:
                    raise

    def empty(self) -> None:
        (self.outside / "filler").unlink(missing_ok=True)

    def close(self) -> None:
        self.holder.communicate()
