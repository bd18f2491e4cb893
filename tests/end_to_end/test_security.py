"""Tokens, TLS and limits on the wire. Every server here is the test's own, on loopback."""

import base64
import hashlib
import http.client
import json
import os
import shutil
import socket
import sqlite3
import ssl
import stat
import subprocess
import unittest
from contextlib import closing
from pathlib import Path

import sanitizers
from harness import BINARY, PATIENCE_S, ProductTest, Server, scale_manifest, scale_source
from scripted_results import ScriptedResults

ROWS = "kernel,platform,x,time_ms\nk,alpha,1,2\nk,alpha,2,1\n"
WRONG_PIN = "#sha256=" + "0" * 64


class SecurityTest(ProductTest):
    def token(self, name, role, *options):
        return self.command("token", "create", name, "--role", role, *options).stdout.strip()

    def use(self, token):
        self.env["CROSSTUNE_TOKEN"] = token

    def import_rows(self):
        (self.folder / "rows.csv").write_text(ROWS)
        self.command("import", "rows.csv")

    def connect(self, server):
        connection = socket.create_connection(("127.0.0.1", server.port), PATIENCE_S)
        self.addCleanup(connection.close)
        return connection

    def response(self, connection):
        with closing(http.client.HTTPResponse(connection)) as response:
            response.begin()
            return response.status, response.read().decode()

    def ask(self, connection, request):
        connection.sendall(request.encode())
        return self.response(connection)


class Tokens(SecurityTest):
    def test_they_are_made_listed_and_revoked_on_a_file_and_on_a_server(self):
        early = self.token("early", "read")
        self.token("gone", "admin")
        self.command("token", "revoke", "gone")
        server = Server(self, "--closed-reads")
        late = self.token("late", "agent", "--kernel", "k")
        listed = [
            (t["name"], t["role"], t["kernels"]) for t in self.json("token", "list")["tokens"]
        ]
        self.assertEqual(
            listed, [("early", "read", []), ("admin", "admin", []), ("late", "agent", ["k"])]
        )
        stored = b"".join(file.read_bytes() for file in (self.db, Path(f"{self.db}-wal")))
        for token in (early, late, server.token):
            self.assertEqual(server.request("/v1/kernels", token=token)[0], 200)
            self.assertNotIn(token.encode(), stored)
            self.assertIn(hashlib.sha256(token.encode()).hexdigest().encode(), stored)
        self.token("late", "agent")
        self.assertIn("give one id", self.command("token", "revoke", "late", code=2).stderr)
        self.assertIn("no token", self.command("token", "revoke", "99", code=1).stderr)
        self.assertRegex(self.command("audit").stdout, r'local +revoked the admin token 2, "gone"')
        self.use(early)
        self.assertIn("needs the role admin", self.command("token", "list", code=2).stderr)
        self.assertEqual(server.request("/v1/misses", {"misses": []}, early)[0], 204)

    def test_revoking_ends_kept_responses_long_polls_and_streams_at_once(self):
        server = Server(self, "--closed-reads", "--lease", "3600")
        self.import_rows()
        token = self.token("node", "agent")
        ending = f"HTTP/1.1\r\nAuthorization: Bearer {token}\r\n"
        hello = {"agent": "a", "platforms": [{"name": "p", "cores": 1}]}
        self.assertEqual(server.request("/v1/agents", hello, token)[0], 200)
        kept, poll, stream = (self.connect(server) for _ in range(3))
        poll.sendall(f"POST /v1/agents/a/lease {ending}Content-Length: 2\r\n\r\n{{}}".encode())
        stream.sendall(f"GET /v1/events {ending}\r\n".encode())
        self.assertIn(b"200 OK", stream.recv(4096))
        best = f"GET /v1/best?kernel=k&platform=alpha {ending}\r\n"
        self.assertEqual([self.ask(kept, best)[0] for _ in range(3)], [200] * 3)
        self.command("token", "revoke", "node")
        self.assertEqual(self.ask(kept, best)[0], 401)
        self.assertEqual(self.response(poll)[0], 401)
        while stream.recv(4096):
            continue

    def test_a_spool_waits_for_a_token_of_its_name_and_holds_no_one_up(self):
        server = Server(self)
        results, admin = ScriptedResults(server), server.token
        tokens = {name: self.token(name, "agent") for name in ("nodes", "other")}
        server.token = tokens["nodes"]
        results.join("left")
        server.token = admin
        results.submit(["left"])
        server.token = tokens["nodes"]
        job = results.lease("left")
        self.command("token", "revoke", "nodes")
        renewed = self.token("nodes", "agent")

        ((database,),) = self.query("SELECT id FROM identity")
        folder = hashlib.sha256(database.encode()).hexdigest()[:16]
        file = self.folder / "state" / "spool" / folder / f"{job['lease']}-000000001.json"
        file.parent.mkdir(parents=True)
        measured = [{"settings": {"P": 1}, "samples_ns": [5]}]
        file.write_text(json.dumps({"lease": job["lease"], "number": 1, "measurements": measured}))
        self.use(tokens["nodes"])
        self.assertIn("revoked", self.command("agent", "--state", "state", code=2).stderr)
        self.use(tokens["other"])
        agent = self.start("agent", "--state", "state")
        self.wait_for(lambda: "offering" in agent.log())
        self.assertEqual(self.stop(agent), 0)
        self.assertIn('leased to the token "nodes"', agent.log())
        self.assertNotIn("results wait", agent.log())
        self.assertEqual((file.exists(), self.raced()), (True, 0))
        self.use(renewed)
        self.start("agent", "--state", "state")
        self.wait_for(lambda: self.raced() == 1 and not file.exists())


