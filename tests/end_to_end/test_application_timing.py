"""Applications whose regions have a best that only idle cores show."""

import unittest
from pathlib import Path

from applications import ApplicationTest
from harness import BINARY, CASES


class ApplicationTimingTest(ApplicationTest):
    def setUp(self):
        super().setUp()
        del self.env["OMP_WAIT_POLICY"]
        self.env["OMP_SCHEDULE"] = "static"

    def launched(self, *line):
        return self.command("run", "--", *line, "show").stdout.splitlines()[-1]

    def test_three_regions_get_three_answers_in_five_runs(self):
        for compiler in ("gcc", "clang"):
            with self.subTest(compiler):
                app = self.build("three.c", compiler=compiler, name=compiler)
                result, regions = self.tune(app, "40000")
                report = result["application"]
                self.assertEqual(regions["contended"]["settings"], {"threads": 1}, report)
                self.assertEqual(regions["even"]["settings"], {"threads": 2}, report)
                self.assertEqual(regions["uneven"]["settings"]["schedule"], "dynamic", report)
                self.assertEqual(regions["uneven"]["problem"], {"n": 32})
                self.assertEqual(regions["even"]["kernel"], f"{compiler}:even:{compiler}.c:28")
                self.assertLessEqual(report["tuning_runs"], 5)
                self.assertTrue(report["kept"], report)
                self.assertGreater(result["gain_interval"]["low"], 1)
                self.assertEqual(self.launched(app, "40000"), "teams 1 2 2, schedule 2")

        # Far longer calls get their threads back, and keep the schedule.
        self.assertEqual(self.launched("./gcc", "600000"), "teams 2 2 2, schedule 2")
        library = str(Path(BINARY).with_name("libcrosstune_preload.so"))
        printed = self.program("./gcc", "40000", "show", LD_PRELOAD=library)
        self.assertIn("teams 1 2 2, schedule 2", printed)

        # Lines move, the linker moves all code, and one region changes.
        text = (CASES / "regions/three.c").read_text().replace("? 32000", "? 31000")
        self.build("int ahead[99];\nint moved(int i) { return ahead[i]; }\n" + text, name="gcc")
        self.assertEqual(self.launched("./gcc", "40000"), "teams 1 2 2, schedule 1")
        versions = {one["name"]: one["version"] for one in self.json("kernels")["kernels"]}
        result, regions = self.tune("./gcc", "40000")
        self.assertEqual(regions["even"]["version"], versions["gcc:even:gcc.c:28"])
        self.assertEqual(regions["even"]["kernel"], "gcc:even:gcc.c:30")
        self.assertNotEqual(regions["uneven"]["version"], versions["gcc:uneven:gcc.c:36"])
        self.assertEqual(result["reused"], 4)
        best = self.json("best", "gcc:contended:gcc.c:16", "--platform", "one")
        self.assertEqual((best["settings"], best["match"]), ({"threads": 1}, "exact"))

    def test_regions_that_depend_on_their_team_are_left_alone(self):
        app = self.build("unsafe.c")
        result, regions = self.tune(app)
        reasons = {name: region["reason"] for name, region in regions.items()}
        self.assertRegex(reasons["counts_threads"], r"the output has \d+ for 1200000 in .totals")
        self.assertIn("num_threads", reasons["states_threads"])
        self.assertIn("by thread number", reasons["divides_by_number"])
        self.assertIn("threadprivate", reasons["keeps_private"])
        self.assertIn("omp_get_max_threads", reasons["has_slots"])
        self.assertEqual([name for name in regions if regions[name]["changed"]], ["safe"])
        self.assertEqual(self.command("run", "--", app).stdout, self.program(app))

    def test_a_region_that_is_wrong_for_some_input_is_never_changed_again(self):
        app = self.build(
            """#include <omp.h>
            #include <stdio.h>
            long total, teams;
            void contends(void) {
            #pragma omp parallel for
                for (int i = 0; i < 40000; ++i) {
            #pragma omp atomic
                    total += 1;
                    if (i == 0) teams += omp_get_num_threads();
                }
            }
            int main(int count, char** words) {
                for (int step = 0; step < 200; ++step) contends();
                const int tells = fopen("tell", "r") || words[1][0] == '9';
                printf("total %ld %ld\\n", total, tells ? teams : 0);
            }"""
        )
        told = self.program(app, "9")
        for size, makes_file in ("9", False), ("1", True):
            self.env["CROSSTUNE_DB"] = str(self.folder / f"{size}.db")
            self.assertTrue(self.tune(app, "1")[0]["application"]["kept"])
            if makes_file:
                (self.folder / "tell").touch()
            self.assertFalse(self.tune(app, size)[0]["application"]["kept"])
            (self.folder / "tell").touch()
            self.assertEqual(self.command("run", "--", app, "2").stdout, told)
            (self.folder / "tell").unlink()

    def test_a_move_names_the_regions_that_lose(self):
        """Clang's default schedule is static, and GCC's is dynamic."""
        self.need("clang++")
        del self.env["OMP_SCHEDULE"]
        self.configure({"name": "g", "compiler": "g++"}, {"name": "c", "compiler": "clang++"})
        manifest = """{"name": "app", "language": "application", "source": "three.c",
            "problem": {"n": 20000}, "run": "./app {n}",
            "build": "{cxx} -x c -O2 -g -fopenmp three.c -o app -lm"}"""
        files = {"three.c": (CASES / "regions/three.c").read_text(), "kernel.json": manifest}
        self.command("sweep", self.write_kernel(files=files))
        cells = {cell["source"]: cell for cell in self.json("matrix", "app")["cells"]}
        self.assertEqual({cell["status"] for cell in cells.values()}, {"measured"}, cells)
        self.assertEqual(cells["g"]["regions"][0]["kernel"], "app:uneven:three.c:36", cells)
        self.assertLess(cells["g"]["efficiency"], 0.9)
        self.assertGreater(cells["g"]["efficiency"], cells["g"]["regions"][0]["efficiency"])
        self.assertIn("app:uneven:three.c:36 adds", self.command("matrix", "app").stdout)
        self.assertEqual(len(self.json("matrix", "app:uneven:three.c:36")["cells"]), 2)
        self.command("advise", "app:uneven:three.c:36", "--from", "g")
        self.assertIn("app:even", self.command("advise", "app", "--from", "g", code=2).stderr)

    def test_the_ranks_of_a_job_get_one_answer(self):
        self.need("mpirun")
        self.env.update(OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1")
        # With more threads than cores, one thread is best by far.
        self.env["OMP_WAIT_POLICY"] = "passive"
        text = """#include <omp.h>
        #include <stdio.h>
        int team, cells[8];
        void step(void) {
        #pragma omp parallel for
            for (int i = 0; i < 8; ++i) cells[i] += i, team = omp_get_num_threads();
        }
        int main(int count, char** words) {
            for (int i = 0; i < 15000; ++i) step();
            printf("cell %d\\n", count > 1 ? team : cells[7]);
        }"""
        line = ["mpirun", "--oversubscribe", "--bind-to", "none", "-np", "2", self.build(text)]
        result, regions = self.tune(*line)
        self.assertEqual(result["problem"], {"np": 2})
        self.assertEqual(regions["step"]["calls"], 15000)
        self.assertEqual(self.command("run", "--", *line, "show").stdout, "cell 1\ncell 1\n")
        within = [*line[:-1], BINARY, "run", "--", line[-1], "show"]
        self.assertEqual(self.program(*within), "cell 1\ncell 1\n")


if __name__ == "__main__":
    unittest.main()
