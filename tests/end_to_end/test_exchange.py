"""Importing and exporting. The times in these files are made up."""

import csv
import gzip
import io
import json

from harness import ProductTest, Server


def cache(device, times, kernel="k"):
    """A Kernel Tuner cache. A time that is a string is a failure."""
    entries = {
        str(p): {"p": p, "time": time, **({} if isinstance(time, str) else {"times": [time] * 7})}
        for p, time in times.items()
    }
    header = {"device_name": device, "kernel_name": kernel, "problem_size": [8]}
    return json.dumps({**header, "tune_params_keys": ["p"], "cache": entries})


class ExchangeTest(ProductTest):
    def put(self, text, *options, code=0):
        (self.folder / "file.json").write_bytes(text if isinstance(text, bytes) else text.encode())
        return self.json("import", "file.json", *options, code=code)

    def cells(self, *options):
        matrix = self.json("matrix", "k", *options)
        return {(cell["source"], cell["destination"]): cell for cell in matrix["cells"]}


class Importing(ExchangeTest):
    def test_cells_follow_each_import(self):
        self.put(cache("A", {1: 2.0, 2: 2.02, 3: 8.0}))
        self.put(cache("B", {1: 4.0, 2: 1.25, 4: 1.0}))
        self.put(cache("C", {1: "RuntimeFailedConfig", 3: 1.0}))
        cells = self.cells()
        moved = cells["A", "B"]
        self.assertEqual(
            (moved["efficiency"], moved["near_tie_range"]), (0.25, {"low": 0.25, "high": 0.8})
        )
        self.assertEqual(moved["interval"], {"low": 0.25, "high": 0.25})
        self.assertEqual((cells["A", "C"]["status"], cells["A", "C"]["efficiency"]), ("failed", 0))
        self.assertIn("RuntimeFailedConfig", cells["A", "C"]["reason"])
        self.assertEqual(
            (cells["B", "A"]["status"], cells["B", "A"]["efficiency"]), ("missing", None)
        )
        self.assertAlmostEqual(cells["C", "A"]["source_searched"], 2 / 3)
        self.assertEqual(self.json("matrix", "k")["score"], (0.25 + 0 + 0.25) / 3)
        self.assertEqual(list(self.cells("--platform=C", "--platform=A")), [("C", "A"), ("A", "C")])
        self.assertEqual(self.json("matrix", "k", "--platform=A")["score"], 0)

        report = self.put(cache("A", {1: 2.0, 2: 2.02, 3: 8.0, 4: 1.0}))
        self.assertEqual((report["imported"], report["files"][0]["known"]), (1, 3))
        self.assertEqual(self.cells()["B", "A"]["efficiency"], 1)
        best = self.json("best", "k", "--platform=A")
        self.assertEqual(
            (best["settings"], best["time_ns"], best["match"]), ({"p": 4}, 1e6, "exact")
        )
        self.assertIn("no source", self.command("sweep", "k", code=2).stderr)
        self.assertEqual(self.json("best", "k", "--platform=Z")["match"], "portable")

    def test_a_file_goes_in_whole_or_not_at_all(self):
        (self.folder / "good.json").write_text(cache("A", {1: 1.0}, kernel="good"))
        (self.folder / "bad.csv").write_text("kernel,platform,p,time_ms\nk,A,1,1\nk,A,2,soon\n")
        report = self.json("import", "bad.csv", "absent.json", "good.json", code=2)
        self.assertEqual((report["imported"], len(report["errors"])), (1, 2))
        self.assertEqual([kernel["name"] for kernel in self.json("kernels")["kernels"]], ["good"])

    def test_rows_with_no_size_stay_where_they_went_and_can_be_asked_for(self):
        head = "kernel,platform,problem,p,time_ms\n"
        files = [
            head + row for row in ("k,A,n=1,1,1\n", "k,A,,2,2\n", "k,A,n=2,1,3\n", "k,B,,3,4\n")
        ]
        self.assertEqual([self.put(text)["imported"] for text in files * 2], [1] * 4 + [0] * 4)
        self.assertEqual(
            self.json("best", "k", "--platform=B", "--problem=none")["settings"], {"p": 3}
        )

    def test_dates_and_back_ends_are_kept_apart(self):
        head = "kernel,platform,backend,p,time_ms,status,timestamp\n"
        self.put(head + 'k,"A, 2",cuda,1,1,ok,2025-01-01T00:00:00Z\nk,"A, 2",opencl,2,5,ok,\n')
        self.put(head + 'k,"A, 2",cuda,1,,crash,2020-01-01T00:00:00Z\n')
        self.assertEqual(
            self.json("matrix", "k")["bests"], {"A 2": {"p": 1}, "A 2 (opencl)": {"p": 2}}
        )
        self.assertEqual(self.json("best", "k", "--platform=A, 2")["time_ns"], 1e6)

    def test_the_range_covers_every_near_tie(self):
        self.put(cache("A", {p: 1 + p / 10000 for p in range(100)}))
        self.put(cache("B", {p: 1.0 if p < 99 else 10.0 for p in range(100)}))
        self.assertEqual(self.cells()["A", "B"]["near_tie_range"], {"low": 0.1, "high": 1})

    def test_a_cut_file_and_impossible_times(self):
        text = cache("A", {1: 0.0, 2: -1.0, 3: float("nan"), 4: 2.0, 5: 1.0})
        report = self.put(text[: text.rindex("times")])
        self.assertEqual(report["imported"], 1)
        self.assertGreaterEqual(len(report["files"][0]["warnings"]), 2)
        self.assertEqual(self.json("best", "k", "--platform=A")["settings"], {"p": 4})

    def test_an_empty_device_name_is_asked_for_and_an_alias_joins_two_spellings(self):
        self.assertIn("--platform", self.put(cache("", {1: 1.0}), code=2)["errors"][0])
        self.put(cache("", {1: 2.0, 2: 4.0}), "--platform", "A100")
        self.put(cache("NVIDIA A-100", {2: 4.0, 3: 1.0}))
        self.put(cache("B", {3: 2.0, 1: 1.0}))
        self.command("alias", "NVIDIA A-100", "A100")
        self.assertEqual(
            {k: c["efficiency"] for k, c in self.cells().items()},
            {("A100", "B"): 0.5, ("B", "A100"): 0.5},
        )
        self.assertEqual(self.put(cache("NVIDIA A-100", {2: 4.0, 3: 1.0}))["imported"], 0)
        self.assertEqual(self.json("status")["measurements"], 5)
        self.assertEqual(self.json("best", "k", "--platform", "NVIDIA A-100")["platform"], "A100")

    def test_imported_results_never_stand_in_for_a_swept_kernel(self):
        swept = self.sweep(self.write_kernel(name="k"))
        self.assertIn("k@imported", self.put(cache("one", {1: 1e-6}))["files"][0]["warnings"][0])
        self.assertEqual(self.json("best", "k", "--platform=one")["time_ns"], swept["time_ns"])
        self.assertEqual(self.json("best", "k@imported", "--platform=one")["time_ns"], 1)

    def test_through_a_server_gzipped_and_with_bombs_refused(self):
        server = Server(self)
        self.assertEqual(self.put(gzip.compress(cache("A", {1: 1.0}).encode()))["imported"], 1)
        self.assertEqual(server.request("/v1/imports", cache("B", {1: 1.0}).encode())[0], 401)
        for bomb in (
            gzip.compress(b'{"cache": ' + b" " * 100_000_000, 9),
            b'{"results": ' + b"[" * 100_000,
        ):
            self.assertEqual(len(self.put(bomb, code=2)["errors"]), 1)
        self.assertEqual(self.json("status")["measurements"], 1)


