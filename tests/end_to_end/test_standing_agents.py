"""Agents that stay: their config, signals and limits, and other work on their cores."""

import http.server
import json
import os
import shutil
import signal
import subprocess
import threading
import time
from pathlib import Path

from harness import BINARY, ProductTest, Server, scale_source

ROOT = Path(__file__).parents[2]
HEADERS = "".join(f"#include <{name}.h>\n" for name in "fcntl stdio stdlib string unistd".split())
BRIEF = {"parameters": {"P": [1]}}


class AgentTest(ProductTest):
    def set_config(self, **keys):
        file = self.folder / "agent.json"
        file.write_text(json.dumps(json.loads(file.read_text()) | keys))

    def gated_kernel(self, **parameters):
        """Its variant makes the file `running`, and then waits for the file `go`."""
        wait = f'close(creat("{self.folder}/running", 0600));'
        wait += f'while (access("{self.folder}/go", F_OK) != 0) usleep(5000);'
        source = HEADERS + scale_source(wait)
        return self.write_kernel(source, timeout_s=1000, parameters={"P": [1], **parameters})

    def reach_gate(self):
        self.wait_for((self.folder / "running").exists)
        (self.folder / "running").unlink()

    def signal_children(self, how, server):
        for pid in set(self.descendants()) - {server.process.pid} - {self.agent.pid}:
            try:
                os.kill(pid, how)
            except ProcessLookupError:
                continue

    def jobs(self):
        return [state for (state,) in self.query("SELECT state FROM jobs")]


