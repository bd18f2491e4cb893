"""No result outlives what it was built from, or is given where it is known to be wrong."""

import json
import subprocess

from harness import ProductTest, Server, scale_source

# P=2 is the faster, and right only while factor() is 1.
BODY = scale_source(
    "if (P == 1) for (volatile int i = 0; i < 20 * n; i = i + 1) {}",
    "if (P == 2) out[0] *= factor();",
)


class NodeFiles(ProductTest):
    def setUp(self):
        super().setUp()
        self.node = self.folder / "on the node"
        self.node.mkdir()

    def header(self, factor):
        (self.node / "factor.h").write_text(f"static int factor() {{ return {factor}; }}\n")

    def archive(self, factor):
        (self.node / "f.cpp").write_text(f"int factor() {{ return {factor}; }}\n")
        script = "g++ -fPIC -c f.cpp && ar rcs libfactor.a f.o"
        subprocess.run(script, shell=True, cwd=self.node, check=True)

    def check_edit(self, kernel, edit):
        edit(1)
        self.assertEqual(self.sweep(kernel)["settings"], {"P": 2})
        self.assertEqual(self.sweep(kernel)["reused"], 2)
        stored = self.query("SELECT * FROM measurements")
        edit(3)
        self.assertTrue(self.json("best", "scale", "--platform=one")["stale"])
        self.assertEqual(self.sweep(kernel, "--db=new.db")["settings"], {"P": 1})
        result = self.sweep(kernel)
        self.assertEqual((result["settings"], result["reused"]), ({"P": 1}, 0))
        best = self.json("best", "scale", "--platform=one")
        self.assertEqual((best["settings"], best["stale"]), ({"P": 1}, False))
        self.assertEqual(self.query("SELECT * FROM measurements")[: len(stored)], stored)
        self.assertEqual(self.json("status", 1)["results"][0]["settings"], {"P": 2})
        edit(1)
        self.assertEqual(self.sweep(kernel)["settings"], {"P": 2})

    def test_a_header_under_an_absolute_path(self):
        kernel = self.write_kernel("#include <factor.h>\n" + BODY, include_paths=[str(self.node)])
        self.check_edit(kernel, self.header)

    def test_a_header_on_cpath(self):
        self.env["CPATH"] = str(self.node)
        self.check_edit(self.write_kernel("#include <factor.h>\n" + BODY), self.header)

    def test_a_header_named_by_its_whole_path(self):
        self.configure({"name": "one", "compiler": "clang++"})
        self.check_edit(self.write_kernel(f'#include "{self.node}/factor.h"\n' + BODY), self.header)

    def test_a_static_library(self):
        self.env["LIBRARY_PATH"] = str(self.node)
        kernel = self.write_kernel("int factor();\n" + BODY, libraries=["factor"])
        self.check_edit(kernel, self.archive)

    def test_a_fortran_include(self):
        self.need("gfortran")
        source = """subroutine scale(out, in, n)
            include "factor.inc"
            integer :: n
            real(8) :: out(n), in(n)
            real(8), volatile :: slow
            do i = 1, (2 - P) * 20 * n; slow = i; end do
            out = in * factor ** (P - 1)
            end subroutine
            """
        kernel = self.write_kernel(
            files={"k.f90": source},
            sources="k.f90",
            language="fortran",
            verify=None,
            include_paths=[str(self.node)],
        )
        self.check_edit(
            kernel, lambda f: (self.node / "factor.inc").write_text(f"parameter (factor = {f})\n")
        )

    def test_an_opencl_header(self):
        self.use_backend("opencl")
        source = f"""#include "{self.node}/factor.h"
            kernel void scale(global double* out, global const double* in, int n) {{
                for (volatile int i = 0; i < (2 - P) * 200 * n; ++i) {{}}
                for (int i = 0; i < n; ++i) out[i] = in[i] * (P == 2 ? factor() : 1);
            }}"""
        kernel = self.write_kernel(
            files={"k.cl": source}, sources="k.cl", language="opencl", verify=None, grid=1, block=1
        )
        self.check_edit(kernel, self.header)

    def test_what_a_commands_build_reads(self):
        program = """#include <factor.h>
            #include <stdio.h>
            int main() { printf("took %d, gave %d\\n", 3 - P, P == 2 ? factor() : 1); }"""
        kernel = self.write_command(
            {"a.c": program, "build.sh": f"gcc -I'{self.node}' -DP=$1 a.c"},
            sources=["a.c", "build.sh"],
            build=["sh", "build.sh", "{P}"],
            run=["./a.out"],
            time={"pattern": r"took (\d)", "unit": "ms"},
            verify={"pattern": r"gave (\d)", "expected": 1},
        )
        self.check_edit(kernel, self.header)

    def test_a_script_that_a_command_runs(self):
        script = self.node / "run.sh"
        kernel = self.write_command(
            {},
            run=["sh", str(script), "{P}"],
            time={"pattern": r"took (\d)", "unit": "ms"},
            verify={"pattern": r"gave (\d)", "expected": 1},
        )
        text = "echo took $((3 - $1)), gave $(($1 == 2 ? %d : 1))"
        self.check_edit(kernel, lambda factor: script.write_text(text % factor))

    def test_another_header_of_the_same_name(self):
        kernel = self.write_kernel("#include <factor.h>\n" + BODY)
        self.env["CPATH"] = f"{self.folder / 'first'}:{self.node}"
        (self.folder / "first").mkdir()
        self.sweep(kernel, code=1)
        self.header(1)
        self.assertEqual(self.sweep(kernel)["settings"], {"P": 2})
        self.sweep(kernel, "--problem=n=500")
        (self.folder / "first/factor.h").write_text("static int factor() { return 3; }")
        self.assertEqual(self.sweep(kernel)["settings"], {"P": 1})
        other = self.json("best", "scale", "--platform=one", "--problem=n=500")
        self.assertEqual((other["match"], other["settings"]), ("nearest_problem", {"P": 1}))

    def test_an_export_says_which_of_its_bests_are_stale(self):
        kernel = self.write_kernel(f'#include "{self.node}/factor.h"\n' + BODY)
        self.header(1)
        self.sweep(kernel, "--problem=n=500")
        self.assertEqual(self.command("export", "scale", "--format=settings").stderr, "")
        self.header(3)
        self.sweep(kernel)
        remark = self.command("export", "scale", "--format=settings").stderr
        self.assertIn("n=500 on one is stale", remark)

    def test_a_cause_that_no_build_shows_still_unseats_the_best(self):
        factor = '#include <cstdlib>\nint factor() { return getenv("BROKEN") ? 3 : 1; }\n'
        kernel = self.write_kernel(factor + BODY)
        self.assertEqual(self.sweep(kernel)["settings"], {"P": 2})
        self.env["BROKEN"] = "1"
        self.assertEqual(self.sweep(kernel)["settings"], {"P": 1})

    def test_a_standing_agent_checks_the_best_again_by_itself(self):
        self.header(1)
        server = Server(self, "--lease", 2)
        self.start("agent")
        server.wait_for_agents(1)
        kernel = self.write_kernel("#include <factor.h>\n" + BODY, include_paths=[str(self.node)])
        self.assertEqual(self.sweep(kernel)["settings"], {"P": 2})
        self.header(3)
        question = "/v1/best?kernel=scale&platform=one"
        self.wait_for(lambda: server.get(question)["settings"] == {"P": 1})
        listed = server.get("/v1/measurements?kernel=scale")["measurements"]
        self.assertEqual([entry["outdated"] for entry in listed], [True] * 6 + [False] * 2)


