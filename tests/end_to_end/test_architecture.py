"""The direction of dependencies between folders, read from #include lines."""

import re
import unittest
from collections import Counter
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PORTABLE = ROOT / "kernels" / "include"
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)

MAY_USE = {
    "system": set(),
    "schema": {"system"},
    "kernels": set(),
    "tuner": {"system", "schema", "kernels"},
    "server": {"system", "schema", "kernels", "tuner"},
    "agent": {"system", "schema", "kernels", "tuner"},
    "clients": {"system", "schema", "kernels", "tuner", "server", "agent"},
}
PRODUCT = [folder for folder in MAY_USE if folder != "kernels"]

# The folders within a folder. Each may include those after it.
LAYERS = {
    "tuner": "figures lookup analysis regions search exchange package manifest statistics space "
    "kernel expression",
    "server": "http service auth routes upkeep imports scheduler queries store",
    "agent": "daemon jobs worker build monitor profiler languages backends arrays platform "
    "preload",
    "clients": "cli slurm cpp node transport translator dashboard templates",
}
MOST_FILES = 20
# These add to `encode` and `decode`, which only a namespace around those may do, or hold `main`.
OUTER = {"wire.cpp", "device_fields.hpp", "main.cpp"}

# These take seconds to parse, so few sources may see them.
HEAVY = ("boost/", "nlohmann/json.hpp")
MAY_BE_HEAVY = {
    "schema/json/json.hpp",
    "tuner/manifest/manifest_node.hpp",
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
        self.assertIn("nlohmann/json.hpp", outside_headers(ROOT / "tuner/manifest/manifest.cpp"))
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

    def test_includes_follow_the_arrows_within_each_folder(self) -> None:
        backwards = []
        for top, layers in LAYERS.items():
            order = layers.split()
            for file in code_in(top):
                layer = file.relative_to(ROOT / top).parts[0]
                self.assertIn(layer, order, f"{name_of(file)} is in no layer")
                above = tuple(f"{top}/{name}/" for name in order[: order.index(layer)])
                backwards += [
                    f"{name_of(file)} includes {name_of(header)}"
                    for header in sorted(includes_of(file)[0])
                    if name_of(header).startswith(above)
                ]
        self.assertEqual(backwards, [])

    def test_the_schema_does_no_input_or_output(self) -> None:
        used = {name_of(header) for file in code_in("schema") for header in includes_of(file)[0]}
        self.assertEqual(
            {name for name in used if name.startswith("system/")},
            {"system/errors.hpp", "system/hash.hpp", "system/text.hpp"},
        )

    def test_no_folder_has_too_many_files(self) -> None:
        counts = Counter(name_of(file.parent) for top in MAY_USE for file in code_in(top))
        self.assertEqual({name: n for name, n in counts.items() if n > MOST_FILES}, {})

    def test_each_library_has_its_own_namespace(self) -> None:
        opening = re.compile(r"^namespace crosstune::(?:inline )?(\w+)", re.MULTILINE)
        for top in PRODUCT:
            for file in code_in(top):
                parts = file.relative_to(ROOT).parts
                if not {"include", "templates", "tools"} & set(parts) and file.name not in OUTER:
                    library = parts[1] if top in LAYERS else top
                    found = set(opening.findall(file.read_text()))
                    self.assertEqual(found, {{"cpp": "client"}.get(library, library)}, file)

    def test_only_the_back_ends_name_a_back_end(self) -> None:
        naming = re.compile(r"\bBackend::(?!unknown)")
        files = [file for top in PRODUCT for file in code_in(top)]
        outside = {name_of(file) for file in files if naming.search(file.read_text())}
        self.assertEqual(
            {name for name in outside if not re.match(r"agent/backends/\w+/", name)},
            {
                # The two tables.
                "schema/backend.hpp",
                "tuner/kernel/language.hpp",
                # These are about one vendor's tools or files.
                "agent/profiler/application/gpu_launch_device.cpp",
                "agent/profiler/application/launch_device.cpp",
                "clients/cli/views/counters_view.cpp",
                "tuner/exchange/formats/clblast.cpp",
            },
        )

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
        files = [file for top in PRODUCT for file in code_in(top)]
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