class Leaving(AgentTest):
    def test_a_signal_to_all_processes_hands_the_job_back_and_a_drain_lets_it_end(self):
        server = Server(self)
        self.agent = self.start("agent")
        server.wait_for_agents(1)
        self.command("sweep", self.gated_kernel(), "--detach")
        for how in (signal.SIGTERM, signal.SIGUSR1):
            self.reach_gate()
            self.signal_children(how, server)
            self.assertEqual(self.stop(self.agent, how), 0)
            self.assertEqual((self.jobs(), self.raced()), (["queued"], 0))
            (self.folder / "running").unlink(missing_ok=True)
            self.agent = self.start("agent", *["--drain=1000"] * (how == signal.SIGUSR1))

        self.reach_gate()
        self.agent.send_signal(signal.SIGTERM)
        self.wait_for(lambda: "draining" in self.agent.log())
        time.sleep(1)  # Signals that come together are one request.
        self.assertEqual((self.stop(self.agent), self.jobs()), (0, ["queued"]))

        self.agent = self.start("agent", "--drain=1000")
        self.reach_gate()
        self.agent.send_signal(signal.SIGTERM)
        self.signal_children(signal.SIGTERM, server)
        self.reach_gate()
        self.signal_children(signal.SIGKILL, server)
        (self.folder / "go").touch()
        self.finish(self.agent)
        self.assertEqual((self.jobs(), self.statuses("P")), (["done"], {1: "ok"}))

    def test_a_command_or_its_build_that_is_killed_is_run_again(self):
        dies = (
            '#!/bin/sh\nfor n in 1 2; do mkdir "$1$n" 2>/dev/null && kill -$2 $$; done; echo ok\n'
        )
        program = self.write_program("dies", dies)
        kernel = self.write_kernel(
            **dict.fromkeys(("entry", "arguments", "sources")),
            language="command",
            build=f"{program} build TERM",
            run=f"{program} run KILL",
            verify={"pattern": "ok"},
            **BRIEF,
        )
        self.assertEqual(self.sweep(kernel)["counts"], {"ok": 1})

    def test_a_config_file_is_all_that_an_agent_needs(self):
        server = Server(self)
        self.set_config(
            server=server.url,
            token_file="results.db.token",
            state="state",
            label="rack 4",
            kernels=["other"],
            limits={"cache_mib": 0.001},
        )
        kept, self.env = self.env, {k: v for k, v in self.env.items() if "CROSSTUNE" not in k}
        self.env["CROSSTUNE_LOCK_DIR"] = kept["CROSSTUNE_LOCK_DIR"]
        agent = self.start("agent", "--config", self.folder / "agent.json")
        self.env = kept
        server.wait_for_agents(1)
        (listed,) = server.get("/v1/agents")["agents"]
        self.assertEqual((listed["label"], listed["kernels"]), ("rack 4", ["other"]))

        kernel = self.gated_kernel()
        done = self.command("sweep", kernel, "--platform=one", "--wait=0.3", code=1)
        self.assertIn("no agent is connected for one", done.stderr)
        self.assertEqual(self.jobs(), ["queued"])
        self.stop(agent)

        killed = self.start("agent", "--kernel=scale")
        self.reach_gate()
        self.stop(killed, signal.SIGKILL)
        self.wait_for(lambda: list(self.descendants()) == [server.process.pid])
        cache = self.folder / "state/cache"
        self.assertTrue(list(cache.glob("work/*")) and list(cache.glob("libraries/*")))
        agent = self.start("agent")
        self.wait_for(lambda: not list(cache.glob("*/*")))
        self.stop(agent)

        self.assertIn("no job for 2 s", self.command("agent", "--idle-exit=2").stderr)
        self.stop(server.process)
        self.assertIn("never reached", self.command("agent", "--idle-exit=0.3", code=1).stderr)

    def test_bad_settings_are_refused_by_name(self):
        self.assertIn('"server" in its config', self.command("agent", code=2).stderr)
        self.assertIn("--drain: give", self.command("agent", "--drain=soon", code=2).stderr)
        for keys, message in (
            ({"idle_exit_s": -1}, "agent.json: idle_exit_s"),
            ({"limits": {"spool_mib": 0}}, "limits: spool_mib"),
            ({"limits": {"cache_mb": 1}}, 'did you mean "cache_mib"'),
            ({"state": "~/state"}, "write the folder out"),
        ):
            self.configure()
            self.set_config(**keys)
            self.assertIn(message, self.command("agent", code=2).stderr)

    def test_a_server_of_another_protocol_is_left_at_once(self):
        class Later(http.server.BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                self.wfile.write(b'HTTP/1.0 200 OK\r\n\r\n{"protocol": 9, "database": {}}')

        with http.server.HTTPServer(("127.0.0.1", 0), Later) as later:
            threading.Thread(target=later.handle_request, daemon=True).start()
            done = self.command("agent", f"--server=http://127.0.0.1:{later.server_port}", code=2)
        self.assertIn("protocol 2 and the server 9", done.stderr)

    def test_systemd_takes_the_units(self):
        if not shutil.which("systemd-analyze"):
            self.skipTest("systemd-analyze is not installed")
        units = []
        for template in (ROOT / "packaging/systemd").glob("*.in"):
            units.append(self.folder / template.stem)
            text = template.read_text().replace("@CMAKE_INSTALL_FULL_DOCDIR@", str(ROOT / "docs"))
            folder = str(Path(BINARY).resolve().parent)
            units[-1].write_text(text.replace("@CMAKE_INSTALL_FULL_BINDIR@", folder))
        self.assertEqual(len(units), 2)
        for scope in ("--system", "--user"):
            done = subprocess.run(
                ["systemd-analyze", scope, "verify", *units],
                env=self.env | {"XDG_RUNTIME_DIR": str(self.folder)},
                capture_output=True,
                text=True,
            )
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertNotRegex(done.stderr, r"crosstune-\w+\.service")


class Limits(AgentTest):
    def messages(self, kernel):
        return {f["settings"]["P"]: f["message"] for f in self.sweep(kernel)["failures"]}

    def test_a_worker_may_reserve_any_memory_but_not_fill_it_or_flood_its_output(self):
        self.set_config(limits={"worker_memory_mib": 200, "worker_output_mib": 1})
        source = "#include <sys/mman.h>\n" + HEADERS
        source += scale_source(
            """
            static void* all = mmap(0, 1L << 38, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
            if (all == MAP_FAILED) abort();
            if (P == 2 || (P == 3 && fork() == 0)) {
                mprotect(all, 300 << 20, PROT_WRITE);
                memset(all, 1, 300 << 20);
            }
            while (P == 4) puts("a flood");
            while (P != 1) pause();
            """
        )
        kernel = self.write_kernel(source, parameters={"P": [1, 2, 3, 4]}, timeout_s=100)
        messages = self.messages(kernel)
        self.assertEqual(self.statuses("P"), {1: "ok", 2: "crash", 3: "crash", 4: "crash"})
        for p in (2, 3):
            self.assertRegex(messages[p], "used more than 200.* MiB of memory.*worker_memory_mib")
        self.assertRegex(messages[4], "wrote more than 1.* MiB of output")

    def test_a_command_has_the_same_limits(self):
        self.set_config(limits={"worker_memory_mib": 50, "worker_output_mib": 1})
        script = "#!/bin/sh\ncase $1 in 2) (head -c 99M /dev/zero; sleep 99) | tail;; 3) yes;; esac"
        kernel = self.write_kernel(
            **dict.fromkeys(("entry", "arguments", "sources")),
            language="command",
            run=self.write_program("run", script) + " {P}",
            parameters={"P": [1, 2, 3]},
            verify={"command": "true"},
            timeout_s=90,
        )
        messages = self.messages(kernel)
        self.assertIn("of memory", messages[2])
        self.assertIn("of output", messages[3])

    def test_a_compile_that_is_killed_throughout_its_batch_is_tried_again_after_it(self):
        # All tries within a batch have one output file, and the first such file is never made.
        wrapper = f"""#!/bin/sh
            for last; do :; done
            case $last in */library.so) ln -sT "$last" {self.folder}/doomed 2>/dev/null;; esac
            [ "$last" = "$(readlink {self.folder}/doomed)" ] && kill -KILL $$
            exec g++ "$@"
            """
        self.configure({"name": "one", "compiler": self.write_program("c++", wrapper)})
        self.assertEqual(self.sweep(self.write_kernel(**BRIEF))["counts"], {"ok": 1})
        self.assertTrue((self.folder / "doomed").is_symlink())

    def test_a_full_spool_pauses_the_job_until_the_server_is_back(self):
        self.set_config(state="state", limits={"spool_mib": 0.001})
        server = Server(self)
        agent = self.start("agent")
        server.wait_for_agents(1)
        self.command("sweep", self.gated_kernel(LONG=["x" * 2000]), "--detach")
        self.reach_gate()
        self.stop(server.process, signal.SIGKILL)
        (self.folder / "go").touch()
        self.wait_for(lambda: list(self.folder.glob("state/spool/*/*.json")))
        self.wait_for(lambda: "is full" in agent.log() and "results wait" in agent.log())
        self.assertNotIn(": done", agent.log())
        server.start()
        self.wait_for(lambda: self.jobs() == ["done"])
        self.assertEqual((self.raced(), self.query("SELECT count(*) FROM leases")), (1, [(1,)]))

    def test_an_allocation_bounds_the_cores_and_memory_and_hides_gpus(self):
        self.env.update(SLURM_JOB_ID="1", SLURM_CPUS_ON_NODE="1", SLURM_MEM_PER_CPU="900")
        self.env["CUDA_VISIBLE_DEVICES"] = "0"
        (platform,) = self.json("platforms")["platforms"]
        self.assertEqual((platform["cores"], platform["memory_bytes"]), (1, 900 << 20))
        source = HEADERS + scale_source('if (atoi(getenv("CUDA_VISIBLE_DEVICES")) >= 0) abort();')
        self.assertEqual(self.sweep(self.write_kernel(source, **BRIEF))["counts"], {"ok": 1})

    def test_only_the_gpus_of_an_allocation_are_offered(self):
        doubles = Path(BINARY).parent / "tests/doubles/cuda"
        if not doubles.exists():
            self.skipTest("the build found no header and compiler for cuda")
        cards = (f"Card {c}={c * 8}-0123-4567-89ab-cdef01234567" for c in "ab")
        self.env.update(LD_LIBRARY_PATH=str(doubles), FAKE_GPUS=";".join(cards), SLURM_JOB_ID="1")
        self.configure({"backend": "cuda"})
        self.assertIn("has no GPU", self.command("platforms", code=2).stderr)
        self.env["SLURM_JOB_GPUS"] = "1"
        self.assertIn("1 of 2 visible GPUs", self.command("platforms", code=2).stderr)
        self.env["CUDA_VISIBLE_DEVICES"] = "1"
        self.assertEqual([p["device"] for p in self.json("platforms")["platforms"]], ["Card b"])


class Disturbances(AgentTest):
    def test_samples_on_a_busy_core_are_marked_and_the_user_is_told(self):
        core = min(os.sched_getaffinity(0))
        self.configure({"name": "one", "cores": str(core)})
        # It gives way to the other program, which is therefore sure to run during each sample.
        source = "#include <sched.h>\n#include <time.h>\n" + scale_source(
            "for (clock_t end = clock() + 300; clock() < end;) sched_yield();"
        )
        spin = "while :; do :; done"
        with subprocess.Popen(["taskset", "-c", str(core), "sh", "-c", spin]) as other:
            try:
                done = self.command("sweep", self.write_kernel(source, **BRIEF))
            finally:
                other.kill()
        self.assertIn("busy or throttled", done.stderr)
        self.assertGreater(self.json("best", "scale", "--platform=one")["disturbed_samples"], 0)
        self.assertRegex(self.command("best", "scale", "--platform=one").stdout, r"disturbed \d+")
        self.assertIn("busy_samples", self.query("SELECT metrics FROM measurements")[0][0])
