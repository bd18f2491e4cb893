"""Writes the next folder of tests/formats with the binary as it is. A folder is never edited.

    unshare -Uru sh -c 'hostname node1 && python3 -m unittest stored_formats'
"""

import gzip
import json
import shutil
import signal
import socket
from pathlib import Path

from harness import ProductTest, Server, scale_source

FORMATS = Path(__file__).parents[1] / "formats"
QUESTIONS = [
    "kernels",
    "matrix scale",
    "matrix imported",
    "best ./kernel --platform one",
    "best scale --platform two --problem n=2000",
    "best scale --platform one --problem n=500",
    "best imported --platform a",
    "best scale --platform two --settings settings.json",
    "best scale --platform two --problem n=2000 --settings settings.json",
    "efficiency scale",
    "status 1",
    "token list",
    "withdraw --list",
    "integrity",
]


class Write(ProductTest):
    def sweep_and_withdraw(self, kernel):
        self.json("sweep", kernel, "--problem", "n=500", "--platform", "one")
        self.json("withdraw", "node1", "--reason", "an example")
        self.json("sweep", kernel)
        self.json("profile", kernel, "--platform", "one")
        (self.folder / "r.csv").write_text("platform,x,time_ms\na,1,2\na,2,3\nb,1,5\nb,2,4\n")
        self.json("import", "r.csv", "--kernel", "imported")
        self.json("alias", "first", "a")
        self.command("export", "scale", "--format", "settings", "-o", "settings.json")

    def leave_a_spool(self, kernel):
        """A job is leased, and its results reach no server. Returns the agent's token."""
        server = Server(self)
        token = self.json("token", "create", "nodes", "--role", "agent")["token"]
        miss = {"kernel": "scale", "problem": {"n": 5}, "platform": {"name": "one"}}
        server.request("/v1/misses", {"misses": [miss]}, token)
        self.env["CROSSTUNE_TOKEN"] = token
        agent = self.start("agent", "--state", "state")
        self.env["CROSSTUNE_TOKEN"] = server.token
        server.wait_for_agents(1)
        self.json("sweep", kernel, "--problem", "n=3000", "--platform", "one", "--detach")
        self.wait_for(lambda: server.get("/v1/status")["sweeps"][0]["results"][0]["phase"])
        self.stop(server.process, signal.SIGKILL)
        self.wait_for(lambda: "done" in agent.log())
        self.stop(agent, signal.SIGKILL)
        del self.env["CROSSTUNE_SERVER"]
        return token

    def test_write(self):
        self.assertEqual(socket.gethostname(), "node1")
        self.configure({"name": "one", "flags": ["-O2"]}, {"name": "two", "flags": ["-O1"]})
        source = scale_source("if (P == 3) return;\n#if P == 4\n__builtin_trap();\n#endif\n")
        kernel = self.write_kernel(source, parameters={"P": [1, 2, 3, 4]}, work={"bytes": "16 * n"})
        self.sweep_and_withdraw(kernel)
        token = self.leave_a_spool(kernel)
        answers = {question: self.json(*question.split()) for question in QUESTIONS}
        self.assertEqual(list(self.folder.glob("results.db-*")), [])

        target = FORMATS / str(len(list(FORMATS.glob("[0-9]*"))) + 1)
        shutil.copytree(kernel, target / "kernel")
        shutil.copytree(self.folder / "state/spool", target / "state/spool")
        for name in ("settings.json", "agent.json"):
            shutil.copy(self.folder / name, target)
        (target / "results.db.gz").write_bytes(gzip.compress(self.db.read_bytes(), mtime=0))
        expected = {"agent_token": token, "answers": answers}
        (target / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
