#!/usr/bin/env python3
"""assemble.py BUILD TOOLCHAIN FOLDER packs a self-contained build into FOLDER, and prints the
tarball's path. It fails if anything in it would not run on RHEL 8."""

import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from portability import elf_files, obstacles_in

# The packages whose code is compiled in or carried. SQLite is in the public domain.
LICENSED = (
    "cli11 eigen fmt libboost-headers libopenssl-static libutf8proc nlohmann_json papi spdlog zlib"
)
CARRIED = ("libsqlite3.so.0", "libutf8proc.so.3")
# Only the systemd units name it.
USUAL_PREFIX = "/opt/crosstune"


def run(*command: object) -> str:
    return subprocess.check_output([str(word) for word in command], text=True)


def carry_libraries(toolchain: Path, tree: Path) -> None:
    """Into a folder that only the command searches, so that applications never get them."""
    for library in CARRIED:
        shutil.copy(toolchain / "lib" / library, tree / "lib/crosstune")
    patchelf = toolchain / "bin/patchelf"
    for file in elf_files(tree):
        run(patchelf, "--remove-rpath", file)
    run(patchelf, "--set-rpath", "$ORIGIN/../lib/crosstune", tree / "bin/crosstune")


def copy_licences(toolchain: Path, folder: Path) -> None:
    records = [json.loads(file.read_text()) for file in toolchain.glob("conda-meta/*.json")]
    by_name = {record["name"]: record for record in records}
    for name in LICENSED.split():
        texts = Path(by_name[name]["extracted_package_dir"]) / "info/licenses"
        if not texts.is_dir():
            sys.exit(f"the licence of {name} is no longer in {texts}; make {toolchain} again")
        shutil.copytree(texts, folder / f"{name}-{by_name[name]['version']}")
    shutil.copytree(toolchain / "share/licenses/libstdc++", folder / "libstdc++")


def main() -> None:
    build, toolchain, folder = (Path(argument).resolve() for argument in sys.argv[1:])
    version, commit = re.findall(r"(\S+) \(commit (\w+)", run(build / "crosstune", "--version"))[0]
    name = f"crosstune-{version}-{commit}-linux-{platform.machine()}"
    tarball = folder / f"{name}.tar.gz"
    with tempfile.TemporaryDirectory() as work:
        run(
            "env",
            f"DESTDIR={work}",
            "cmake",
            "--install",
            build,
            "--prefix",
            USUAL_PREFIX,
            "--strip",
        )
        tree = Path(work + USUAL_PREFIX).rename(Path(work) / name)
        carry_libraries(toolchain, tree)
        copy_licences(toolchain, tree / "share/doc/crosstune/licences")
        if found := obstacles_in(tree):
            sys.exit("\n  ".join(["this would not run on RHEL 8:", *found]))
        folder.mkdir(parents=True, exist_ok=True)
        run("tar", "-czf", tarball, "--owner=0", "--group=0", "--mode=go-w,a+rX", "-C", work, name)
    print(tarball)


if __name__ == "__main__":
    main()