class Exporting(ExchangeTest):
    def test_a_sweep_survives_each_format(self):
        values = ["unsigned int", "a,b", "=1+1", 1.5]
        self.sweep(self.write_kernel(parameters={"P": values}))
        for form in ("t4", "csv"):
            self.command("export", "scale", "--format", form, "-o", form)
            other = ("--db", f"{form}.db")
            self.assertEqual(
                self.json("import", form, *other)["imported"], self.json("status")["measurements"]
            )
            again = self.command("export", "scale", "--format", form, *other).stdout
            self.assertEqual(again, (self.folder / form).read_text())
        rows = csv.reader(io.StringIO((self.folder / "csv").read_text()))
        self.assertEqual([cell for row in rows for cell in row if cell.startswith("=")], [])

    def test_p3_has_each_platforms_settings_as_an_application(self):
        self.put(cache("=A", {1: 1.0, 2: "CompilationFailedConfig"}))
        self.put(cache("B", {1: 8.0, 2: 2.0}))
        rows = csv.DictReader(io.StringIO(self.command("export", "k", "--format=p3").stdout))
        self.assertEqual(
            {(row["application"], row["platform"]): row["fom"] for row in rows},
            {
                ("tuned on =A", "'=A"): "1",
                ("tuned on =A", "B"): "8",
                ("tuned on B", "B"): "2",
                ("tuned on B", "'=A"): "",
            },
        )


