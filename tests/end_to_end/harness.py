"""Runs the real binary, with all its files in a temporary folder."""

import json
import os
import re
import shutil
import signal
import sqlite3
import struct
import subprocess
import tempfile
import time
import unittest
import urllib.error
import urllib.request
from contextlib import closing
from pathlib import Path

BINARY = os.environ.get("CROSSTUNE", str(Path(__file__).parents[2] / "build/release/crosstune"))
CASES = Path(__file__).parents[1] / "cases"
PATIENCE_S = 240

SCALE_SOURCE = """
#ifdef P // Where nothing uses a parameter, it is not tuned.
#endif
extern "C" void scale(double* out, const double* in, int n) {
    %s
    for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
    %s
}
extern "C" void scale_reference(double* out, const double* in, int n) {
    for (int i = 0; i < n; ++i) out[i] = 2 * in[i];
}
"""


def scale_source(before="", after=""):
    return SCALE_SOURCE % (before, after)


def scale_manifest(**changes):
    manifest = {
        "name": "scale",
        "language": "cpp",
        "source": "kernel.cpp",
        "entry": "scale",
        "problem": {"n": 1009},
        "arguments": [
            {"name": "out", "type": "f64", "shape": ["n"], "role": "out"},
            {"name": "in", "type": "f64", "shape": ["n"], "role": "in", "fill": "random"},
            {"name": "n", "type": "i32", "value": "n"},
        ],
        "parameters": {"P": [1, 2]},
        "verify": {"reference": "scale_reference"},
        **changes,
    }
    return {key: value for key, value in manifest.items() if value is not None}


def npy(values, shape):
    header = f"{{'descr': '<f8', 'fortran_order': False, 'shape': {tuple(shape)}, }}\n".encode()
    data = struct.pack(f"<{len(values)}d", *values)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


