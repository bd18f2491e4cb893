"""Nodes with no route to the server: `sweep --offline`, `carry`, `work` and `import`."""

import json
import shutil
import sqlite3
import ssl
import unittest
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

from harness import Server
from two_kinds import TwoKindsTest


def dump(path):
    """All but the record of who did what, which notes every import."""
    with closing(sqlite3.connect(path)) as db:
        return [line for line in db.iterdump() if not line.startswith('INSERT INTO "audit"')]


def change(path, sql):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(sql)


class Refuser(BaseHTTPRequestHandler):
    """Closes at once. The real server discards input for a while, on loopback all of it."""

    disable_nagle_algorithm = True

    def do_POST(self):
        body = json.dumps({"title": "Unauthorized", "status": 401, "detail": "not this token"})
        head = f"Content-Type: application/problem+json\r\nContent-Length: {len(body)}"
        self.wfile.write(f"HTTP/1.1 401 Unauthorized\r\n{head}\r\n\r\n{body}".encode())


class Offline(TwoKindsTest):
    def carry(self, name):
        self.command("carry", name, "-o", f"{name}.json")

    def work(self, name, file=None, **options):
        node = ["--db", f"{name}.db", "--config", self.config_of(name)]
        return self.command("work", file or f"{name}.json", *node, **options)

    def test_two_trips_fill_the_matrix_of_nodes_that_never_connect(self):
        kernel = self.write_picky_kernel()
        self.command("sweep", kernel, "--offline", "left", "--offline", "right")
        self.assertEqual(self.query("SELECT name FROM platforms"), [])
        self.assertIn("waiting for the nodes right", self.command("status").stdout)
        for step in (self.carry, self.work):
            step("left")
            step("right")
        # The second run finds that the search was finished here.
        self.work("left")
        self.assertGreater(self.json("import", "left.db", "right.db")["imported"], 8)
        sweep = self.json("status", 1)
        self.assertEqual([r["counts"] for r in sweep["results"]], [{"ok": 4}] * 2)
        self.assertEqual((sweep["state"], len(sweep["cross_applying"])), ("waiting", 2))
        self.assertEqual(set(self.cells().values()), {"missing"})
        self.assertEqual(self.json("best", "scale", "--platform", "left")["match"], "exact")

        before, theirs = dump(self.db), (self.folder / "left.db").read_bytes()
        self.assertEqual(self.json("import", "left.db", "right.db")["imported"], 0)
        self.assertEqual(dump(self.db), before)
        self.assertEqual((self.folder / "left.db").read_bytes(), theirs)

        # The second trip is by way of a server, and one node starts with an empty database.
        Server(self)
        (self.folder / "right.db").unlink()
        self.carry("left")
        self.assertIn("does not have", self.work("right", "left.json", code=1).stderr)
        self.carry("right")
        for name in ("left", "right"):
            self.work(name)
            self.command("import", f"{name}.db")
        self.assert_full_matrix()
        self.assertEqual(self.json("status", 1)["state"], "done")
        self.assertIn("no job is pending", self.command("carry", code=1).stderr)
        self.assertEqual(self.query("SELECT 1 FROM contexts WHERE description = '{}'"), [])

    def test_a_series_waits_for_its_nodes_too(self):
        others = {"plain": {"language": "cpp", "source": "kernel.cpp", "entry": "scale"}}
        kernel = self.write_kernel(implementations=others)
        self.command("sweep", kernel, "--implementations", "--offline", "left")
        self.carry("left")
        self.work("left")
        self.command("import", "left.db")
        states = {sweep["kernel"]: sweep["state"] for sweep in self.json("status")["sweeps"]}
        self.assertEqual(states, {"scale": "done", "scale-plain": "done"})

    def test_a_large_upload_that_is_refused_at_its_headers_says_why(self):
        with open(self.folder / "large.csv", "wb") as file:
            file.truncate(64 << 20)
        pinned = Server(self, "--tls")
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(f"{self.db}.crt", f"{self.db}.key")
        for url in (f"http://127.0.0.1:{pinned.port}", pinned.url):
            with HTTPServer(("127.0.0.1", 0), Refuser) as server:
                if url.startswith("https"):
                    server.socket = tls.wrap_socket(server.socket, server_side=True)
                Thread(target=server.handle_request, daemon=True).start()
                self.env["CROSSTUNE_SERVER"] = url.replace(
                    f":{pinned.port}", f":{server.server_port}"
                )
                self.assertIn("not this token", self.command("import", "large.csv", code=2).stderr)

    def test_carry_ends_a_job_that_has_nothing_to_measure(self):
        self.command("sweep", self.write_kernel(), "--offline", "left")
        self.carry("left")
        self.work("left")
        self.command("import", "left.db")
        change(
            self.db,
            "INSERT INTO jobs (kind, series) SELECT 'cross_apply', id FROM series;"
            "INSERT INTO sweep_jobs SELECT 1, max(id) FROM jobs",
        )
        self.assertEqual(self.json("status", 1)["state"], "waiting")
        self.assertIn("no job is pending", self.command("carry", "left", code=1).stderr)
        self.assertEqual(self.json("status", 1)["state"], "done")

    def test_a_bad_job_file_is_refused_with_its_place(self):
        self.command("sweep", self.write_kernel(), "--offline", "left")
        self.assertIn("no sweep is for", self.command("carry", "lift", code=1).stderr)
        text = self.command("carry", "left").stdout
        good = json.loads(text)
        (job,) = good["jobs"]
        for content, cause in (
            (text[:200], "line 1"),
            ("{}", "not a job file"),
            (good | {"crosstune_jobs": 2, "jobs": 1}, "from a newer crosstune"),
            (good | {"bundles": {}}, "jobs[0]: bundles"),
            (good | {"jobs": [job | {"version": "0"}]}, "run the same release"),
            (good | {"jobs": [job, job | {"problem": {"m": 1}}]}, "jobs[1]"),
        ):
            bad = content if isinstance(content, str) else json.dumps(content)
            (self.folder / "left.json").write_text(bad)
            said = self.work("left", code=2).stderr
            self.assertIn("left.json: ", said)
            self.assertIn(cause, said)
        self.assertEqual(self.json("status", "--db", "left.db")["sweeps"], [])

    def test_a_database_is_checked_before_anything_is_taken_from_it(self):
        theirs, bad = self.folder / "theirs.db", self.folder / "bad.db"
        self.command("sweep", self.write_kernel(), "--db", theirs)
        copy_of_last = (
            "INSERT INTO measurements (series, settings, status, samples_ns, message, "
            "limit_compiling, context, load, measured_ms) VALUES ({}, '{{\"P\":1}}', 'ok', {}, "
            "'', 0, 1, 0, 1)"
        )
        for sql, cause in {
            "PRAGMA user_version = 999": "from a newer crosstune",
            "PRAGMA application_id = 7": "not a crosstune database",
            "CREATE TRIGGER t AFTER DELETE ON jobs BEGIN SELECT 1; END": "trigger t is not",
            "DROP TABLE records": "lacks the",
            "UPDATE contents SET bytes = x'00'": "is damaged",
            "UPDATE series SET problem = 'm=1'": '"m"',
            copy_of_last.format(1, "zeroblob(8)"): "needs samples, all above 0",
            copy_of_last.format(99, "x'000000000000f03f'"): "refers to one that series lacks",
        }.items():
            shutil.copy(theirs, bad)
            change(bad, sql)
            said = self.command("import", "bad.db", code=2).stderr
            self.assertIn("crosstune: bad.db", said)
            self.assertIn(cause, said)
        bad.write_bytes(theirs.read_bytes()[:20000])
        self.assertIn("malformed", self.command("import", bad, code=2).stderr)
        self.assertIn(
            "--platform", self.command("import", theirs, "--platform", "p", code=2).stderr
        )
        (self.folder / "bad.db-wal").write_text("pages")
        self.assertIn("bad.db-wal", self.command("import", bad, code=2).stderr)
        self.assertEqual(self.query("SELECT count(*) FROM kernels"), [(0,)])

        self.command("import", theirs)
        question = ["best", "scale", "--platform", "one"]
        self.assertEqual(self.json(*question), self.json(*question, "--db", theirs))
        ((node,),) = self.query("SELECT DISTINCT json_extract(description, '$.node') FROM contexts")
        self.command("withdraw", node)
        self.assertEqual(self.json("import", theirs)["imported"], 0)


if __name__ == "__main__":
    unittest.main()
