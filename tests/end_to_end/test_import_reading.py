"""Ordinary files are read as their writers meant them. The figures are made up."""

import json

from harness import CASES, ProductTest, Server

IMPORTS = CASES / "imports"


def cache(device, objective, entries):
    """A Kernel Tuner cache, from each value of `p` to its time and its objective."""
    rows = {str(p): {"p": p, "time": t, objective: value} for p, (t, value) in entries.items()}
    header = {"device_name": device, "kernel_name": "k", "problem_size": 8}
    return json.dumps({**header, "tune_params_keys": ["p"], "cache": rows, "objective": objective})


class ImportTest(ProductTest):
    def put(self, text, *options, name="file", code=0):
        (self.folder / name).write_text(text)
        return self.json("import", name, *options, code=code)

    def best(self, platform, *options, kernel="k"):
        return self.json("best", kernel, "--platform", platform, *options)

    def cells(self, *options):
        cells = self.json("matrix", "k", *options)["cells"]
        return {cell["source"] + cell["destination"]: cell["efficiency"] for cell in cells}

    def platforms(self):
        return [name for (name,) in self.query("SELECT name FROM platforms ORDER BY name")]


class ReportedCases(ImportTest):
    def take(self, case, *options, code=0):
        return self.command("import", *sorted((IMPORTS / case).iterdir()), *options, code=code)

    def test_a_searchs_clock_is_not_the_time(self):
        names = ("--kernel=k", "--platform=A")
        question = self.take("csv-elapsed-column", *names, code=2).stderr
        for part in ('"objective" or "elapsed_sec"', "--column objective=time_s"):
            self.assertIn(part, question)
        said = self.take("csv-elapsed-column", *names, "--column", "objective=time_s").stdout
        for part in ("time, in s: objective", "parameters: BLOCK", "left out: elapsed_sec"):
            self.assertIn(part, said)
        self.assertEqual(self.best("A")["settings"], {"BLOCK": 16})

    def test_a_measured_column_is_no_parameter(self):
        self.take("csv-measured-column")
        self.assertEqual(self.cells(), {"AB": 0.75, "BA": 0.5})

    def test_a_caches_objective(self):
        self.take("cache-other-objective")
        self.assertEqual(self.best("Card 1", kernel="axpy")["settings"], {"clock": 900})

    def test_a_t4_time_under_another_name(self):
        self.take("t4-objective-name", "--kernel=k", "--platform=A")
        best = self.best("A")
        self.assertEqual((best["settings"], best["time_ns"]), ({"block": 64}, 1e5))

    def test_a_t4_files_device(self):
        self.take("t4-metadata-device", "--kernel=k")
        self.assertEqual(
            self.json("matrix", "k")["bests"], {"GPU A": {"block": 32}, "GPU B": {"block": 64}}
        )

    def test_a_no_break_space(self):
        self.command("import", IMPORTS / "nbsp-in-name/results.csv")
        self.assertEqual(self.json("matrix", "k")["bests"], {"Card One": {"tile": 16}})
        scores = self.json("score", IMPORTS / "nbsp-in-name/scores.csv")
        self.assertEqual(scores["platforms"], ["Xeon Gold", "Radeon Pro"])

    def test_a_file_with_no_size(self):
        self.take("import-without-size")
        self.put("kernel,platform,tile,time_ms\nk,B,16,1\n")
        for problem, tile in (("n=9000", 32), ("", 32), ("n=9001", 32), ("none", 16)):
            best = self.best("A100", "--problem", problem)
            self.assertEqual(best["settings"], {"tile": tile})


