"""A server, agents and clients, each a process of its own, on loopback."""

import json
import os
import random
import signal
import socket
import stat
import subprocess

from harness import ProductTest, Server, scale_source

SLOW = "#include <unistd.h>\n" + scale_source("usleep(15000);")


class TwoAgents(ProductTest):
    def test_blur_from_sweep_to_restart_to_edit(self):
        self.configure(discover=True)
        local = self.json("platforms")["platforms"]
        names = sorted(
            {p["compiler"]: p["name"] for p in local if p["backend"] == "openmp"}.values()
        )
        server = Server(self)
        for name in names:
            self.start("agent", "--server", server.url, "--state", name, "--platform", name)
        server.wait_for_agents(2)
        blur = self.copy_case("blur")
        manifest = json.loads((blur / "kernel.json").read_text())
        manifest["problem"] = {"nx": 300, "ny": 100}
        manifest["parameters"] |= {"TILE_X": [32, 256], "TILE_Y": [1, 8]}
        (blur / "kernel.json").write_text(json.dumps(manifest))

        results = self.json("sweep", blur)["results"]
        self.assertEqual(
            [(r["platform"], r["counts"]) for r in results], [(n, {"ok": 16}) for n in names]
        )

        def curl():
            paths = [f"best?kernel=blur&platform={name}" for name in names] + ["matrix?kernel=blur"]
            command = ["curl", "-sf", "--noproxy", "*"]
            return [
                json.loads(subprocess.check_output([*command, f"{server.url}/v1/{p}"]))
                for p in paths
            ]

        *bests, matrix = answers = curl()
        for best, result in zip(bests, results):
            self.assertEqual((best["match"], best["settings"]), ("exact", result["settings"]))
            self.assertEqual(best["time_ns"], result["time_ns"])
            self.assertEqual(best, self.json("best", "blur", "--platform", best["platform"]))
        self.assertEqual([cell["status"] for cell in matrix["cells"]], ["measured"] * 2)
        self.assertTrue(0 < matrix["score"] <= 1)
        self.assertEqual(matrix, self.json("matrix", "blur"))

        self.stop(server.process, signal.SIGKILL)
        server.start()
        self.assertEqual(curl(), answers)

        stored = server.get("/v1/status")["measurements"]
        again = self.json("sweep", blur)["results"]
        self.assertEqual([(r["reused"], r["compiled"]) for r in again], [(16, 0)] * 2)
        self.assertEqual(server.get("/v1/status")["measurements"], stored)
        self.assertEqual(curl(), answers)

        with open(blur / "blur.cpp", "a") as source:
            source.write("// edited\n")
        self.assertEqual(self.sweep(blur, "--platform", names[0], "--budget", 2)["reused"], 0)
        fresh, untuned, _ = curl()
        self.assertNotEqual(fresh["version"], bests[0]["version"])
        self.assertEqual((untuned["match"], untuned["from_platforms"]), ("portable", names[:1]))
        old = self.json("best", f"blur@{bests[1]['version'][:8]}", "--platform", names[1])
        self.assertEqual(old, bests[1])


class Access(ProductTest):
    def test_writes_need_the_token_and_errors_are_problem_documents(self):
        server = Server(self)
        self.assertEqual(stat.S_IMODE(os.stat(f"{self.db}.token").st_mode), 0o600)
        for path, body, token, expected in (
            ("/v1/sweeps", {"kernel": "triad"}, None, 401),
            ("/v1/sweeps", b" " * 5_000_000, "wrong", 401),
            ("/v1/sweeps", b"{", server.token, 400),
            ("/v1/sweeps", {"kernel": "triad", "budgt": 1}, server.token, 400),
            ("/v1/sweeps", {"kernel": "triad"}, server.token, 409),
            ("/v1/best?kernel=nothing&platform=one", None, None, 404),
            ("/v1/best?kernel=%zz", None, None, 400),
            ("/v1/best", b"", None, 405),
            ("/v2", None, None, 404),
        ):
            status, kind, answer = server.request(path, body, token)
            self.assertEqual((status, kind), (expected, "application/problem+json"), answer)
            self.assertEqual(json.loads(answer)["status"], expected)
        for path in ("/", "/healthz", "/metrics", "/v1/openapi.json", "/v1/kernels"):
            self.assertEqual(server.request(path)[0], 200)
        self.env["CROSSTUNE_TOKEN"] = "wrong"
        self.assertIn("token", self.command("sweep", "triad", code=2).stderr)
        self.assertIn("token", self.command("agent", code=2).stderr)

    def test_garbage_gets_400_and_the_server_goes_on(self):
        server = Server(self)
        with socket.create_connection(("127.0.0.1", int(server.port))) as connection:
            connection.sendall(b"\x00not http\r\n\r\n")
            self.assertIn(b" 400 ", connection.recv(100))
        self.assertEqual(server.get("/healthz"), {"status": "ok"})

    def test_a_served_file_is_not_written_by_others(self):
        server = Server(self)
        for command in (["sweep", "triad"], ["serve", "--listen", "127.0.0.1:0"]):
            self.assertIn(server.url, self.command(*command, "--db", self.db, code=2).stderr)
        self.assertEqual(self.json("kernels", "--db", self.db)["kernels"], [])

    def test_a_worker_holds_no_token(self):
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        source = "#include <cstdlib>\n" + scale_source('if (getenv("CROSSTUNE_TOKEN")) return;')
        self.assertEqual(self.sweep(self.write_kernel(source))["counts"], {"ok": 2})


