"""What an ELF file needs that a minimal RHEL 8 lacks."""

import os
import re
import subprocess
from pathlib import Path

NODE_LIBRARIES = re.compile(r"(lib(c|m|dl|rt|pthread|util|gcc_s)|ld-linux[\w-]*|ld64)\.so\.\d")
NEWEST_VERSIONS = {"GLIBC": (2, 28), "GCC": (7, 0, 0)}


def elf_files(tree: Path) -> list[Path]:
    files = (file for file in sorted(tree.rglob("*")) if file.is_file() and not file.is_symlink())
    return [file for file in files if file.read_bytes().startswith(b"\x7fELF")]


def is_old_enough(version: str) -> bool:
    found = re.fullmatch(r"(GLIBC|GCC)_([\d.]+)", version)
    return found is not None and tuple(map(int, found[2].split("."))) <= NEWEST_VERSIONS[found[1]]


def obstacles(file: Path, tree: Path) -> list[str]:
    command = ["readelf", "--wide", "--dynamic", "--version-info", str(file)]
    text = subprocess.check_output(command, text=True, env=os.environ | {"LC_ALL": "C"})
    found = []
    folders = []
    for entry in ":".join(re.findall(r"\(R(?:UN)?PATH\).*\[(.+)\]", text)).split(":"):
        folder = Path(entry.replace("$ORIGIN", str(file.parent))).resolve()
        if entry.startswith("$ORIGIN") and folder.is_relative_to(tree.resolve()):
            folders.append(folder)
        elif entry:
            found.append(f"looks for libraries in {entry}")
    for name in re.findall(r"\(NEEDED\).*\[(.+)\]", text):
        if not NODE_LIBRARIES.fullmatch(name) and not any((f / name).exists() for f in folders):
            found.append(f"needs {name}")
    for version in sorted(set(re.findall(r"Name: (\S+) +Flags:", text))):
        if not is_old_enough(version):
            found.append(f"needs {version}")
    return [f"{file.relative_to(tree)} {obstacle}" for obstacle in found]


def obstacles_in(tree: Path) -> list[str]:
    return [obstacle for file in elf_files(tree) for obstacle in obstacles(file, tree)]