class Objectives(ImportTest):
    def check_reports(self):
        self.assertEqual(self.cells(), {"AB": 0.25, "BA": 0.5})
        self.assertEqual([self.best(p)["settings"] for p in "AB"], [{"p": 1}, {"p": 2}])
        self.assertEqual(self.json("advise", "k", "--from=A")["moves"][0]["efficiency"], 0.25)
        self.assertEqual(self.json("portable", "k")["by_worst_case"]["settings"], {"p": 3})
        self.assertEqual(self.best("A", "--problem=x=9")["settings"], {"p": 1})
        self.command("explain", "k")
        self.command("report")
        self.command("integrity")

    def test_every_report_and_export_follows_the_objective(self):
        self.put(cache("A", "GFLOP/s", {1: (9, 8), 2: (1, 4), 3: (5, 6)}))
        self.put(cache("B", "GFLOP/s", {1: (1, 2), 2: (9, 8), 3: (5, 6)}))
        self.check_reports()
        self.assertIn("B,tuned on A,0.5\n", self.command("export", "k", "--format=p3").stdout)
        exports = [self.command("export", "k", "--format", f).stdout for f in ("t4", "csv")]
        for number, text in enumerate(exports):
            self.env["CROSSTUNE_DB"] = str(self.folder / f"{number}.db")
            self.put(text)
            self.check_reports()

    def test_results_need_no_time(self):
        rows = "A,1,8\nA,2,4\nA,3,6\nB,1,2\nB,2,8\nB,3,6\n"
        self.put("device,p,gflops\n" + rows, "--kernel=k", "--problem=x=8")
        self.check_reports()
        self.assertIsNone(self.best("A")["time_ns"])
        summary = Server(self).get("/v1/summary?kernel=k")["platforms"][0]
        self.assertEqual((sum(summary["histogram"]), summary["median_time_ns"]), (3, None))

    def test_an_unclear_or_a_second_objective_is_asked_about(self):
        text = cache("A", "merit", {1: (2, 5), 2: (1, 3)})
        self.assertIn("--column merit=highest", self.put(text, code=2)["errors"][0])
        self.put(text, "--column=merit=highest")
        self.assertEqual(self.best("A")["settings"], {"p": 1})
        other = cache("B", "energy", {1: (2, 5)})
        self.assertIn("highest merit", self.put(other, code=2)["errors"][0])
        self.put(text, "--kernel=timed", "--column=time=lowest")
        self.assertEqual(self.best("A", kernel="timed")["settings"], {"p": 2})

    def test_a_swept_kernels_objective_is_exported(self):
        objective = {"name": "merit", "value": "P", "higher_is_better": True}
        self.sweep(self.write_kernel(objective=objective, parameters={"P": [1, 9, 3]}))
        self.command("export", "scale", "--format=csv", "-o", "out.csv")
        self.command("import", "out.csv", "--kernel=k")
        self.assertEqual(self.best("one")["settings"], {"P": 9})

    def test_the_route_takes_the_choice_and_refuses_a_misspelt_one(self):
        server, rows = Server(self), b"p,y,z\n1,2,5.5\n2,1,7.25\n"
        route = "/v1/imports?kernel=k&platform=A&column"
        self.assertEqual(server.request(route + "s=y=time_s", rows, server.token)[0], 400)
        _, _, body = server.request(route + "=y%3Dtime_s,z%3Dignore", rows, server.token)
        roles = [column["role"] for column in json.loads(body)["columns"]]
        self.assertEqual(roles, ["parameter", "time_s", "ignore"])


class Spellings(ImportTest):
    def test_files_that_spell_things_differently_meet(self):
        self.put("kernel,device,problem,tile,on,time_ms\nk,A,n=8,16,true,1\nk,A,n=8,32,false,2\n")
        rows = "K,B,N=8,16.0,1,4\nK,b\u200b,N=8,32.0,0,3\nk,a,n=8,16,TRUE,1\n"
        report = self.put("Kernel,Device,Problem,Tile,ON,time_ms\n" + rows)
        self.assertEqual((report["imported"], report["files"][0]["known"]), (2, 1))
        self.assertEqual(self.cells(), {"AB": 0.75, "BA": 0.5})

    def test_a_parameter_that_only_some_rows_have_is_carried(self):
        rows = "A,1,u,1\nA,1,,2\nB,1,u,4\nB,1,,1\n"
        self.put("device,tile,pragma,time_ms\n" + rows, "--kernel=k")
        self.assertEqual(self.cells(), {"AB": 0.25, "BA": 0.5})
        self.assertEqual(self.json("advise", "k", "--from=A")["moves"][0]["efficiency"], 0.25)

    def test_a_wrong_result_is_final(self):
        rows = "1,wrong_result,1\n1,ok,1\n2,ok,2\n"
        self.put("p,status,time_ms\n" + rows, "--kernel=k", "--platform=A")
        self.assertEqual(self.best("A")["settings"], {"p": 2})

    def test_another_kernels_table_is_not_mixed_in(self):
        self.put("kernel,device,tile,time_ms\nk,A,16,5\n")
        report = self.put("kernel,device,warps,time_ms\nk,A,4,1\n", code=2)
        self.assertIn("shares no parameter", report["errors"][0])
