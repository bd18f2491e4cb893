"""`sweep --slurm` on real Slurm."""

import json
import os
import signal
import subprocess
import unittest
from contextlib import suppress

from browser import needs_browser, run_in_browser
from gpu_cases import DOUBLES, UUIDS
from harness import BINARY, PATIENCE_S, Server
from slurm_cluster import Cluster
from two_kinds import TwoKindsTest

OWN_SERVER = ("--listen", "127.0.0.1:0")


class Slurm(TwoKindsTest):
    @classmethod
    def setUpClass(cls):
        cls.cluster = Cluster()
        cls.addClassCleanup(cls.cluster.close)
        cls.cluster.start()

    def setUp(self):
        super().setUp()
        self.env = {k: v for k, v in self.env.items() if not k.startswith(("SLURM", "SBATCH"))}
        self.env["SLURM_CONF"] = self.cluster.env["SLURM_CONF"]
        self.addCleanup(self.cluster.empty)
        self.addCleanup(self.kill, "")

    def kill(self, text):
        """Those of this test's processes that have the text in their command line."""
        for pid, line in self.descendants().items():
            with suppress(ProcessLookupError):
                if text in line:
                    os.kill(pid, signal.SIGKILL)

    def file_of_sweep(self, name):
        return list(self.folder.glob(f".local/state/crosstune/slurm/*/{name}"))

    def assert_hidden(self, token, job):
        shown = [
            self.cluster.run("squeue", "-o", "%all"),
            self.cluster.run("scontrol", "-dd", "show", "job"),
            self.cluster.run("scontrol", "write", "batch_script", job, "-"),
            # With `e`, the environments too.
            subprocess.check_output(
                ["ps", "eww", *map(str, self.descendants())], text=True, errors="replace"
            ),
        ]
        for text, landmark in zip(shown, (job, job, "--token-file", f"SLURM_JOB_ID={job}")):
            self.assertIn(landmark, text)
            self.assertNotIn(token, text)

    def assert_wound_up(self, server=None):
        keep = {server.process.pid} if server else set()
        self.wait_for(lambda: set(self.descendants()) <= keep)
        self.assertEqual(self.cluster.jobs(), [])
        self.assertEqual(self.query("SELECT name FROM tokens WHERE name LIKE 'crosstune-%'"), [])
        self.assertEqual(self.file_of_sweep("*.token"), [])

    def test_a_card_that_the_site_only_counts_is_offered_to_the_job_that_asked_for_it(self):
        if not (DOUBLES / "cuda").exists():
            self.skipTest("the build found no header and compiler for cuda")
        self.env.update(LD_LIBRARY_PATH=str(DOUBLES / "cuda"), FAKE_GPUS=f"Card A={UUIDS[0]}")
        self.configure({"backend": "cuda"})
        for options, outcome in ((["--gres=gpu:1"], "Card A"), ([], "has no GPU")):
            job = f"echo count=$SLURM_GPUS_ON_NODE.; {BINARY} platforms"
            command = ["sbatch", "--wait", "-o", "log", *options, "--wrap", job]
            subprocess.run(
                command, env=self.env, cwd=self.folder, capture_output=True, timeout=PATIENCE_S
            )
            self.assertRegex((self.folder / "log").read_text(), rf"(?s)count=\..*{outcome}")

    def test_two_allocations_that_never_overlap_fill_the_matrix(self):
        reached, gate = self.folder / "reached", self.folder / "gate"
        hold = f'creat("{reached}", 0600); while (access("{gate}", F_OK)) usleep(10000);'
        kernel = self.write_picky_kernel(
            f'if (P == 3 && FASTEST == 2 && access("{gate}", F_OK)) {{ {hold} }}', timeout_s=200
        )
        command = ["sweep", kernel, "--strategy", "exhaustive", "--idle-exit", 0.5, *OWN_SERVER]
        command += ["--slurm", f"partition=main cpus-per-task=1 config={self.config_of('left')}"]
        command += ["--slurm", f"exclusive time=10 config={self.config_of('right')}", "--json"]
        # Under nohup, the command would inherit that this signal is ignored.
        self.addCleanup(signal.signal, signal.SIGHUP, signal.signal(signal.SIGHUP, signal.SIG_DFL))
        first = self.start(*command)
        self.wait_for(lambda: reached.exists() or first.poll() is not None)
        self.assertEqual(self.stop(first, signal.SIGHUP), 130, first.log())
        (supervisor,) = (pid for pid, line in self.descendants().items() if " supervise " in line)
        self.assertEqual(os.getsid(supervisor), supervisor)

        (held,) = self.cluster.jobs("--states=RUNNING")
        (token_file,) = self.file_of_sweep("agent.token")
        self.assertEqual(token_file.stat().st_mode & 0o777, 0o600)
        for file in (token_file, self.folder / "results.db.token"):
            self.assert_hidden(file.read_text().strip(), held["id"])
        self.cluster.run("scancel", held["id"])
        self.wait_for(lambda: held["id"] not in [job["id"] for job in self.cluster.jobs()])
        gate.touch()
        # The supervisor submits this kind's next job with no command of the user's running.
        self.wait_for(lambda: len(self.cluster.jobs("-tall", "-n", held["name"])) > 1)

        sweep = json.loads(self.finish(self.start(*command)))
        self.assertEqual((sweep["id"], sweep["state"], sweep["cross_applying"]), (1, "done", []))
        counts = {result["platform"]: result["counts"] for result in sweep["results"]}
        self.assertEqual(counts, {"left": {"ok": 4}, "right": {"ok": 4}})
        self.assert_full_matrix()
        self.assert_wound_up()
        names = ",".join(kind["label"] for kind in sweep["node_kinds"])
        jobs = self.cluster.jobs("-tall", "-n", names)
        spans = sorted((int(job["start"]), int(job["end"])) for job in jobs)
        self.assertGreaterEqual(len(spans), 4)
        for (_, end), (start, _) in zip(spans, spans[1:]):
            self.assertLessEqual(end, start, jobs)

    def test_a_pending_sweep_is_shown_resumed_and_cancelled(self):
        command = ["sweep", self.write_kernel(), "--slurm", "begin=now+1hour", *OWN_SERVER]
        self.assertIn("sweep 1 is queued", self.command(*command, "--detach").stdout)
        self.wait_for(lambda: "PENDING (BeginTime)" in self.command("status", 1).stdout)
        (job,) = self.cluster.jobs()
        self.kill(" supervise ")
        self.wait_for(lambda: not self.descendants())
        again = self.start(*command)
        (log,) = self.file_of_sweep("supervisor.log")
        self.wait_for(lambda: log.read_text().count("PENDING (BeginTime)") == 2)
        self.assertEqual([one["id"] for one in self.cluster.jobs()], [job["id"]])
        self.kill(" serve ")
        self.wait_for(lambda: (self.folder / "results.db.log").read_text().count("serving") == 3)
        # Only a server that still takes the agents' token gets as far as refusing this batch.
        left_over = log.parent / "state/spool/any/unknown.json"
        left_over.parent.mkdir(parents=True)
        left_over.write_text('{"lease": "unknown", "number": 1}')
        self.assertIn("is cancelled", self.command("cancel", 1).stdout)
        self.finish(again, 1)
        self.assert_wound_up()
        self.assertTrue(left_over.with_suffix(".json.refused").exists())

        third = self.start(*command)
        self.wait_for(lambda: " job " in third.log())
        self.assertEqual(self.stop(third, signal.SIGINT), 130)
        self.assertEqual(self.json("status", 2)["state"], "cancelled")
        self.assert_wound_up()

    @needs_browser
    def test_the_dashboard_shows_sweeps_on_slurm_and_on_nodes_with_no_route(self):
        Server(self)
        kernel = self.write_picky_kernel()
        self.command("sweep", kernel, "--slurm", f"config={self.config_of('left')}")
        self.command("sweep", kernel, "--offline", "right", "--problem", "n=64")
        self.command("carry", "right", "-o", "jobs.json")
        self.command("work", "jobs.json", "--db", "right.db", "--config", self.config_of("right"))
        self.command("import", "right.db")
        self.command("sweep", kernel, "--offline", "island")
        self.command("sweep", kernel, "--slurm", "begin=now+1hour", "--detach")
        run_in_browser(self, "batch")

    def test_agents_that_keep_failing_end_the_sweep_with_their_log(self):
        server = Server(self)
        made = server.request("/v1/tokens", {"name": "user", "role": "submit"}, server.token)
        self.env["CROSSTUNE_TOKEN"] = json.loads(made[2])["token"]
        command = ["sweep", self.write_kernel(), "--slurm", ""]
        self.assertIn("--agent-token-file", self.command(*command, code=2).stderr)
        (self.folder / "revoked").write_text("no-longer-valid")
        said = self.command(*command, "--agent-token-file", "revoked", code=1).stderr
        self.assertRegex(said, r"(?s)3 jobs in a row ended without progress.*FAILED.*not valid")
        self.assertEqual(self.json("status", 1)["state"], "failed")
        self.assert_wound_up(server)

    def test_what_cannot_work_is_refused_before_anything_is_queued(self):
        kernel = self.write_kernel()
        for text, cause in {
            "partition=nowhere": "invalid partition specified: nowhere",
            "colour=blue": "unrecognized option '--colour=blue'",
            "-p main": '"-p" is not KEY=VALUE',
            "job=mine": '"job-name" cannot be given',
            "comment='open": "quote is not closed",
            "config=absent.json": "absent.json",
        }.items():
            refused = self.command("sweep", kernel, f"--slurm={text}", *OWN_SERVER, code=2)
            self.assertIn(cause, refused.stderr)
        refused = self.command("sweep", kernel, "--slurm", "", "--budget", "x", *OWN_SERVER, code=2)
        self.assertIn("budget", refused.stderr)
        self.assertEqual(self.json("status")["sweeps"], [])
        self.assert_wound_up()


if __name__ == "__main__":
    unittest.main()
