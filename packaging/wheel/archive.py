#!/usr/bin/env python3
"""archive.py TARBALL FOLDER repacks the tarball as a wheel in FOLDER, and prints its path.

It needs only the standard library, so that pip can build from a git URL with no package index.
"""

from __future__ import annotations

import base64
import hashlib
import platform
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Of an installation, these go under `crosstune/prefix`. The command finds its libraries in ../lib.
CARRIED = (
    "bin/*",
    "lib/libcrosstune_*.so",
    "lib/crosstune/*.so*",
    "share/doc/crosstune/LICENSE",
    "share/doc/crosstune/licences/**/*",
)
ENTRY_POINTS = "[console_scripts]\ncrosstune = crosstune.__main__:main\n"


def project_field(name: str) -> str:
    text = (ROOT / "clients/python/pyproject.toml").read_text()
    return str(re.findall(rf'(?m)^{name} = "(.*)"$', text)[0])


def metadata() -> str:
    fields = {
        "Metadata-Version": "2.1",
        "Name": project_field("name"),
        "Version": project_field("version"),
        "Summary": project_field("description"),
        "Requires-Python": project_field("requires-python"),
        "Requires-Dist": "numpy>=1.22",
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items())


def members_of(prefix: Path) -> dict[str, Path]:
    package = prefix / "lib/crosstune/python/crosstune"
    members = {f"crosstune/{path.relative_to(package)}": path for path in package.rglob("*")}
    for pattern in CARRIED:
        members |= {f"crosstune/prefix/{p.relative_to(prefix)}": p for p in prefix.glob(pattern)}
    if not {"crosstune/libcrosstune.so", "crosstune/prefix/bin/crosstune"} <= set(members):
        sys.exit(f"{prefix} holds no installation of crosstune")
    return {name: path for name, path in sorted(members.items()) if path.is_file()}


def write_wheel(prefix: Path, system: str, folder: Path) -> Path:
    """`system` is the platform tag without its processor, such as `linux`."""
    name = f"{project_field('name')}-{project_field('version')}"
    tag = f"py3-none-{system}_{platform.machine()}"
    members = members_of(prefix)
    contents = {member: path.read_bytes() for member, path in members.items()}
    for file, text in {
        "METADATA": metadata(),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: crosstune\nRoot-Is-Purelib: false\nTag: {tag}\n",
        "entry_points.txt": ENTRY_POINTS,
    }.items():
        contents[f"{name}.dist-info/{file}"] = text.encode()
    record = ""
    for member, content in contents.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        record += f"{member},sha256={digest},{len(content)}\n"
    contents[f"{name}.dist-info/RECORD"] = f"{record}{name}.dist-info/RECORD,,\n".encode()

    folder.mkdir(parents=True, exist_ok=True)
    wheel = folder / f"{name}-{tag}.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for member, content in contents.items():
            entry = zipfile.ZipInfo(member)
            entry.external_attr = (0o100755 if "/bin/" in member else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel


def main() -> None:
    tarball, folder = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as work:
        subprocess.run(["tar", "-xzf", tarball, "-C", work, "--strip-components=1"], check=True)
        print(write_wheel(Path(work), "manylinux_2_28", folder))


if __name__ == "__main__":
    main()