class Server:
    def __init__(self, test, *options):
        self.test = test
        self.options = options
        self.port = 0
        self.start()

    def start(self):
        self.process = self.test.start(
            "serve", "--db", self.test.db, "--listen", f"127.0.0.1:{self.port}", *self.options
        )
        announced = re.compile(r"https?://[\d.]+:(\d+)(#sha256=\w+)?")
        found = self.test.wait_for(lambda: announced.search(self.process.log()))
        self.url, self.port = found[0], found[1]
        self.token = Path(f"{self.test.db}.token").read_text().strip()
        self.test.env.update(CROSSTUNE_SERVER=self.url, CROSSTUNE_TOKEN=self.token)

    def request(self, path, body=None, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        try:
            response = opener.open(urllib.request.Request(self.url + path, data, headers))
        except urllib.error.HTTPError as error:
            response = error
        with response:
            return response.status, response.headers["Content-Type"], response.read()

    def get(self, path):
        status, _, body = self.request(path)
        self.test.assertEqual(status, 200, body)
        return json.loads(body)

    def wait_for_agents(self, count):
        self.test.wait_for(lambda: len(self.get("/v1/status")["agents"]) == count)


class ProductTest(unittest.TestCase):
    """One platform, `one`, unless a test calls `configure`."""

    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="crosstune-test-"))
        self.addCleanup(shutil.rmtree, self.folder)
        self.db = self.folder / "results.db"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("CROSSTUNE", "XDG_"))}
        self.env.pop("SLURM_JOB_ID", None)
        self.env.update(
            HOME=str(self.folder),
            CROSSTUNE_DB=str(self.db),
            # With the node's own lock, tests that run side by side would wait for each other.
            CROSSTUNE_LOCK_DIR=str(self.folder),
            CROSSTUNE_CONFIG=str(self.folder / "agent.json"),
            # A thread that spins holds the core that the thread it waits for may need.
            OMP_WAIT_POLICY="passive",
        )
        self.configure({"name": "one"})

    def configure(self, *platforms, discover=False):
        config = {"discover": discover, "platforms": platforms}
        (self.folder / "agent.json").write_text(json.dumps(config))

    def use_backend(self, backend, **platform):
        """Makes it the one platform, or skips the test where the node cannot use it."""
        self.configure({"name": "one", "backend": backend, **platform})
        if self.command("platforms", code=None).returncode != 0:
            self.skipTest(self.command("platforms", code=2).stderr)

    def need(self, program):
        if not shutil.which(program):
            self.skipTest(f"{program} is not installed")

    def write_kernel(self, source=None, files=None, folder="kernel", **changes):
        """`source` is the text of kernel.cpp, and `sources` the manifest's key."""
        path = self.folder / folder
        if "sources" in changes:
            changes["source"] = changes.pop("sources")
        contents = {
            "kernel.cpp": source or scale_source(),
            "kernel.json": json.dumps(scale_manifest(**changes)),
            **(files or {}),
        }
        for name, content in contents.items():
            (path / name).parent.mkdir(parents=True, exist_ok=True)
            (path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def write_command(self, files, **changes):
        unused = dict.fromkeys(("entry", "arguments", "sources"))
        return self.write_kernel(files=files, language="command", **{**unused, **changes})

    def write_program(self, name, text):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
        path.chmod(0o755)
        return str(path)

    def copy_case(self, name):
        return shutil.copytree(CASES / name, self.folder / name)

    def command(self, *arguments, code=0, prefix=()):
        done = subprocess.run(
            [*prefix, BINARY, *map(str, arguments)],
            env=self.env,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
        if code is not None:
            self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def json(self, *arguments, **options):
        return json.loads(self.command(*arguments, "--json", **options).stdout)

    def sweep(self, *arguments, **options):
        """The one result of a sweep on one platform and problem."""
        (result,) = self.json("sweep", *arguments, **options)["results"]
        return result

    def sweep_suite(self, variants, *implementations):
        """Checks random variants of every suite kernel, and the implementations with those endings.
        An agent does the work, so that the platform is probed once."""
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        names = self.json("kernels")["suite"]
        self.assertTrue(names)
        for seed, name in enumerate(names):
            options = ["--small", "--budget", variants, "--strategy", "random", "--seed", seed]
            with self.subTest(name):
                sweeps = self.json("sweep", name, "--implementations", *options)["sweeps"]
                results = {s["kernel"]: result for s in sweeps for result in s["results"]}
                self.assertEqual(
                    {kernel: result["counts"] for kernel, result in results.items()},
                    {name: {"ok": variants}} | {name + end: {"ok": 1} for end in implementations},
                    [result["failures"] for result in results.values()],
                )
        return names

    def start(self, *arguments):
        """A process in the background, with `log()` and `output()`."""
        out, log = (Path(tempfile.mkdtemp(dir=self.folder)) / "text" for _ in range(2))
        with out.open("w") as stdout, log.open("w") as stderr:
            process = subprocess.Popen(
                [BINARY, *map(str, arguments)],
                env=self.env,
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            )
        process.output, process.log = out.read_text, log.read_text
        self.addCleanup(self.stop, process, signal.SIGKILL)
        return process

    def stop(self, process, how=signal.SIGTERM):
        process.send_signal(how)
        return process.wait(PATIENCE_S)

    def finish(self, process, code=0):
        self.assertEqual(process.wait(PATIENCE_S), code, process.log())
        return process.output()

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (value := condition()):
            self.assertLess(time.monotonic(), deadline, "it never happened")
            time.sleep(0.03)
        return value

    def query(self, sql):
        with closing(sqlite3.connect(f"file:{self.db}?mode=ro", uri=True, timeout=60)) as db:
            return db.execute(sql).fetchall()

    def raced(self):
        """How many measurements outside rounds are stored."""
        try:
            return self.query("SELECT count(*) FROM measurements WHERE round IS NULL")[0][0]
        except sqlite3.OperationalError:
            return 0

    def doubled(self):
        return self.query(
            "SELECT settings FROM measurements WHERE round IS NULL "
            "GROUP BY series, settings HAVING count(*) > 1"
        )

    def statuses(self, parameter):
        """The latest status for each value of a parameter."""
        rows = self.query("SELECT settings, status FROM measurements ORDER BY id")
        return {json.loads(settings)[parameter]: status for settings, status in rows}

    def descendants(self):
        """The command lines of live processes that came from this test, by their environment."""
        found = {}
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if f"HOME={self.folder}\0".encode() in (entry / "environ").read_bytes():
                    found[int(entry.name)] = (entry / "cmdline").read_text().replace("\0", " ")
            except OSError:
                continue
        return found