class Tls(SecurityTest):
    def everyone(self, url, **variables):
        """What the command line, the Python package and the library each make of the server."""
        self.env.update(
            CROSSTUNE_SERVER=url,
            CROSSTUNE_CA_FILE="",
            CROSSTUNE_PLAIN_HTTP="",
            CROSSTUNE_REFRESH_S="0",
            CROSSTUNE_LIBRARY=str(Path(BINARY).with_name("libcrosstune.so")),
            PYTHONPATH=str(Path(__file__).parents[2] / "clients/python"),
        )
        self.env.update(variables)
        shutil.rmtree(self.folder / ".cache", ignore_errors=True)
        script = f"""
import crosstune
try:
    print("found", crosstune.Server().kernels()[0]["name"])
except crosstune.Error as error:
    print(error)
crosstune.prepare("k")
crosstune.wait({PATIENCE_S})
answer = crosstune.look_up("k", platform="alpha")
print("found k" if answer.settings == {{"x": 2}} else answer.note)
"""
        python = subprocess.run(
            [*sanitizers.python(), "-c", script], env=self.env, capture_output=True, text=True
        )
        self.assertEqual(python.returncode, 0, python.stderr)
        done = self.command("kernels", "--json", code=None)
        self.assertIn(done.returncode, (0, 2), done.stderr)
        found = done.returncode == 0 and "found " + json.loads(done.stdout)["kernels"][0]["name"]
        return [found or done.stderr, *python.stdout.splitlines()]

    def assert_everyone(self, words, url, **variables):
        said = self.everyone(url, **variables)
        self.assertEqual([words in text for text in said], [True] * 3, said)

    def test_a_sweep_runs_over_a_pinned_certificate_that_outlasts_the_server(self):
        server = Server(self, "--tls")
        pinned = server.url
        der = ssl.PEM_cert_to_DER_cert(Path(f"{self.db}.crt").read_text())
        self.assertTrue(pinned.endswith("#sha256=" + hashlib.sha256(der).hexdigest()))
        self.assertEqual(Path(f"{self.db}.lock").read_text(), pinned)
        self.assertEqual(stat.S_IMODE(os.stat(f"{self.db}.key").st_mode), 0o600)
        tokens = {role: self.token(f"{role} token", role) for role in ("agent", "submit")}
        self.use(tokens["agent"])
        agent = self.start("agent", "--state", "state")
        self.wait_for(lambda: "offering" in agent.log())
        self.stop(server.process)
        server.start()
        self.assertEqual(server.url, pinned)
        self.use(tokens["submit"])
        # More than a socket's buffers hold, in both directions.
        kernel = self.write_kernel(files={"large": os.urandom(8 << 20)})
        (kernel / "kernel.json").write_text(json.dumps(scale_manifest(files=["large"])))
        sweep = self.json("sweep", kernel, "--budget", 1)
        self.assertEqual((sweep["state"], sweep["submitted_by"]), ("done", "submit token"))
        self.assertIn("submit token", self.command("status").stdout)
        shown = self.command("dashboard", "--no-browser")
        self.assertEqual(shown.stdout, pinned.split("#")[0] + "/\n")

    def test_every_client_checks_the_pin_or_else_the_authority(self):
        server = Server(self, "--tls", "--closed-reads")
        self.import_rows()
        bare, own = server.url.split("#")[0], f"{self.db}.crt"
        self.assert_everyone("found k", server.url)
        self.assert_everyone("found k", bare, CROSSTUNE_CA_FILE=own)
        self.assert_everyone("found k", bare, SSL_CERT_FILE=own)
        self.assert_everyone("is not trusted", bare, SSL_CERT_FILE=os.devnull)
        self.assert_everyone(
            "not the one that the URL pins", bare + WRONG_PIN, CROSSTUNE_CA_FILE=own
        )
        self.assert_everyone("only TLS", bare.replace("https", "http"))
        self.assert_everyone("64 hexadecimal", bare + "#sha256=12")
        self.assert_everyone("must begin with https", server.url.replace("https", "http"))

    @unittest.skipUnless(shutil.which("openssl"), "the program openssl is not installed")
    def test_a_sites_certificate_must_be_for_the_host(self):
        new = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 1"
        for arguments in (
            "-subj /CN=authority -addext keyUsage=keyCertSign -keyout ca.key -out ca.crt",
            "-subj /CN=site -addext subjectAltName=DNS:localhost,DNS:tune.example "
            "-addext basicConstraints=CA:FALSE -CA ca.crt -CAkey ca.key "
            "-keyout site.key -out site.crt",
        ):
            subprocess.run(
                f"{new} {arguments}".split(), cwd=self.folder, check=True, capture_output=True
            )
        self.import_rows()
        wrong = self.command(
            "serve",
            "--tls-cert",
            "site.crt",
            "--tls-key",
            "ca.key",
            "--listen",
            "127.0.0.1:0",
            code=2,
        )
        self.assertIn("ca.key: cannot be read as the key of site.crt", wrong.stderr)
        server = Server(self, "--tls-cert", "site.crt", "--tls-key", "site.key")
        authority = str(self.folder / "ca.crt")
        self.assert_everyone(
            "found k", f"https://localhost:{server.port}", CROSSTUNE_CA_FILE=authority
        )
        self.assert_everyone("mismatch", server.url, CROSSTUNE_CA_FILE=authority)
        context = ssl.create_default_context(cafile=authority)
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        with context.wrap_socket(self.connect(server), server_hostname="tune.example") as secure:
            self.assertEqual(
                self.ask(secure, "GET /healthz HTTP/1.1\r\nHost: tune.example\r\n\r\n")[0], 200
            )

    def test_a_server_that_fails_the_check_is_sent_nothing(self):
        self.stop(Server(self, "--tls").process)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(f"{self.db}.crt", f"{self.db}.key")
        with socket.create_server(("127.0.0.1", 0)) as stand_in:
            url = f"https://127.0.0.1:{stand_in.getsockname()[1]}{WRONG_PIN}"
            agent = self.start("agent", "--server", url)
            with context.wrap_socket(stand_in.accept()[0], server_side=True) as connection:
                self.assertEqual(connection.recv(4096), b"")
        self.finish(agent, code=2)

    def test_plain_http_off_loopback_needs_the_flag(self):
        self.import_rows()
        server = Server(self)
        # Not a loopback address by its spelling, yet it leads to this test's server only.
        url = f"http://0.0.0.0:{server.port}"
        self.assert_everyone("without TLS", url)
        self.assert_everyone("found k", url, CROSSTUNE_PLAIN_HTTP="1")
        self.env["CROSSTUNE_PLAIN_HTTP"] = ""
        self.command("kernels", "--plain-http")
        secure = server.url.replace("http", "https")
        self.assertIn("--tls?", self.command("kernels", "--server", secure, code=1).stderr)
        # The port is taken, so neither could listen there even if it tried.
        for command in ("serve", "dashboard"):
            done = self.command(
                command, "--db", "new.db", "--listen", f"0.0.0.0:{server.port}", code=2
            )
            self.assertIn("add --tls", done.stderr)
        self.assertFalse((self.folder / "new.db").exists())