class Folders(ProductTest):
    SOURCE = scale_source("for (volatile int i = 0; i < (3 - P) * 20 * n; i = i + 1) {}")

    def test_a_value_that_a_folder_no_longer_lists_is_never_given(self):
        self.configure({"name": "one"}, {"name": "two"})
        self.command("sweep", self.write_kernel(self.SOURCE, parameters={"P": [1, 2, 3]}))
        self.write_kernel(self.SOURCE, parameters={"P": [1, 2]})
        self.assertIn("has been edited", self.command("best", "scale").stderr)
        for _ in range(2):
            for question in ([], ["--platform=two"], ["--problem=n=5"], ["--platform=new"]):
                self.assertNotEqual(self.json("best", "./kernel", *question)["settings"], {"P": 3})
            exported = json.loads(self.command("export", "./kernel", "--format=settings").stdout)
            self.assertNotIn({"P": 3}, exported["settings"])
            self.command("sweep", "kernel", "--platform=one")
        self.assertEqual(self.json("matrix", "./kernel")["bests"], {"one": {"P": 2}})

    def test_a_name_beside_an_edited_folder_says_so(self):
        self.sweep(self.write_kernel(self.SOURCE))
        self.assertEqual(self.command("best", "scale").stderr, "")
        self.write_kernel(self.SOURCE + "// edited")
        self.assertIn("./kernel has been edited", self.json("best", "scale")["note"])
        self.assertIn("has been edited", self.command("export", "scale", "--format=header").stderr)


class OtherSizes(ProductTest):
    def test_what_is_wrong_for_one_size_serves_no_size_that_it_has_not_run(self):
        self.configure({"name": "one"}, {"name": "two"})
        kernel = self.copy_case("reported/wrong-at-another-size")
        source = (kernel / "k.cpp").read_text()
        slow = "if (T == 1) for (volatile int i = 0; i < 20 * n; i = i + 1) {}\n    for (int b"
        (kernel / "k.cpp").write_text(source.replace("for (int b", slow))
        manifest = json.loads((kernel / "kernel.json").read_text())
        manifest["parameters"] = {"T": [8, 16, 32, 64, 128, 256, 1]}
        (kernel / "kernel.json").write_text(json.dumps(manifest))
        self.command("sweep", kernel, "--problem=n=4096")
        self.command("sweep", kernel, "--problem=n=100", "--platform=one")
        self.command("export", kernel, "--format=settings", "--problem=n=4096", "-o", "file.json")
        for source in ([], ["--settings=file.json"]):
            for platform in ("one", "two", "new"):
                best = self.json(
                    "best", kernel, "--problem=n=4100", "--platform", platform, *source
                )
                self.assertEqual(best["settings"], {"T": 1}, (platform, source))
        self.assertNotEqual(self.json("best", kernel, "--platform=one")["settings"], {"T": 1})
