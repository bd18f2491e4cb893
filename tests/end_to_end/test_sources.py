"""Sources in folders and globs, and whole build trees."""

import os
import shlex
import subprocess

from harness import ProductTest, Server, scale_source

PROGRAM = """#include <cstdio>
#include <site.h>
#include "lib/twice.h"
int main(int, char** words) { std::printf("%s gives %d\\n", words[1], twice(TILE) / TILE + SITE); }
"""
CMAKE = """cmake_minimum_required(VERSION 3.20)
project(demo CXX)
set(TILE 8 CACHE STRING "")
add_executable(demo src/main.cpp src/lib/twice.cpp)
target_compile_definitions(demo PRIVATE TILE=${TILE})
target_include_directories(demo PRIVATE %s)
"""


class Sources(ProductTest):
    def version(self, kernel):
        self.sweep(kernel, "--budget", 1)
        return self.json("kernels")["kernels"][0]["version"]

    def test_folders_and_globs_bring_the_languages_sources_through_a_server(self):
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        files = {
            "src/a/scale.cpp": "int two();\n" + scale_source("n *= two() / 2;"),
            "src/b/two.cc": "int two() { return 2; }",
            "src/notes.txt": "not code",
            "src/.old/two.cpp": "int two() { return 3; }",
            "other/broken.cpp": "not code",
        }
        for sources in (
            "src",
            "./src/",
            "src/**/*",
            ["src/a/scale.cpp", "src/?/*.c*"],
            "../kernel/src",
        ):
            with self.subTest(sources):
                result = self.sweep(self.write_kernel(files=files, sources=sources))
                self.assertEqual(result["counts"], {"ok": 2}, result["failures"])
        for sources, cause in (
            ("src/*.cpp", '"src/*.cpp" has no cpp source'),
            ("none/*", "cannot find"),
        ):
            done = self.command("sweep", self.write_kernel(sources=sources), code=2)
            self.assertIn(cause, done.stderr)

    def test_fortran_files_are_compiled_after_the_modules_that_they_use(self):
        self.need("gfortran")
        user = """subroutine scale(out, in, n)
              use, non_intrinsic :: z_factor, only: factor
              real(8) :: out(n), in(n)
              out = factor * in + 0 * P
            end subroutine"""
        module = "module z_factor\n  real(8), parameter :: factor = 2\nend module\n"
        files = {"src[1]/a.F90": user, "src[1]/z.f90": module}
        kernel = self.write_kernel(files=files, language="fortran", sources="src[1]", verify=None)
        self.assertEqual(self.sweep(kernel)["counts"], {"ok": 2})

    def test_a_folder_leaves_out_secrets_databases_and_what_was_built(self):
        files = {"run.sh": "ls -A . */ | tr '\\n' ' '; exit $1"}
        kernel = self.write_command(
            files,
            sources=".",
            run="sh run.sh {P}",
            parameters={"P": [0, 1]},
            verify={"pattern": "run"},
        )
        before = self.version(kernel)
        for name in ("build", "state/cache"):
            (kernel / name).mkdir(parents=True)
        for name in (
            "token",
            "a.sqlite.lock",
            "sweep.log",
            "state/cache/in-use.lock",
            "state/made",
        ):
            (kernel / name).write_text("private")
        for name in (
            ".env",
            "my.db.token",
            "results.db-wal",
            "build/CMakeCache.txt",
            "build/made.h",
        ):
            (kernel / name).write_text("private")
        (kernel / "stale.o").write_bytes(b"\x7fELF" + bytes(60))
        os.mkfifo(kernel / "pipe")
        (kernel / "loop").symlink_to(kernel)
        self.assertEqual(self.version(kernel), before)
        self.write_program("data/table.db", "input")
        (kernel / "linked").symlink_to(self.folder / "data")
        self.assertNotEqual(self.version(kernel), before)

    def test_a_cmake_tree_is_swept_and_best_gives_lines_that_work(self):
        self.need("cmake")
        header = self.folder / "site/site.h"
        header.parent.mkdir()
        files = {
            "CMakeLists.txt": CMAKE % header.parent,
            "src/main.cpp": PROGRAM,
            "src/lib/twice.h": "int twice(int);",
            "src/lib/twice.cpp": "int twice(int x) { return 2 * x; }",
        }
        for generator in ("Unix Makefiles", "Ninja"):
            header.write_text("#define SITE 0\n")
            configure = [
                "cmake",
                "-B",
                "build",
                "-G",
                generator,
                "-DTILE={tile}",
                "-DCMAKE_CXX_COMPILER={cxx}",
            ]
            kernel = self.write_command(
                files,
                folder=generator,
                sources=".",
                parameters={"tile": [4]},
                build=[configure, ["cmake", "--build", "build"]],
                run=["build/demo", "it's; {n}"],
                verify={"pattern": r"gives (\d+)", "expected": 2},
            )
            self.assertEqual(self.sweep(kernel)["counts"], {"ok": 1})
            lines = self.command("best", kernel, "--platform=one").stdout.splitlines()
            script = [
                line.split(None, 1)[1] for line in lines if line.split()[0] in ("build", "run")
            ]
            self.assertIn("-DTILE=4", shlex.split(script[0]))
            output = subprocess.check_output(" && ".join(script), shell=True, cwd=kernel, text=True)
            self.assertTrue(output.endswith("it's; 1009 gives 2\n"), output)
            header.write_text("#define SITE 1\n")
            self.assertEqual(self.sweep(kernel, code=1)["counts"], {"wrong_result": 1})
