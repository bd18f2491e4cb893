"""`crosstune score`, as a user runs it."""

import csv
import json
import os
import pty
import signal
import statistics
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests" / "cases" / "scores"
DATA = ROOT.parent / "shared" / "data"
WIDE = "Device,a,b\np,1,2\nq,1,4\n"


def command(*arguments):
    return [os.environ["CROSSTUNE"], "score", *map(str, arguments)]


class ScoreCase(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def table(self, text):
        path = self.folder / "table.csv"
        path.write_bytes(text.encode())
        return path

    def score(self, *arguments, code=0):
        done = subprocess.run(
            command(*arguments),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            cwd=self.folder,
            env={"HOME": str(self.folder)},
            timeout=60,
        )
        self.assertEqual(done.returncode, code, done.stderr)
        return done

    def by_name(self, *arguments):
        report = json.loads(self.score(*arguments, "--json").stdout)
        self.assertTrue(report["baseline"])
        return {entry["name"]: entry for entry in report["implementations"]}

    def assert_refused(self, arguments, *parts):
        done = self.score(*arguments, code=2)
        self.assertEqual(done.stdout, "")
        for part in parts:
            self.assertIn(part, done.stderr)


class CommandTest(ScoreCase):
    def test_json_has_both_means_and_no_database_is_made(self):
        openacc = self.by_name(CASES / "three-models.csv")["OpenACC"]
        self.assertAlmostEqual(openacc["score"], 0.7222, 4)
        self.assertAlmostEqual(openacc["harmonic"], 0.6667, 4)
        self.assertEqual(openacc["coverage"], {"supported": 3, "platforms": 3})
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_text_names_the_baseline_and_the_coverage(self):
        text = self.score(CASES / "with-baseline.csv", "--baseline", "native").stdout
        self.assertIn("baseline: the implementation native; lower is better", text)
        self.assertRegex(text, r"SYCL +0\.2611 +0\.2500 +3 of 3")

    def test_text_says_where_the_baseline_is_beaten_or_absent(self):
        table = self.table(WIDE + "r,1,X\n")
        text = self.score(table, "--baseline", "b", "--lower-is-better").stdout
        self.assertIn("a beats the baseline on p, q", text)
        self.assertIn("left out, having no baseline: r", text)

    def test_peaks_and_classes(self):
        table = self.table("model,device,class,GB/s,peak\na,p,CPU,1,4\na,q,GPU,3,4\n")
        self.assertEqual(self.by_name(table, "--baseline", "peak")["a"]["score"], 0.5)
        self.assertRegex(self.score(table, "--baseline", "peak").stdout, r"gpu +0\.7500")

    def test_settings_from_asks_for_portability_efficiency(self):
        table = CASES / "cross-applied.csv"
        kokkos = self.by_name(table)["Kokkos"]
        self.assertAlmostEqual(kokkos["score"], 0.7833, 4)
        self.assertAlmostEqual(kokkos["by_destination"]["P100"], 0.85)
        self.assertAlmostEqual(kokkos["by_source"]["P100"], 0.75)
        self.assertRegex(self.score(table).stdout, r"mean +0\.8400 +0\.7500 +0\.6500")
        self.assert_refused([table, "--baseline", "Kokkos"], "leave out --baseline")

    def test_a_spreadsheet_export_scores_as_the_clean_file_does(self):
        clean = CASES / "four-models.csv"
        header, *rows = clean.read_text().replace(",", ";").splitlines()
        lines = ["\ufeffTimes, May;;;", ";;;", header.upper(), *(f"{row},0;" for row in rows)]
        self.assertEqual(self.by_name(self.table("\r\n".join(lines))), self.by_name(clean))

    def test_refusals(self):
        flags = ["--higher-is-better", "--lower-is-better"]
        self.assert_refused([self.table(WIDE)], *flags)
        self.assert_refused([self.table(WIDE), *flags], "only one")
        self.assert_refused([self.table(WIDE + "r,0,1\n"), flags[0]], "line 4, column 2 (a)")
        self.assert_refused([self.table("Device;a\np;1.234\n"), flags[0]], '"1.234" is ambiguous')
        self.assert_refused([CASES / "three-models.csv", "--baseline", "CUDA"], "OpenACC, OpenMP")
        self.assert_refused(["absent.csv"], "cannot read absent.csv")
        self.assert_refused([self.folder], "cannot read")


class TerminalTest(ScoreCase):
    def setUp(self):
        super().setUp()
        self.keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, self.keyboard)
        self.process = subprocess.Popen(
            command(self.table(WIDE), "--json"),
            stdin=terminal,
            stderr=terminal,
            stdout=subprocess.PIPE,
        )
        os.close(terminal)
        self.addCleanup(self.process.communicate)
        self.addCleanup(self.process.kill)
        question = b""
        while b"[h/l]" not in question:
            question += os.read(self.keyboard, 1000)

    def test_it_asks_until_it_understands(self):
        os.write(self.keyboard, b"what?\nL\n")
        report = json.loads(self.process.communicate(timeout=60)[0])
        self.assertEqual([entry["score"] for entry in report["implementations"]], [1, 0.375])

    def test_no_answer_is_a_refusal(self):
        os.write(self.keyboard, b"\x04")
        self.assertEqual(self.process.wait(60), 2)

    def test_the_question_can_be_interrupted(self):
        self.process.send_signal(signal.SIGINT)
        self.assertEqual(self.process.wait(60), 130)


@unittest.skipUnless(DATA.is_dir(), f"the public data is not in {DATA}")
class PublicDataTest(ScoreCase):
    def check(self, path, flag, rates):
        """`rates` is by platform, then by implementation, and holds only what is supported."""
        scores = self.by_name(path, flag)
        self.assertLessEqual({name for row in rates.values() for name in row}, set(scores))
        for name, entry in scores.items():
            shares = [row[name] / max(row.values()) for row in rates.values() if name in row]
            harmonic = statistics.harmonic_mean(shares) if len(shares) == len(rates) else 0
            self.assertAlmostEqual(entry["score"], statistics.mean(shares))
            self.assertAlmostEqual(entry["harmonic"], harmonic)
            self.assertEqual(entry["coverage"], {"supported": len(shares), "platforms": len(rates)})

    def test_p3_long_table(self):
        path = DATA / "p3" / "performance.csv"
        rates = {}
        for row in csv.DictReader(path.read_text().splitlines()):
            if row["fom"]:
                rates.setdefault(row["arch"], {})[row["language"]] = float(row["fom"])
        self.check(path, "--higher-is-better", rates)

    def test_bristol_wide_tables(self):
        for name in ("babelstream", "cloverleaf", "minifmm", "neutral", "tealeaf"):
            path = DATA / "uob" / f"{name}.csv"
            flag, power = ("higher", 1) if name == "babelstream" else ("lower", -1)
            rates = {}
            for row in csv.DictReader(path.read_text().splitlines(), skipinitialspace=True):
                device = row.pop("Device")
                rates[device] = {k: float(v) ** power for k, v in row.items() if v.strip() != "X"}
            with self.subTest(name):
                self.check(path, f"--{flag}-is-better", rates)


if __name__ == "__main__":
    unittest.main()
