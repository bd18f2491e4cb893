"""Users' files are not destroyed or laid open, and a node's limits are not blamed on variants."""

import json
import os
import socket
import stat
import subprocess
import sys
import unittest

from harness import ProductTest, Server, scale_manifest, scale_source


class Outputs(ProductTest):
    def test_no_output_replaces_a_database_or_its_files(self):
        self.sweep(self.write_kernel())
        self.command("sweep", "kernel", "--offline", "island")
        self.command("backup", "copy.db")
        (self.folder / "link").symlink_to(self.db)
        (self.folder / "results.db.token").write_text("secret")
        files = ["results.db", "./link", "copy.db", "results.db.token", "results.db-wal"]
        before = [(self.folder / name).read_bytes() for name in files[2:4]]
        stored = self.query("SELECT * FROM measurements")
        for command in (["report"], ["export", "scale", "--format=csv"], ["carry", "island"]):
            for file in files:
                self.assertIn("database", self.command(*command, "-o", file, code=2).stderr)
        self.assertEqual([(self.folder / name).read_bytes() for name in files[2:4]], before)
        self.assertEqual(self.query("SELECT * FROM measurements"), stored)

    def test_no_output_replaces_a_file_of_a_kernel(self):
        kernel = self.write_kernel()
        self.sweep(kernel)
        for name in ("kernel.json", "kernel.cpp"):
            before = (kernel / name).read_bytes()
            self.command("export", kernel, "--format=csv", "-o", kernel / name, code=2)
            self.assertEqual((kernel / name).read_bytes(), before)
        for _ in range(2):
            self.command("export", kernel, "--format=csv", "-o", kernel / "results.csv")

    def test_an_output_that_exists_keeps_its_mode(self):
        self.sweep(self.write_kernel())
        output = self.folder / "out.csv"
        for mode in (0o600, 0o664):
            output.write_text("")
            output.chmod(mode)
            self.command("export", "scale", "--format=csv", "-o", output)
            self.assertEqual(stat.S_IMODE(output.stat().st_mode), mode)


class Privacy(ProductTest):
    def setUp(self):
        super().setUp()
        self.addCleanup(os.umask, os.umask(0o022))
        del self.env["CROSSTUNE_DB"]

    def own_files(self):
        roots = (".local/share/crosstune", ".local/state/crosstune", ".cache/crosstune", "s/cache")
        return [path for root in roots for path in (self.folder / root).glob("**/*")] + [
            path for root in roots if (path := self.folder / root).exists()
        ]

    def open_files(self):
        return [path for path in self.own_files() if path.stat().st_mode & 0o077]

    def test_what_is_created_is_private_and_what_was_left_open_is_closed(self):
        kernel = self.write_kernel()
        self.sweep(kernel)
        self.sweep(kernel, "--state=s")
        self.assertGreater(len(self.own_files()), 20)
        self.assertEqual(self.open_files(), [])
        for path in self.own_files():
            path.chmod(0o755 if path.is_dir() else 0o644)
        self.sweep(kernel, "--state=s")
        self.assertEqual(self.open_files(), [])

    def test_a_named_database_is_closed_unless_a_group_may_write_to_it(self):
        self.sweep(self.write_kernel(), "--db", self.db)
        for before, after in ((0o644, 0o600), (0o664, 0o660)):
            self.db.chmod(before)
            self.command("kernels", "--db", self.db)
            self.assertEqual(stat.S_IMODE(self.db.stat().st_mode), after)
        self.db.chmod(0o644)
        Server(self)
        modes = {path.name: path.stat().st_mode & 0o077 for path in self.folder.glob("results.db*")}
        self.assertIn("results.db-wal", modes)
        self.assertEqual(set(modes.values()), {0}, modes)

    @unittest.skipUnless(os.geteuid() == 0, "only root can play another user")
    def test_another_user_on_loopback_needs_a_token_to_read(self):
        def status_for(user, port, token=""):
            # A socket belongs to whoever creates it.
            os.seteuid(user)
            try:
                connection = socket.create_connection(("127.0.0.1", port))
            finally:
                os.seteuid(0)
            header = f"Authorization: Bearer {token}\r\n" if token else ""
            with connection, connection.makefile("rb") as stream:
                request = "GET /v1/best?kernel=scale&platform=one HTTP/1.1\r\nHost: localhost\r\n"
                connection.sendall(f"{request}{header}\r\n".encode())
                return int(stream.readline().split()[1])

        self.sweep(self.write_kernel(), "--db", self.db)
        dashboard = self.start("dashboard", "--db", self.db, "--listen=127.0.0.1:0", "--no-browser")
        url = self.wait_for(lambda: dashboard.output().strip())
        server = Server(self)
        for port in (server.port, url.rstrip("/").rsplit(":", 1)[1]):
            self.assertEqual([status_for(user, port) for user in (0, 0, 65534)], [200, 200, 401])
        self.assertEqual(status_for(65534, server.port, server.token), 200)


