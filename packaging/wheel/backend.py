#!/usr/bin/env python3
"""What pip calls to install from a checkout or a git URL (PEP 517).

It compiles crosstune with this machine's compiler and libraries, so its wheel is for this machine.
`backend.py BUILD FOLDER` packs a finished build in the same way, and prints the wheel's path.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from archive import ROOT, project_field, write_wheel


def pack(build: Path, folder: Path) -> Path:
    """The wheel of a finished build."""
    with tempfile.TemporaryDirectory() as work:
        install = ["cmake", "--install", str(build), "--prefix", work, "--strip"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        # The library folder may be lib64, or have the architecture's name under it.
        libraries = next(Path(work).rglob("libcrosstune_profiler.so")).parent
        if libraries != Path(work, "lib"):
            Path(work, "lib").mkdir(exist_ok=True)
            for path in list(libraries.iterdir()):
                path.rename(Path(work, "lib", path.name))
        return write_wheel(Path(work), "linux", folder)


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    # An installation by pip never calls apt or sudo. What is missing is named instead.
    environment = {**os.environ, "CROSSTUNE_NO_INSTALL": "1"}
    script = "set -euo pipefail; source scripts/setup.sh; exclusively make_target installable"
    subprocess.run(["bash", "-c", script], cwd=ROOT, env=environment, check=True)
    return pack(ROOT / "build/release", Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"{project_field('name')}-{project_field('version')}"
    output = Path(sdist_directory, f"{name}.tar.gz").resolve()
    command = ["git", "archive", f"--prefix={name}/", f"--output={output}", "HEAD"]
    subprocess.run(command, cwd=ROOT, check=True)
    return output.name


if __name__ == "__main__":
    print(pack(*map(Path, sys.argv[1:])))