class Limits(SecurityTest):
    def test_what_is_foreign_too_large_or_too_deep_is_refused_at_once(self):
        server = Server(self, "--allow-host", "proxy.example")
        get, post = "GET /v1/kernels HTTP/1.1\r\n", "POST /v1/look-ups HTTP/1.1\r\n"
        chunked = post + "Transfer-Encoding: chunked\r\n\r\n"

        def announcing(path, size):
            token = f"Authorization: Bearer {server.token}"
            return f"POST /v1/{path} HTTP/1.1\r\n{token}\r\nContent-Length: {size}\r\n\r\n"

        for request, status, word in (
            (get + "Host: localhost:9\r\nOrigin: http://localhost:9\r\n\r\n", 200, "kernels"),
            (get + "Host: 127.0.0.1\r\nOrigin: https://proxy.example\r\n\r\n", 200, "kernels"),
            (get + "Host: other.example\r\n\r\n", 403, "--allow-host"),
            (get + "Host: localhost\r\nOrigin: http://other.example\r\n\r\n", 403, "Origin"),
            (get + "Host: localhost\r\nHost: other.example\r\n\r\n", 400, "twice"),
            (get + "A: " + "a" * 70_000, 431, "64"),
            (get + "A: a\r\n" * 12_000 + "\r\n", 431, "64"),
            ("GET /" + "a" * 70_000, 431, "64"),
            (chunked + "1;" + "a" * 140_000, 431, "64"),
            (chunked + "0\r\nA: " + "a" * 70_000 + "\r\n\r\n", 431, "64"),
            (chunked + '1\r\n{\r\nf\r\n"questions":[]}\r\n0\r\n\r\n', 200, "answers"),
            (post + "Content-Length: 100000\r\n\r\n" + "[" * 100_000, 400, "64 levels"),
            (announcing("look-ups", (1 << 20) + 1), 413, "1 MiB"),
            (announcing("misses", (8 << 20) + 1), 413, "8 MiB"),
            (announcing("batches", (64 << 20) + 1), 413, "64 MiB"),
            (announcing("sweeps", (768 << 20) + 1), 413, "768"),
        ):
            with self.subTest(request[:120]):
                answer = self.ask(self.connect(server), request)
                self.assertEqual(answer[0], status, answer)
                self.assertIn(word, answer[1])

    def test_slow_and_idle_callers_are_let_go(self):
        server = Server(self, "--header-timeout", "0.5", "--idle-timeout", "1")
        idle, head, body = (self.connect(server) for _ in range(3))
        head.sendall(b"GET /healthz HTTP/1.1\r\nHost: loc")
        body.sendall(b"POST /v1/look-ups HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")
        for connection, part in ((head, "headers"), (body, "body")):
            status, text = self.response(connection)
            self.assertEqual((status, part in text), (408, True), text)
        self.assertEqual(idle.recv(1), b"")
        self.stop(server.process)
        handshake = self.connect(Server(self, "--tls", "--header-timeout", "0.5"))
        handshake.sendall(b"\x16\x03")
        self.assertEqual(handshake.recv(1), b"")

    def test_a_connection_beyond_the_limit_is_told_to_come_back(self):
        server = Server(self, "--max-connections", "2")
        held = [self.connect(server) for _ in range(2)]
        self.assertIn("has its 2 connections", self.command("kernels", code=1).stderr)
        self.assertEqual(self.ask(held[0], "GET /healthz HTTP/1.1\r\n\r\n")[0], 200)
        held[1].close()
        self.wait_for(lambda: self.command("kernels", code=None).returncode == 0)


