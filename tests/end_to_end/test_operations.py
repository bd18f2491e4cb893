"""What an operator does: backups, a full disk, metrics and logs."""

import json
import re
import resource
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

from harness import ProductTest, Server
from scripted_results import ScriptedResults, exchange


def rows(kernel, count):
    return ({"kernel": kernel, "platform": "p", "x": x, "time_ms": 1 + x} for x in range(count))


class Backups(ProductTest):
    def test_a_backup_under_writing_is_whole_and_can_be_restored(self):
        server = Server(self)
        results, done = ScriptedResults(server), threading.Event()
        results.import_stencils()
        matrix, before = self.json("matrix", "stencil"), self.json("integrity")["measurements"]

        def keep_importing():
            for number in range(10**6):
                results.import_rows(rows(f"k{number}", 100))
                if done.is_set():
                    return

        with ThreadPoolExecutor() as pool:
            writer = pool.submit(keep_importing)
            try:
                self.wait_for(
                    lambda: writer.done() or server.get("/v1/status")["measurements"] > before
                )
                made = [self.json("backup", f"b{n}.db", "--db", self.db) for n in range(3)]
                made.append(self.json("backup"))
            finally:
                done.set()
        writer.result()
        self.assertGreater(made[0]["measurements"], before)
        self.assertEqual({(one["measurements"] - before) % 100 for one in made}, {0})
        self.assertEqual((self.folder / "b0.db").stat().st_mode & 0o777, 0o600)
        self.assertIn("exists", self.command("backup", "b0.db", "--db", self.db, code=2).stderr)
        self.assertIn("in use", self.command("restore", "b0.db", code=2).stderr)

        results.import_rows(rows("last", 5))
        self.stop(server.process, signal.SIGKILL)
        restored = self.json("restore", made[-1]["file"])
        self.assertEqual(restored["measurements"], made[-1]["measurements"])
        server.start()
        self.assertEqual(self.json("matrix", "stencil"), matrix)
        self.command("best", "last", "--platform", "p", code=1)
        # The last commit was only in the journal, which must have gone with the old file.
        self.command("best", "last", "--platform", "p", "--db", restored["set_aside"])

    def test_damage_is_found_and_never_restored(self):
        (self.folder / "r.csv").write_text("x,time_ms\n" + "".join(f"{x},2\n" for x in range(900)))
        self.command("import", "r.csv", "--kernel", "k", "--platform", "p")
        self.command("backup", "good.db")
        good = (self.folder / "good.db").read_bytes()
        place = good.index(b'{"x":450}') // 4096 * 4096
        damaged = {
            "page": good[:place] + b"\xff" * 4096 + good[place + 4096 :],
            "value": good.replace(b'{"x":450}', b'{"x":999}', 1),
            "cut": good[: len(good) // 2],
            "text": b"no database",
            "empty": b"",
        }
        for name, content in damaged.items():
            with self.subTest(name):
                (self.folder / name).write_bytes(content)
                for command in (["integrity", "--db", name], ["restore", name]):
                    done = self.command(*command, code=None)
                    self.assertIn(done.returncode, (1, 2), done.stdout)
                self.assertIn(name, done.stderr)
                self.assertEqual(self.json("integrity")["measurements"], 900)
        self.db.write_bytes(damaged["text"])
        self.command("restore", "good.db")
        self.assertEqual(self.json("integrity")["measurements"], 900)
        self.assertEqual(list(self.folder.glob(".*partial*")), [])


class Upkeep(ProductTest):
    def test_pruned_and_withdrawn_results_are_measured_again(self):
        kernel = self.write_kernel(parameters={"P": "range(1, 15)"})
        self.sweep(kernel)
        best = self.json("best", "scale", "--platform", "one")
        removed = self.json("prune", "--before", "0s")["removed"]
        self.assertGreater(removed, 0)
        self.assertEqual(self.json("best", "scale", "--platform", "one"), best)
        self.assertEqual(self.sweep(kernel)["reused"], 14 - removed)
        ((node,),) = self.query("SELECT DISTINCT json_extract(description, '$.node') FROM contexts")
        text = self.command("withdraw", node, "--reason", "a bad fan").stdout
        self.assertIn("none; sweep it again", text)
        self.assertIn("a bad fan", self.command("withdraw", "--list").stdout)
        self.assertEqual(self.sweep(kernel)["reused"], 0)
        self.assertIn("put back", self.command("withdraw", "--undo", 1).stdout)
        self.command("withdraw", "--undo", 1, code=1)
        self.command("integrity")


class Serving(ProductTest):
    def metrics(self, server):
        lines = server.request("/metrics")[2].decode().splitlines()
        return {k: float(v) for k, v in (x.rsplit(" ", 1) for x in lines if x[0] != "#")}

    def test_a_spent_quota_refuses_writes_serves_reads_and_costs_no_lease(self):
        server = Server(self, "--lease", "1")
        results = ScriptedResults(server)
        results.import_stencils()
        results.join("left")
        results.submit(["left"])
        beat = ("POST", "/v1/agents/left/heartbeat", {"leases": [results.lease("left")["lease"]]})
        unlimited = resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited[1]))
        self.assertEqual(results.call(*beat), {"revoked": []})
        with exchange(server, "POST", "/v1/tokens", {"name": "new", "role": "read"}) as refusal:
            self.assertEqual(refusal.status, 507)
            self.assertIn("disk is full", json.load(refusal)["detail"])
        self.assertEqual(server.get("/healthz"), {"status": "disk_full"})
        self.assertEqual(self.metrics(server)["crosstune_disk_full"], 1)
        self.wait_for(lambda: server.get("/v1/queue")["jobs"][0]["state"] == "queued")
        self.command("matrix", "stencil")
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, unlimited)
        results.join("other")
        self.assertIsNone(results.lease("other"))
        self.assertEqual(results.call(*beat), {"revoked": []})
        self.assertEqual(server.get("/healthz"), {"status": "ok"})
        self.command("integrity")

    def test_metrics_count_requests_by_route_and_never_by_a_callers_text(self):
        server = Server(self)
        ScriptedResults(server).import_rows(rows("k", 7))
        for path in ("/v1/sweeps/1", "/v1/sweeps/2", "/made/up"):
            self.assertEqual(server.request(path)[0], 404)
        self.assertEqual(server.request("/v1/sweeps", {"kernel": "k"})[0], 401)
        found = self.metrics(server)
        expected = {
            "measurements": 7,
            'requests_total{route="GET /v1/sweeps/{id}",status="404"}': 2,
            'requests_total{route="POST /v1/sweeps",status="401"}': 1,
            'request_seconds_bucket{route="POST /v1/imports",le="+Inf"}': 1,
        }
        self.assertEqual({name: found[f"crosstune_{name}"] for name in expected}, expected)
        self.assertNotIn("made", "".join(found))

    def test_every_line_of_a_json_log_is_json(self):
        server = Server(self, "--log-format", "json")
        self.env["CROSSTUNE_LOG_FORMAT"] = "json"
        agent = self.start("agent")
        self.wait_for(lambda: "offering" in agent.log())
        self.stop(agent)
        refused = self.command("serve", "--db", self.db, code=2).stderr
        for log in (server.process.log(), agent.log(), refused):
            entries = [json.loads(line) for line in log.splitlines()]
            self.assertEqual({tuple(entry) for entry in entries}, {("level", "message", "time")})
            self.assertTrue(re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}Z", entries[0]["time"]))
