"""Imports, merges and aliases can be undone. The figures are made up."""

import gzip
import sqlite3
from contextlib import closing

import test_import_reading as reading
from harness import Server
from stored_formats import FORMATS

HEAD = "kernel,platform,problem,p,time_ms\n"
ROWS = "SELECT id, settings, status, time_ns, measured_ms FROM measurements ORDER BY id"


class Withdrawing(reading.ImportTest):
    def state(self):
        reports = [("kernels",), ("matrix", "k"), ("efficiency", "k"), ("integrity",)]
        answers = [self.json(*report) for report in reports]
        for record in answers[2]["records"]:
            del record["since"]
        return answers, self.platforms(), self.query(ROWS)

    def test_a_withdrawn_import_leaves_nothing_and_comes_back_whole(self):
        self.put(HEAD + "k,A,n=1,1,2\nk,A,n=1,2,3\nk,B,n=1,1,5\nk,B,n=1,2,4\n", name="good.csv")
        before = self.state()
        others = "".join(f"k,{platform},n=2,1,1\n" for platform in "ABC")
        self.put(HEAD + "k,A,n=1,2,1\ntypo,A,n=1,1,1\n" + others, name="bad.csv")
        after = self.state()
        trial = self.json("withdraw", "--import", "bad.csv", "--dry-run")
        self.assertEqual((trial["id"], trial["measurements"], self.state()), (0, 5, after))
        report = self.json("withdraw", "--import", "bad.csv")
        self.assertEqual(report["changed_bests"], trial["changed_bests"])
        self.assertEqual(self.state(), before)
        self.assertEqual(
            [i["file"] for i in self.json("withdraw", "--list")["imports"]], ["good.csv"]
        )
        self.command("withdraw", "--undo", report["id"])
        self.assertEqual(self.state(), after)

    def test_the_file_can_be_imported_again_with_another_objective(self):
        server, text = Server(self), reading.cache("A", "energy", {1: (2, 1), 2: (1, 3)})
        self.put(text, "--column=time=lowest")
        route = "/v1/best?kernel=k&platform=A"
        self.assertEqual(server.get(route)["settings"], {"p": 2})
        self.command("withdraw", "--import", 1)
        self.assertEqual(server.request(route)[0], 404)
        self.put(text)
        self.assertEqual(server.get(route)["settings"], {"p": 1})
        self.assertIn("ranked by time", self.command("withdraw", "--undo", 1, code=None).stderr)

    def test_rows_that_another_file_has_too_stay(self):
        self.put(HEAD + "k,A,,1,1\nk,A,,2,2\n")
        self.put(HEAD + "k,A,,2,2\nk,A,,3,3\n")
        self.assertIn("several times", self.command("withdraw", "--import=file", code=2).stderr)
        for words, kept in (("--import=2", 2), ("--import=1", 0), ("--undo=1", 2), ("--undo=2", 3)):
            self.command("withdraw", words)
            self.assertEqual(self.json("integrity")["measurements"], kept)

    def test_a_submitter_withdraws_only_its_own(self):
        Server(self)
        self.put(HEAD + "k,A,,1,1\n")
        self.env["CROSSTUNE_TOKEN"] = self.json("token", "create", "s", "--role=submit")["token"]
        self.put(HEAD + "k,A,,2,2\n")
        self.assertIn("not yours", self.command("withdraw", "--import=1", code=None).stderr)
        self.assertEqual(self.json("withdraw", "--import=2")["measurements"], 1)

    def test_a_large_import_is_stored_and_withdrawn(self):
        """Its index is built anew, and its savepoints outgrow memory."""
        self.put(HEAD + "k,A,,0,9\n")
        schema = "SELECT name, sql FROM sqlite_schema ORDER BY name"
        before = self.query(schema)
        rows = "".join(f"k,A,,{p * 7919 % 60000},{2 + p}\n" for p in range(60000))
        self.assertEqual(self.put(HEAD + rows + "k,B,,0,1\nk,A,,0,9\n")["imported"], 60001)
        self.assertEqual(self.query(schema), before)
        self.assertEqual(self.json("withdraw", "--import=2")["measurements"], 60001)
        self.assertEqual(self.json("integrity")["measurements"], 1)

    def test_an_alias_is_undone_with_what_came_under_it(self):
        self.put(HEAD + "k,A,,1,2\nk,A,,2,X\nk,B,,1,1\nk,B,,2,X\n")
        before = self.state()
        self.command("alias", "B", "A")
        self.assertEqual((self.platforms(), self.best("A")["time_ns"]), (["A"], 1e6))
        self.put(HEAD + "k,B,,3,0.5\n", name="later.csv")
        self.command("alias", "B", "--undo")
        self.assertEqual([self.best(p)["time_ns"] for p in "AB"], [2e6, 5e5])
        self.command("withdraw", "--import=later.csv")
        self.assertEqual(self.state(), before)


class EarlierRelease(reading.ImportTest):
    """Its database has the kernel `imported`, from r.csv, on the platforms a and b."""

    def setUp(self):
        super().setUp()
        self.db.write_bytes(gzip.decompress((FORMATS / "1/results.db.gz").read_bytes()))

    def test_its_imports_are_listed_and_withdrawn(self):
        (listed,) = self.json("withdraw", "--list")["imports"]
        self.assertEqual((listed["file"], listed["platforms"]), ("r.csv", ["a", "b"]))
        matrix = self.json("matrix", "imported")
        report = self.json("withdraw", "--import=r.csv")
        self.assertEqual(report["measurements"], 4)
        self.command("matrix", "imported", code=1)
        self.command("withdraw", "--undo", report["id"])
        self.assertEqual(self.json("matrix", "imported"), matrix)

    def test_new_rows_meet_its_spellings(self):
        with closing(sqlite3.connect(self.db)) as db, db:
            db.execute(
                "UPDATE platforms SET name = ?1, description = json_set(description, '$.name', ?1) "
                "WHERE name = 'b'",
                ["Card\u00a0B"],
            )
        report = self.put("platform,X,time_ms\nCard B,1.0,5\nCard B,3,1\n", "--kernel=imported")
        self.assertEqual((report["imported"], report["files"][0]["known"]), (1, 1))
        self.assertEqual(self.best("Card B", kernel="imported")["settings"], {"x": 3})


class Merging(reading.ImportTest):
    def setUp(self):
        super().setUp()
        self.theirs = ("--db", self.folder / "theirs.db")
        kernel = self.write_kernel(parameters={"P": list(range(1, 15))})
        self.command("sweep", kernel, *self.theirs)

    def test_what_was_pruned_does_not_come_back(self):
        self.command("import", "theirs.db")
        self.assertGreater(self.json("prune", "--before=0s")["removed"], 0)
        self.assertEqual(self.json("import", "theirs.db")["imported"], 0)

    def test_a_merge_brings_imported_results_and_is_undone(self):
        self.put(reading.cache("A", "energy", {1: (2, 1), 2: (1, 3)}), *self.theirs)
        merged = self.json("import", "theirs.db")["imported"]
        self.assertEqual(merged, self.json("integrity", *self.theirs)["measurements"])
        bests = self.best("A"), self.best("one", kernel="scale")
        self.assertEqual(bests[0]["settings"], {"p": 1})
        self.assertEqual(self.json("withdraw", "--import=theirs.db")["measurements"], merged)
        self.assertEqual(self.json("integrity")["measurements"], 0)
        self.command("withdraw", "--undo=1")
        self.assertEqual((self.best("A"), self.best("one", kernel="scale")), bests)
