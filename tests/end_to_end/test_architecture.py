"""The direction of dependencies between the top-level folders, read from #include lines."""

import re
import unittest
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PORTABLE = ROOT / "kernels" / "include"
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)

MAY_USE = {
    "schema": set(),
    "kernels": set(),
    "tuner": {"schema", "kernels"},
    "server": {"schema", "kernels", "tuner"},
    "agent": {"schema", "kernels", "tuner"},
    "clients": {"schema", "kernels", "tuner", "server", "agent"},
}

# These take seconds to parse, so few sources may see them.
HEAVY = ("boost/", "nlohmann/")
MAY_BE_HEAVY = {
    "schema/detail/json.hpp",
    "schema/detail/json_mapping.hpp",
    "tuner/kernel/manifest_node.hpp",
}

SOCKETS = ("sys/socket.h", "sys/un.h", "netinet/", "arpa/", "netdb.h", "boost/asio", "boost/beast")
SQL = ("sqlite3",)
PROCESSES = ("unistd.h", "spawn.h", "sys/wait.h", "sys/prctl.h", "dlfcn.h", "boost/process")


def code_in(folder: str) -> list[Path]:
    files = (file for file in (ROOT / folder).rglob("*") if "node_modules" not in file.parts)
    return sorted(file for file in files if file.suffix in {".c", ".h", ".cpp", ".hpp"})


def name_of(file: Path) -> str:
    return file.relative_to(ROOT).as_posix()


@cache
def includes_of(file: Path) -> tuple[set[Path], set[str]]:
    """The project's files, and the names of all others."""
    own, others = set(), set()
    for name in INCLUDE.findall(file.read_text(encoding="utf-8")):
        found = [path / name for path in (file.parent, ROOT, PORTABLE) if (path / name).is_file()]
        if found:
            own.add(found[0].resolve())
        else:
            others.add(name)
    return own, others


def outside_headers(file: Path) -> set[str]:
    """Those included directly or through the project's headers."""
    seen, pending = {file}, [file]
    while pending:
        new = includes_of(pending.pop())[0] - seen
        seen |= new
        pending += new
    return {name for reached in seen for name in includes_of(reached)[1]}


def uses(files: list[Path], prefixes: tuple[str, ...]) -> list[str]:
    return [
        f"{name_of(file)} reaches <{name}>"
        for file in files
        for name in sorted(outside_headers(file))
        if name.startswith(prefixes)
    ]


class ArchitectureTest(unittest.TestCase):
    maxDiff = None

    def test_the_scan_follows_project_headers(self) -> None:
        self.assertIn("nlohmann/json.hpp", outside_headers(ROOT / "tuner/kernel/kernel.cpp"))
        self.assertIn("omp.h", outside_headers(PORTABLE / "crosstune/portable.hpp"))

    def test_includes_follow_the_arrows(self) -> None:
        backwards = [
            f"{name_of(file)} includes {name_of(header)}"
            for folder, allowed in MAY_USE.items()
            for file in code_in(folder)
            for header in sorted(includes_of(file)[0])
            if header.relative_to(ROOT).parts[0] not in allowed | {folder}
        ]
        self.assertEqual(backwards, [])

    def test_the_portable_library_includes_only_openmp(self) -> None:
        for file in code_in("kernels/include"):
            # They are for applications. A header that included them would fail here.
            if name_of(file).startswith("kernels/include/crosstune/algorithms"):
                continue
            with self.subTest(name_of(file)):
                self.assertLessEqual(outside_headers(file), {"omp.h"})

    def test_the_tuner_has_no_sockets_sql_or_processes(self) -> None:
        self.assertEqual(uses(code_in("tuner"), SOCKETS + SQL + PROCESSES), [])

    def test_one_module_writes_to_the_table_of_jobs(self) -> None:
        # A statement may go on in the next string literal.
        write = re.compile(r'\b(INTO|UPDATE([\s"]+OR[\s"]+\w+)?|DELETE[\s"]+FROM)[\s"]+jobs\b')
        files = code_in("server") + code_in("clients")
        writers = [name_of(file) for file in files if write.search(file.read_text())]
        self.assertEqual(writers, ["server/scheduler/jobs.cpp"])

    def test_nested_aggregates_name_their_type(self) -> None:
        # With `{.a = {.b = x}, .c = f()}`, GCC 12 destroys `a` twice if f() throws.
        nested = re.compile(r"[{,]\s*\.\w+ = \{\s*\.")
        files = [
            file
            for part in ("schema", "tuner", "server", "agent", "clients")
            for file in code_in(part)
        ]
        self.assertEqual([name_of(file) for file in files if nested.search(file.read_text())], [])

    def test_headers_keep_boost_and_json_to_themselves(self) -> None:
        headers = [
            file
            for folder in MAY_USE
            for file in code_in(folder)
            if file.suffix in {".h", ".hpp"} and name_of(file) not in MAY_BE_HEAVY
        ]
        self.assertEqual(uses(headers, HEAVY), [])


if __name__ == "__main__":
    unittest.main()