class Applications(ExchangeTest):
    def scores(self, *options):
        report = self.json("efficiency", "app", *options)
        return {
            i["name"]: (round(i["score"], 6), round(i["harmonic"], 6))
            for i in report["implementations"]
        }

    def add(self, kernel, times):
        for device, time in times.items():
            self.put(cache(device, {1: time}, kernel), "--application=app", f"--class={device}")

    def test_each_baseline_and_the_record(self):
        self.add("native", {"cpu": 2.0, "gpu": 1.0})
        self.add("portable", {"cpu": 4.0, "gpu": 4.0})
        fixed = self.scores("--baseline=native")
        self.assertEqual(fixed["portable"], (0.375, 0.333333))
        self.assertEqual(self.scores(), fixed)

        self.add("new", {"cpu": 1.0})
        self.assertEqual(self.scores("--baseline=native"), {**fixed, "new": (2, 0)})
        self.assertEqual(self.scores()["portable"], (0.25, 0.25))
        self.assertEqual(self.scores("--implementation=portable"), {"portable": (1, 1)})
        self.assertEqual(
            self.scores("--implementation=portable", "--baseline=known"), {"portable": (0.25, 0.25)}
        )
        report = self.json("efficiency", "portable", "--baseline=known")
        self.assertEqual(
            [r["kernel"] for r in report["records"] if r["device"] == "cpu"], ["native", "new"]
        )
        native = next(i for i in report["implementations"] if i["name"] == "native")
        self.assertEqual(
            {k: v["score"] for k, v in native["by_class"].items()}, {"cpu": 0.5, "gpu": 1}
        )
        self.assertIn(
            "baseline: the best known", self.command("efficiency", "app", "--baseline=known").stdout
        )
        self.assertIn(
            '"native"', self.command("efficiency", "app", "--baseline=nativ", code=2).stderr
        )

    def test_a_device_where_all_fails_is_unsupported_and_stated_work_gives_a_share_of_peak(self):
        self.add("k", {"cpu": 2.0, "gpu": "RuntimeFailedConfig"})
        self.assertEqual(self.scores(), {"k": (1, 0)})
        self.assertEqual(self.json("portable", "k")["without_best"], ["gpu"])
        self.assertEqual(self.scores("--peak=cpu:fp32=1000", "--work=fp32=1e9"), {"k": (0.5, 0.5)})
        self.add("k", {"cpu": 1.0})
        self.assertEqual([r["time_ns"] for r in self.json("efficiency", "app")["records"]], [1e6])

    def test_a_report_stands_alone_and_shows_names_as_text(self):
        name = "<img src=x onerror=alert(1)>|*"
        self.put(cache("A", {1: 1.0, 2: 4.0}, name), "--application=app")
        self.put(cache("<script>", {1: 2.0, 2: 1.0}, name))
        self.add("other", {"cpu": 1.0})
        self.command("report", "-o", "r.html")
        html = (self.folder / "r.html").read_text().replace('"http://www.w3.org/2000/svg"', "")
        for part in ("0.3750", "retune", "Portable settings", "Application efficiency"):
            self.assertIn(part, html)
        for part in ("<img", "<script", "<link", "http"):
            self.assertNotIn(part, html)
        self.command("report", "-o", "r.md")
        self.assertIn(
            "## \\<img src=x onerror=alert(1)\\>\\|\\*", (self.folder / "r.md").read_text()
        )