class Absences(ProductTest):
    def test_a_sweep_that_no_agent_can_serve_says_so_and_stays_queued(self):
        server = Server(self)
        kernel = self.write_kernel()
        self.assertIn("no agent", self.command("sweep", kernel, "--wait=0", code=1).stderr)
        agent = self.start("agent")
        server.wait_for_agents(1)
        self.assertEqual(self.stop(agent), 0)
        done = self.command("sweep", kernel, "--platform=one", "--wait=0.3", code=1)
        self.assertIn("no agent is connected for one", done.stderr)
        self.start("agent")
        self.wait_for(lambda: self.json("status", 1)["state"] == "done")

    def test_ctrl_c_with_the_server_away_says_that_the_sweep_goes_on(self):
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        sweep = self.start("sweep", self.write_kernel(SLOW, parameters={"P": "range(200)"}))
        self.wait_for(self.raced)
        server.process.send_signal(signal.SIGSTOP)
        self.assertEqual(self.stop(sweep, signal.SIGINT), 130)
        self.assertIn("crosstune cancel 1", sweep.log())

    def test_detach_and_cancel(self):
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        kernel = self.write_kernel(SLOW, parameters={"P": "range(200)"})
        number = self.json("sweep", kernel, "--detach")["id"]
        self.wait_for(self.raced)
        self.assertEqual(self.json("cancel", number)["state"], "cancelled")
        self.assertEqual(self.sweep(self.write_kernel(name="next"))["counts"], {"ok": 2})
        self.assertIn("cancelled", self.command("status").stdout)
        self.assertLess(self.raced(), 200)

    def test_results_wait_in_the_spool_for_the_server_and_outlive_their_agent(self):
        server = Server(self, "--lease", "3")
        agent = self.start("agent", "--state", "state")
        server.wait_for_agents(1)
        kernel = self.write_kernel(SLOW, parameters={"P": "range(24)"})
        sweep = self.start("sweep", kernel, "--json", "--wait", 200)
        self.wait_for(self.raced)
        self.stop(server.process, signal.SIGKILL)
        self.wait_for(lambda: "scale on one: done" in agent.log())
        self.stop(agent, signal.SIGKILL)
        self.assertTrue(list(self.folder.glob("state/spool/*/*.json")))
        server.start()
        self.start("agent", "--state", "state")
        self.assertEqual(json.loads(self.finish(sweep))["results"][0]["counts"], {"ok": 24})
        self.assertEqual((self.raced(), self.doubled()), (24, []))
        self.wait_for(lambda: not list(self.folder.glob("state/spool/*/*.json")))

    def test_32_agents_start_at_once_and_some_are_killed(self):
        server = Server(self, "--lease", "4")
        agents = [self.start("agent", "--state", f"state{i}") for i in range(32)]
        server.wait_for_agents(32)
        kernel = self.write_kernel(SLOW, parameters={"P": "range(6)"})
        problems = [f"--problem=n={n}" for n in range(100, 104)]
        sweep = self.start("sweep", kernel, "--json", *problems)
        working = self.wait_for(lambda: [a for a in agents if "started" in a.log()][1:])
        for agent in working + random.Random(1).sample(agents, 8):
            self.stop(agent, signal.SIGKILL)
        results = json.loads(self.finish(sweep))["results"]
        self.assertEqual([result["counts"] for result in results], [{"ok": 6}] * 4)
        self.assertEqual((self.raced(), self.doubled()), (24, []))
        self.assertGreater(self.query("SELECT count(*) FROM leases")[0][0], 4)
        self.assertEqual(self.query("PRAGMA integrity_check"), [("ok",)])
