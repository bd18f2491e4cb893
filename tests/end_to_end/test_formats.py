"""What users stored with each release of the formats still opens, whole."""

import gzip
import json
import re
import shutil
import sqlite3
from contextlib import closing

from harness import ProductTest, Server
from stored_formats import FORMATS

FIXTURES = sorted(FORMATS.glob("[0-9]*"))
MEASUREMENTS = (
    "SELECT id, series, settings, status, time_ns, samples_ns, message, round, measured_ms, "
    "metrics FROM measurements ORDER BY id"
)


def unpack(fixture, file):
    file.write_bytes(gzip.decompress((fixture / "results.db.gz").read_bytes()))


def known_part(now, then):
    """`now`, without the keys that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: known_part(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [known_part(*pair) for pair in zip(now, then)]
    return now


def with_default_times_by_gain(answer):
    """The default's time is not stored. It is now given as the best's time times the gain."""
    if isinstance(answer, list):
        return list(map(with_default_times_by_gain, answer))
    if not isinstance(answer, dict):
        return answer
    answer = {key: with_default_times_by_gain(value) for key, value in answer.items()}
    if answer.get("default_time_ns"):
        answer["default_time_ns"] = answer["time_ns"] * answer["gain"]
    return answer


class Formats(ProductTest):
    def check_answers(self, expected):
        for question, answer in expected["answers"].items():
            now = self.json(*question.split())
            answer = with_default_times_by_gain(answer)
            # The suite belongs to the program, and not to the file.
            answer.pop("suite", None)
            if now.get("stale") and not answer["stale"]:
                self.assertRegex(now["recheck"]["changes"][0], "^verification rules")
                self.rechecked.add(question)
                answer |= {"stale": True, "recheck": now["recheck"]}
            self.assertEqual(known_part(now, answer), answer, question)

    def check_spool(self, expected):
        files = sorted(self.folder.glob("state/spool/*/*"))
        batches = [json.loads(file.read_text()) for file in files]
        parts = ("measurements", "round", "confirmation")
        spooled = sum(len(batch.get(part, [])) for batch in batches for part in parts)
        self.assertGreater(spooled, 0)
        before = len(self.query(MEASUREMENTS))
        server = Server(self)
        self.env["CROSSTUNE_TOKEN"] = expected["agent_token"]
        # On another platform, so that it takes no job of the file's.
        self.configure({"name": "later"})
        agent = self.start("agent", "--state", "state")
        self.wait_for(lambda: not any(file.exists() for file in files) or agent.poll())
        self.assertEqual(len(self.query(MEASUREMENTS)), before + spooled, agent.log())
        self.assertEqual(self.json("status")["sweeps"][0]["state"], "done")
        self.stop(agent)
        self.stop(server.process)
        del self.env["CROSSTUNE_SERVER"]

    def check(self, fixture):
        shutil.copytree(fixture, self.folder, dirs_exist_ok=True)
        expected = json.loads((fixture / "expected.json").read_text())
        unpack(fixture, self.db)
        stored = self.query(MEASUREMENTS)
        self.rechecked = set()
        self.check_answers(expected)
        # Only the first set was verified under the first rules.
        self.assertEqual("best ./kernel --platform one" in self.rechecked, fixture.name == "1")
        self.assertEqual(self.query(MEASUREMENTS), stored)
        self.command("doctor")
        self.check_spool(expected)
        self.command("withdraw", "--undo", 1)
        self.assertEqual(
            self.json("best", "scale", "--platform", "one", "--problem", "n=500")["match"], "exact"
        )
        self.command("integrity")

    def test_an_imported_best_that_was_once_wrong_gives_way_to_the_next(self):
        unpack(FORMATS / "1", self.db)
        with closing(sqlite3.connect(self.db)) as db, db:
            db.execute(
                "INSERT INTO measurements (series, settings, status, samples_ns, message, context, "
                "measured_ms, metrics, load, limit_compiling) SELECT series, settings, "
                "'wrong_result', x'', '', context, 0, metrics, load, 0 FROM measurements "
                "WHERE time_ns = 2e6"
            )
        self.assertEqual(self.json("best", "imported", "--platform", "a")["settings"], {"x": 2})
        self.assertEqual(self.json("matrix", "imported")["score"], 1)

    def schema(self):
        """The words of each table, index, view and trigger, in order and without comments."""
        rows = self.query("SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL")
        words = {name: re.findall(r"'[^']*'|--.*|\w+|\S", sql) for name, sql in rows}
        return {name: [w for w in words[name] if not w.startswith("--")] for name in words}

    def row_counts(self, tables):
        return {name: self.query(f"SELECT count(*) FROM {name}")[0][0] for name in tables}

    def test_a_migrated_database_has_the_schema_of_a_new_one(self):
        self.command("prune", "--before", "0s", "--dry-run")
        schema, version = self.schema(), self.query("PRAGMA user_version")
        tables = [name for name, words in schema.items() if words[1] == "TABLE"]
        seeded = {name: count for name, count in self.row_counts(tables).items() if count}
        self.assertEqual(seeded, {"identity": 1, "removals": 1})
        for fixture in FIXTURES:
            with self.subTest(fixture.name):
                unpack(fixture, self.db)
                self.command("integrity")
                self.assertEqual(self.schema(), schema)
                self.assertEqual(self.query("PRAGMA user_version"), version)
                self.assertEqual(self.row_counts(seeded), seeded)

    def test_every_database_is_merged_from_a_copy_unless_its_schema_was_changed(self):
        theirs = self.folder / "theirs.db"
        for fixture in FIXTURES:
            with self.subTest(fixture.name):
                unpack(fixture, theirs)
                before = theirs.read_bytes()
                self.assertGreater(self.json("import", theirs)["imported"], 0)
                self.assertEqual(theirs.read_bytes(), before)
                self.command("integrity", "--db", theirs)
                self.assertEqual(self.json("import", theirs)["imported"], 0)
                for sql in (
                    "CREATE TRIGGER t AFTER DELETE ON jobs BEGIN SELECT 1; END",
                    "DROP VIEW tally; CREATE VIEW tally (measurements) AS SELECT 1",
                    # What follows the dashes is no comment.
                    "DROP VIEW dedicated_agents; CREATE VIEW dedicated_agents AS SELECT id, label "
                    "FROM agents WHERE label GLOB 'crosstune-*--' OR '\n'",
                ):
                    unpack(fixture, theirs)
                    with closing(sqlite3.connect(theirs)) as db:
                        db.executescript(sql)
                    said = self.command("import", theirs, code=2).stderr
                    self.assertIn("is not crosstune's", said)

    def test_every_set_of_files_opens(self):
        self.assertTrue(FIXTURES)
        for fixture in FIXTURES:
            with self.subTest(fixture.name):
                self.setUp()
                self.check(fixture)
