"""`best` for scripts and builds, completion, and look-ups over HTTP. The times are made up."""

import http.client
import json
import socket
import subprocess
import unittest

from harness import BINARY, PATIENCE_S, ProductTest, Server
from scripted_results import ScriptedResults

AWKWARD = "a b'c\"$(touch owned)`touch owned`;${HOME}@x@\\*"


class LookUpTest(ProductTest):
    def setUp(self):
        super().setUp()
        self.server = Server(self)
        self.results = ScriptedResults(self.server)

    def put(self, time_ms=1, kernel="k", **settings):
        row = {"kernel": kernel, "platform": "alpha", "problem": "n=1", "time_ms": time_ms}
        self.results.import_rows([row | settings])


class Formats(LookUpTest):
    def shell(self, script, shell="bash"):
        self.env["BEST"] = f"{BINARY} best k --platform alpha --format"
        done = subprocess.run(
            [shell, "-ec", script], env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertFalse((self.folder / "owned").exists())
        return done.stdout

    def test_a_value_arrives_as_it_is(self):
        self.put(text=AWKWARD, tile=8)
        self.assertEqual(
            self.shell('eval "$($BEST env)"; printenv text tile', "sh"), f"{AWKWARD}\n8\n"
        )
        self.assertEqual(
            self.shell("eval \"printf '%s\\n' $($BEST defines --prefix K_)\""),
            f"-DK_text={AWKWARD}\n-DK_tile=8\n",
        )
        (self.folder / "use.cmake").write_text('include(k.cmake)\nmessage("${text}|${tile}")\n')
        used = self.shell("$BEST cmake >k.cmake; cmake -P use.cmake 2>&1")
        self.assertEqual(used, f"{AWKWARD}|8\n")

    def test_a_script_can_tell_a_fall_back_from_a_best(self):
        self.put(tile=8)
        (self.folder / "use.cmake").write_text('include(k.cmake)\nmessage("${CROSSTUNE_MATCH}")\n')
        for problem, match in (("n=1", "exact\n"), ("n=2", "nearest_problem\n")):
            script = f'eval "$($BEST env --problem {problem})"; printenv CROSSTUNE_MATCH'
            self.assertEqual(self.shell(script), match)
            script = f"$BEST cmake --problem {problem} >k.cmake; cmake -P use.cmake 2>&1"
            self.assertEqual(self.shell(script), match)

    def test_a_name_that_is_none_or_steers_the_script_is_refused(self):
        for name, form in (("a;b", "env"), ("LD_PRELOAD", "env"), ("CMAKE_C_COMPILER", "cmake")):
            self.put(kernel=name, **{name: 1})
            done = self.command("best", name, "--platform=alpha", "--format", form, code=2)
            self.assertEqual(done.stdout, "")
            self.assertIn(name, done.stderr)

    def test_a_value_that_a_shell_would_evaluate_is_refused(self):
        self.put(OPTIND="a[$(touch owned)]")
        done = self.command("best", "k", "--platform=alpha", "--format=env", code=2)
        self.assertIn("might evaluate the value of OPTIND", done.stderr)

    def test_a_portable_librarys_settings_are_no_macros(self):
        self.results.join("alpha")
        self.results.submit(["alpha"], name="k", language="portable")
        self.assertEqual(self.shell("$BEST defines"), "-DP=1\n")
        self.assertIn("-DK_threads=256", self.shell("$BEST defines --prefix K_"))

    def test_a_file_gives_the_servers_answer_and_each_says_what_it_rests_on(self):
        self.results.import_stencils()
        self.command("export", "stencil", "--format=settings", "-o", "file.json")
        for question in (["--platform=alhpa"], ["--platform=alp", "--problem=n=3"]):
            served = self.json("best", "stencil", *question)
            self.assertEqual(
                self.json("best", "stencil", *question, "--settings=file.json"), served
            )
        done = self.command("best", "stencil", "--platform=alpa_")
        self.assertIn('did you mean "alpha"?', done.stderr)
        self.assertRegex(
            done.stdout, r"match +portable, from .*alpha.* at n=1\n +loss +\d+% expected"
        )
        self.assertIn("not of k", self.command("best", "k", "--settings=file.json", code=1).stderr)

    def test_completion_knows_commands_options_and_their_values(self):
        def completed(*words):
            line = f"COMP_WORDS=(crosstune {' '.join(words)}) COMP_CWORD={len(words)}"
            script = f'eval "$({BINARY} completion bash)"; {line}; _crosstune || true'
            return self.shell(script + '; echo "${COMPREPLY[@]}"').split()

        self.assertEqual(completed("swe"), ["sweep"])
        self.assertEqual(completed("best", "k", "--plat"), ["--platform"])
        self.assertEqual(completed("best", "--format", "''"), ["env", "defines", "cmake"])
        self.assertEqual(completed("completion", "z"), ["zsh"])
        self.assertEqual(completed("sweep", "folder/"), [])

    def test_completion_for_other_shells_is_in_their_syntax(self):
        for shell in ("zsh", "fish"):
            with self.subTest(shell):
                script = self.command("completion", shell).stdout
                self.assertIn("crosstune", script)
                self.need(shell)
                subprocess.run([shell, "-n"], input=script, text=True, check=True)


class KeptResponses(LookUpTest):
    REQUEST = b"GET /v1/best?kernel=k&platform=alpha HTTP/1.1\r\nHost: localhost\r\n\r\n"

    def connect(self):
        connection = socket.create_connection(("127.0.0.1", self.server.port), PATIENCE_S)
        self.addCleanup(connection.close)
        self.stream = connection.makefile("rb")
        self.addCleanup(self.stream.close)
        return connection

    def response(self):
        status = int(self.stream.readline().split()[1])
        headers = http.client.parse_headers(self.stream)
        body = self.stream.read(int(headers["Content-Length"] or 0))
        return status, headers["ETag"], json.loads(body) if body else None

    def test_a_write_shows_in_the_very_next_answer(self):
        connection = self.connect()
        for tile in range(1, 6):
            self.put(10 - tile, tile=tile)
            for _ in range(3):
                connection.sendall(self.REQUEST)
                _, tag, best = self.response()
                self.assertEqual(best["settings"], {"tile": tile})
        for _ in range(2):
            connection.sendall(self.REQUEST[:-2] + f"If-None-Match: {tag}\r\n\r\n".encode())
            self.assertEqual(self.response(), (304, tag, None))

    def test_requests_in_one_packet_or_in_pieces_each_get_their_own_answer(self):
        self.put(tile=1)
        connection = self.connect()
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        other = self.REQUEST.replace(b"alpha", b"beta")
        for _ in range(2):
            connection.sendall(self.REQUEST + other + self.REQUEST[:20])
            platforms = [self.response()[2]["platform"] for _ in range(2)]
            connection.sendall(other[20:])
            self.assertEqual(
                [*platforms, self.response()[2]["platform"]], ["alpha", "beta", "beta"]
            )

    def test_a_caller_with_no_token_may_send_only_a_small_batch(self):
        self.assertEqual(self.server.request("/v1/look-ups", {"questions": []})[0], 200)
        self.assertEqual(self.server.request("/v1/look-ups", b" " * 2_000_000)[0], 413)
        self.assertEqual(self.server.request("/v1/misses", {"misses": []})[0], 401)
        chunked = b"POST /v1/look-ups HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n200000\r\n"
        self.connect().sendall(chunked + b" " * 70_000)
        self.assertEqual(self.response()[0], 413)


if __name__ == "__main__":
    unittest.main()