class Limits(ProductTest):
    def test_a_limit_on_file_sizes_is_named_and_stored_against_nothing(self):
        large = "#if P == 2\nchar large[8 << 20] = {1};\n#endif\n"
        kernel = self.write_kernel(large + scale_source())
        for blocks, words in ((8192, "ulimit"), (16, "full")):
            limited = ("sh", "-c", f'ulimit -f {blocks} && exec "$@"', "sh")
            done = self.command("sweep", kernel, prefix=limited, code=1)
            self.assertIn(words, done.stdout + done.stderr)
        self.assertEqual(self.query("SELECT * FROM measurements WHERE status <> 'ok'"), [])
        self.assertEqual(self.sweep(kernel)["counts"], {"ok": 2})

    def test_a_compiler_that_lacked_memory_is_tried_again(self):
        script = self.folder / "compiler"
        script.write_text(
            "#!/bin/sh\n"
            'for a; do case "$a" in *unit-0) [ -n "$SHORT" ] && grep -qs "define P 2" "$a" &&\n'
            "  echo 'virtual memory exhausted: Cannot allocate memory' && exit 1;; esac; done\n"
            'g++ "$@"\n'
        )
        script.chmod(0o755)
        self.configure({"name": "one", "compiler": str(script)})
        short = self.sweep(self.write_kernel(), prefix=("env", "SHORT=1"))
        self.assertEqual(short["counts"], {"ok": 1, "compile_error": 1})
        self.assertEqual(self.sweep("kernel")["counts"], {"ok": 2})

    def test_a_huge_manifest_is_refused_unread(self):
        kernel = self.write_kernel(description="x" * 2_000_000)
        for command in ("sweep", "check", "space"):
            self.assertIn("limit of 1 MiB", self.command(command, kernel, code=2).stderr)
        self.assertIn("limit", self.command("space", "/dev/zero", code=2).stderr)
        many = self.write_kernel(parameters={f"P{i}": "range(900000)" for i in range(1000)})
        self.assertIn("values in all", self.command("space", many, code=2).stderr)

    def test_vast_spaces_are_counted_and_swept(self):
        names = [f"p{i}" for i in range(30)]
        source = f"int used = {' + '.join(names)};\n" + scale_source()
        kernel = self.write_kernel(source, parameters=dict.fromkeys(names, "range(10)"))
        self.assertIn(
            "2 of about 1e+30 settings", self.command("sweep", kernel, "--budget=2").stdout
        )
        self.assertAlmostEqual(self.sweep(kernel, "--budget=2")["space"] / 1e30, 1)

        ways = [1]
        for _ in names:
            ways = [sum(ways[max(total - 9, 0) : total + 1]) for total in range(len(ways) + 9)]
        manifest = scale_manifest(
            parameters=dict.fromkeys(names, "range(10)"),
            constraints=[" + ".join(sorted(names)) + " == 200"],
        )
        (kernel / "kernel.json").write_text(json.dumps(manifest))
        self.assertAlmostEqual(self.json("space", kernel)["valid"] / ways[200], 1)
        self.assertEqual(sum(self.sweep(kernel, "--budget=3")["settings"].values()), 200)


class Writers(ProductTest):
    HOLDER = """
import fcntl, os, struct, sys
file = os.open(sys.argv[1], os.O_RDWR)
fcntl.fcntl(file, fcntl.F_OFD_SETLK, struct.pack("hhqqi", fcntl.F_WRLCK, 0, 1 << 30, 1, 0))
print(flush=True)
sys.stdin.read()
"""

    def test_no_command_commits_while_another_may_be_checkpointing(self):
        self.sweep(self.write_kernel())
        lock = f"{self.db}.lock"
        with subprocess.Popen(
            [sys.executable, "-c", self.HOLDER, lock], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as holder:
            holder.stdout.readline()
            waiting = self.start("token", "create", "late", "--role=read")
            # It takes the next byte while it waits for its turn.
            turn = f":{os.stat(lock).st_ino} {(1 << 30) + 1} "
            self.wait_for(lambda: turn in open_locks() or waiting.poll() is not None)
            self.assertIsNone(waiting.poll(), waiting.log())
            self.assertEqual(self.query("SELECT * FROM tokens"), [])
        self.finish(waiting)
        self.assertEqual(self.query("SELECT name FROM tokens"), [("late",)])


def open_locks():
    with open("/proc/locks") as locks:
        return locks.read()