class Bundles(SecurityTest):
    def test_the_server_refuses_paths_that_leave_the_folder(self):
        server = Server(self)
        manifest = base64.b64encode(json.dumps(scale_manifest()).encode()).decode()
        outside = str(self.folder / "outside")
        for path in (
            "../a",
            "a/../../b",
            outside,
            "..",
            "./a",
            "a/",
            "a//b",
            "a\0b",
            "a" * 256,
            "",
        ):
            files = {"kernel.json": manifest, "kernel.cpp": "", path: ""}
            for route in ("/v1/sweeps", "/v1/profiles"):
                status, _, body = server.request(route, {"bundle": {"files": files}}, server.token)
                self.assertEqual((status, b"bundle.files" in body), (400, True), (path, body))
        self.assertEqual(self.query("SELECT * FROM bundles"), [])

    def test_an_agent_refuses_them_from_a_damaged_database(self):
        server = Server(self)
        agent = self.start("agent")
        server.wait_for_agents(1)
        self.stop(agent)
        sweep = self.json("sweep", self.write_kernel(), "--platform", "one", "--detach")["id"]
        with closing(sqlite3.connect(self.db, timeout=60)) as db, db:
            db.execute(
                "INSERT INTO bundle_files SELECT bundle, '../../outside', sha256 "
                "FROM bundle_files LIMIT 1"
            )
        self.start("agent")
        error = self.wait_for(lambda: server.get(f"/v1/sweeps/{sweep}")["results"][0]["error"])
        self.assertIn("not a plain relative path", error)
        self.assertEqual(list(self.folder.rglob("outside")), [])

    def test_links_and_files_above_the_kernel_travel_as_plain_files_inside_the_bundle(self):
        (self.folder / "above.h").write_text("// above\n")
        (self.folder / "target.h").write_text("// target\n")
        kernel = self.write_kernel('#include "../above.h"\n#include "link.h"\n' + scale_source())
        (kernel / "link.h").symlink_to(self.folder / "target.h")
        self.sweep(kernel, "--budget", 1)
        (unpacked,) = self.folder.glob("*/**/kernels/*/above.h")
        files = {str(f.relative_to(unpacked.parent)): f for f in unpacked.parent.rglob("*.*")}
        self.assertEqual(
            set(files), {"above.h", "kernel/kernel.cpp", "kernel/kernel.json", "kernel/link.h"}
        )
        self.assertFalse(files["kernel/link.h"].is_symlink())
        self.assertEqual(files["kernel/link.h"].read_text(), "// target\n")


if __name__ == "__main__":
    unittest.main()
