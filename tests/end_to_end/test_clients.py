"""Applications, built outside the checkout against the installed package. Unless a test sweeps,
the times are made up."""

import http.server
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

import sanitizers
from harness import BINARY, CASES, PATIENCE_S, ProductTest, Server
from scripted_results import ScriptedResults

ROOT = Path(__file__).parents[2]
BUILD = Path(BINARY).parent
TRANSPOSING = r"""
#include "t/kernel.cpp"
#include "t.hpp"
#include <cstdio>
#include <numeric>
#include <vector>
int main() {
    for (const long n : {70, 90}) {
        std::vector<double> in(50 * n), out(in), expected(in);
        std::iota(in.begin(), in.end(), 0);
        transpose_reference(expected.data(), in.data(), 50, n);
        bool is_plain = false;
        crosstune_tuned::t::run({{"rows", 50}, {"columns", n}}, {out.data(), {n, 50}},
                                {in.data(), {50, n}}, [&](auto& queue, auto to, auto from) {
            is_plain = std::is_same_v<decltype(to), ct::view<double, 2>>;
            transpose(queue, to, from, 50, n);
        });
        std::printf("%ld: %s, %s\n", n, is_plain ? "plain" : "fixed",
                    out == expected ? "right" : "wrong");
    }
}
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_S, **options)
    if done.returncode != 0:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


class Installed:
    """The package, moved after it was installed, and a program in each language."""

    def __init__(self, folder):
        self.prefix = folder / "moved"
        run("cmake", "--install", BUILD, "--prefix", folder / "first")
        (folder / "first").rename(self.prefix)
        self.env = {
            "PATH": f"{self.prefix}/bin:{os.environ['PATH']}",
            "CMAKE_PREFIX_PATH": str(self.prefix),
            "PKG_CONFIG_PATH": str(next(self.prefix.rglob("pkgconfig"))),
            "PYTHONPATH": str(next(self.prefix.rglob("python"))),
        }
        env = os.environ | self.env
        self.sources = shutil.copytree(CASES / "application", folder / "application")
        run("cmake", "-GNinja", "-S", self.sources, "-B", folder / "build", env=env)
        run("cmake", "--build", folder / "build", env=env)
        self.flags = run("pkg-config", "--cflags", "--libs", "crosstune", env=env).stdout.split()
        strict = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror"]
        run("gcc", *strict, self.sources / "ask.c", "-o", folder / "build/ask_c", *self.flags)
        self.programs = {path.name: [path] for path in (folder / "build").glob("ask_*")}
        # With no site packages, it shows that the package needs none.
        self.programs["python"] = [*sanitizers.python(), "-S", self.sources / "ask.py"]


def setUpModule():
    global installed
    if not shutil.which("pkg-config"):
        raise unittest.SkipTest("pkg-config is not installed")
    folder = tempfile.TemporaryDirectory(prefix="crosstune-test-")
    unittest.addModuleCleanup(folder.cleanup)
    installed = Installed(Path(folder.name))


class ClientTest(ProductTest):
    def setUp(self):
        super().setUp()
        self.env.update(installed.env, CROSSTUNE_REFRESH_S="0")

    def application(self, *command, **variables):
        return run(*command, env=self.env | variables, cwd=self.folder, stdin=subprocess.DEVNULL)

    def ask(self, n=1009, wait_s=PATIENCE_S, kernel="scale", program="ask_c", **variables):
        """The match, the platform, P, Q and the note."""
        command = [*installed.programs[program], kernel, str(n), str(wait_s)]
        return self.application(*command, **variables).stdout.strip().split("|")

    def python(self, script, preloaded=(), **variables):
        python = sanitizers.python(*preloaded)
        return self.application(*python, "-Sc", "import crosstune\n" + script, **variables)

    def serve_scale(self):
        """`left` has P=2 at n=1009."""
        self.server = Server(self)
        self.results = ScriptedResults(self.server)
        self.results.join("left")
        self.tune([300, 100, 200])
        self.env["CROSSTUNE_PLATFORM"] = "left"

    def tune(self, times_ns):
        self.results.submit(["left"], parameters={"P": [1, 2, 3], "Q": ["a b"]})
        self.results.finish(self.results.lease("left"), times_ns, {"Q": "a b"})


class FourLanguages(ClientTest):
    def agreed(self, *arguments, **options):
        answers = [self.ask(*arguments, program=name, **options) for name in installed.programs]
        self.assertEqual(answers, answers[:1] * len(answers))
        return answers[0]

    def check_steps(self, wait_s, **variables):
        for n, platform, match in (
            (1009, "left", "exact"),
            (5, "left", "nearest_problem"),
            (1009, "lefty", "portable"),
        ):
            answer = self.agreed(n, wait_s, CROSSTUNE_PLATFORM=platform, **variables)
            self.assertEqual(answer[:4], [match, platform, "2", "a b"])
        self.assertEqual(answer[4], 'unknown platform "lefty" (did you mean "left"?)')

    def test_each_has_its_program(self):
        self.assertEqual(set(installed.programs) - {"ask_fortran"}, {"ask_c", "ask_cpp", "python"})
        self.need("gfortran")
        self.assertIn("ask_fortran", installed.programs)

    def test_they_agree_with_the_server_up_hanging_and_down(self):
        self.serve_scale()
        self.command("export", "scale", "--format=settings", "-o", "ship/scale.settings.json")
        for name in installed.programs:
            self.assertEqual(self.ask(program=name, CROSSTUNE_CACHE=name)[0], "exact")
        self.check_steps(PATIENCE_S)

        # A stopped server's connections are accepted, and never answered.
        self.server.process.send_signal(signal.SIGSTOP)
        self.check_steps(0)
        shipped = self.agreed(wait_s=0, CROSSTUNE_CACHE="empty", CROSSTUNE_SETTINGS="ship")
        self.assertEqual(shipped[:3], ["exact", "left", "2"])
        self.assertIn("has not answered", self.agreed(wait_s=0, CROSSTUNE_CACHE="empty")[4])

        self.stop(self.server.process, signal.SIGKILL)
        self.check_steps(PATIENCE_S)
        self.check_steps(PATIENCE_S, CROSSTUNE_CACHE="empty", CROSSTUNE_SETTINGS="ship")
        nothing = self.agreed(CROSSTUNE_CACHE="empty")
        self.assertEqual(nothing[:4], ["none", "", "-1", "?"])
        self.assertIn("cannot reach the server", nothing[4])

    def test_they_recognise_their_node_and_a_sweep_tunes_what_they_missed(self):
        self.configure({"compiler": "g++"})
        kernel = self.write_kernel()
        name = self.sweep(kernel)["platform"]
        export = ("export", "scale", "--format=settings", "-o", "scale.json")
        self.command(*export)
        self.env["CROSSTUNE_SETTINGS"] = "scale.json"
        self.assertEqual(self.agreed()[:2], ["exact", name])
        self.assertEqual(self.json("best", "scale"), self.json("best", "scale", "--platform", name))

        self.assertEqual(self.ask(50)[0], "nearest_problem")
        self.assertEqual(self.json("sweep", "--missing"), {"sweeps": []})
        self.agreed(70, CROSSTUNE_REPORT_MISSES="1")
        self.ask(80, CROSSTUNE_REPORT_MISSES="1", CROSSTUNE_PLATFORM="far")
        self.ask(90, kernel="other", CROSSTUNE_REPORT_MISSES="1")
        done = self.command("sweep", "--missing", "--json")
        (sweep,) = json.loads(done.stdout)["sweeps"]
        self.assertEqual([result["problem"] for result in sweep["results"]], [{"n": 70}])
        self.assertIn("n=80 on far stays open", done.stderr)
        self.assertIn("that kernel has never been swept", done.stderr)
        self.assertEqual(self.json("sweep", "--missing"), {"sweeps": []})
        self.command(*export)
        self.assertEqual(self.ask(70)[0], "exact")

    def test_threads_that_openmp_has_bound_do_not_hide_the_cores(self):
        self.serve_scale()
        script = "print(crosstune.wait(99) and crosstune.look_up('scale').platform)"
        del self.env["CROSSTUNE_PLATFORM"]
        plain = self.python(f"crosstune.prepare('scale'); {script}").stdout
        self.assertRegex(plain, r"\(\d+ cores?\)")
        self.assertEqual(self.python(script, ["libgomp.so.1"], OMP_PROC_BIND="true").stdout, plain)

    def test_a_gpu_is_recognised_by_its_driver(self):
        if not (BUILD / "tests/doubles/cuda/libcuda.so.1").exists():
            self.skipTest("the build found no header and compiler for cuda")
        (self.folder / "k.csv").write_text(
            "platform,problem,P,time_ms\nA,n=1,1,1\nCard B,n=1,2,1\n"
        )
        self.command("import", "k.csv", "--kernel=k")
        self.command("export", "k", "--format=settings", "-o", "k.json")
        self.env.update(
            CROSSTUNE_SETTINGS="k.json", LD_LIBRARY_PATH=str(BUILD / "tests/doubles/cuda")
        )
        answer = self.ask(1, kernel="k", FAKE_GPUS="Card B=aaaaaaaa-0123-4567-89ab-cdef01234567")
        self.assertEqual(answer[:3], ["exact", "Card B", "2"])


class Refreshing(ClientTest):
    def stand_in(self, content):
        """A server that gives `content[0]` to all. Returns the list of its requests."""
        requests = []

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                requests.append(self.command)
                self.send_response(200)
                self.end_headers()
                self.wfile.write(content[0].encode())

            def log_message(self, *arguments):
                pass

        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        self.env["CROSSTUNE_SERVER"] = f"http://127.0.0.1:{server.server_port}"
        return requests

    def exported(self):
        self.serve_scale()
        return self.command("export", "scale", "--format=settings").stdout

    def test_ranks_that_start_together_make_one_request(self):
        requests = self.stand_in([self.exported()])
        self.env["CROSSTUNE_REFRESH_S"] = "31000000"
        ranks = 'for r in $(seq 0 $1); do PMI_RANK=$r "$0" scale 1009 99 & done; wait'
        start = ("sh", "-c", ranks, *installed.programs["ask_c"])
        self.assertEqual(self.application(*start, "199").stdout, "exact|left|2|a b|\n" * 200)
        self.assertEqual(len(requests), 1)
        # With no cache to share, the first rank alone asks.
        self.application(*start, "19", CROSSTUNE_CACHE="/dev/null/cache")
        self.assertEqual(len(requests), 2)

    def test_what_cannot_be_read_never_replaces_what_can(self):
        text = self.exported()
        content = [text]
        self.stand_in(content)
        self.assertEqual(self.ask()[0], "exact")
        newer = text.replace('"crosstune_settings":1', '"crosstune_settings":2')
        for content[0] in (newer, "<html>", text[:-9]):
            self.assertEqual(self.ask()[0], "exact")
            self.assertEqual(self.ask(wait_s=0)[0], "exact")
        next(self.folder.rglob("settings.json")).write_text("{")
        content[0] = newer
        self.assertIn("format 2, from a newer crosstune", self.ask()[4])
        content[0] = text
        self.assertEqual(self.ask()[0], "exact")

        (self.folder / "newer.json").write_text(newer)
        done = self.python("print(crosstune.look_up('k').match)", CROSSTUNE_SETTINGS="newer.json")
        self.assertEqual(done.stdout, "none\n")
        self.assertIn("newer.json: the settings have format 2", done.stderr)

    def test_a_program_that_ends_as_the_refresh_does_ends_cleanly(self):
        self.stand_in([self.exported()])
        runs = 'for r in $(seq 150); do CROSSTUNE_CACHE=c$r "$0" scale 1009 99 || echo $?; done'
        done = self.application(
            "sh", "-c", f"({runs}) & ({runs}); wait", *installed.programs["ask_c"]
        )
        self.assertEqual(set(done.stdout.splitlines()), {"exact|left|2|a b|"})

    def test_a_later_servers_new_back_end_spoils_nothing(self):
        file = json.loads(self.exported())
        file["platforms"].append({"name": "new", "backend": "sycl"})
        file["forms"][0]["backends"].append("sycl")
        self.stand_in([json.dumps(file)])
        self.assertEqual(self.ask()[0], "exact")

    def test_a_best_that_the_server_withdrew_is_not_taken_from_an_older_file(self):
        (self.folder / "old.json").write_text(self.exported())
        self.assertEqual(self.ask(CROSSTUNE_SETTINGS="old.json")[2], "2")
        time.sleep(1)  # Files are dated to the second.
        parameters = {"P": [1, 2, 3], "Q": ["a b"]}
        self.results.submit(["left"], parameters=parameters, constraints=["P != 2"])
        self.assertEqual(self.ask()[2], self.ask(CROSSTUNE_SETTINGS="old.json")[2])
        self.assertNotEqual(self.ask(CROSSTUNE_SETTINGS="old.json")[2], "2")

    def test_a_pinned_version_gets_no_other_versions_settings(self):
        text = self.exported()
        pinned = f"scale@{json.loads(text)['version'][:8]}"
        self.results.submit(["left"], parameters={"P": [1, 2, 3], "Q": ["a b"]}, flags=["-g"])
        self.results.finish(self.results.lease("left"), [300, 200, 100], {"Q": "a b"})
        self.assertEqual([self.ask()[2], self.ask(kernel=pinned)[2]], ["3", "2"])
        self.command("export", "scale", "--format=settings", "-o", "new.json")
        answer = self.ask(kernel=pinned, CROSSTUNE_SERVER="", CROSSTUNE_SETTINGS="new.json")
        self.assertEqual(answer[0], "none")
        self.assertIn("is of version", answer[4])

    def test_misses_reach_the_server_only_with_consent_and_a_child_refreshes_too(self):
        self.serve_scale()
        script = """
import os
crosstune.prepare("scale")
crosstune.wait(99)
if os.fork() == 0:
    crosstune.look_up("scale", {"n": 7})
    os._exit(0 if crosstune.wait(99) else 1)
assert os.wait()[1] == 0
"""
        self.python(script)
        self.assertEqual(self.server.get("/v1/misses")["misses"], [])
        self.python(script, CROSSTUNE_REPORT_MISSES="1")
        (miss,) = self.server.get("/v1/misses")["misses"]
        self.assertEqual((miss["problem"], miss["platform"]), ({"n": 7}, "left"))


class Headers(ClientTest):
    def tune_portable(self, times_ns):
        """By P and teams."""
        self.results.submit(["left"], language="portable", parameters={"P": [1, 2, 3]})
        usual = self.server.get("/v1/best?kernel=scale&platform=left")["settings"]
        entries = [
            {"settings": usual | {"P": p, "teams": teams}, "samples_ns": [time_ns] * 7}
            for (p, teams), time_ns in times_ns.items()
        ]
        batch = {"lease": self.results.lease("left")["lease"], "round": entries, "end": "done"}
        self.results.call("POST", "/v1/batches", batch | {"number": 1})

    def test_launch_settings_follow_the_compiled_variant_into_a_hidden_library(self):
        self.server = Server(self)
        self.results = ScriptedResults(self.server)
        self.results.join("left")
        self.tune_portable({(1, 0): 400, (1, 256): 300, (2, 16): 200})
        self.command("export", "scale", "--format=header", "-o", "scale.hpp")
        self.command("export", "scale", "--format=settings", "-o", "scale.json")
        build = ("g++", "-std=c++20", "-Wall", "-Werror", "-fvisibility=hidden", "-I.")
        library = self.folder / "library.so"
        source = installed.sources / "library.cpp"
        self.application(*build, "-fPIC", "-shared", source, "-o", library, installed.flags[0])
        self.application(*build, installed.sources / "variants.cpp", library, *installed.flags)

        self.env.update(CROSSTUNE_PLATFORM="left", CROSSTUNE_REFRESH_S="1")
        first = "P=2 teams=16 library=16\n"
        for settings, before in (("", -1), ("scale.json", 256)):
            done = self.application("./a.out", CROSSTUNE_SERVER="", CROSSTUNE_SETTINGS=settings)
            self.assertEqual(done.stdout, f"before={before}\n{first}allocations=0 of some\n")

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["./a.out"], env=self.env, cwd=self.folder, **pipes) as running:
            self.addCleanup(running.kill)
            self.assertEqual([running.stdout.readline() for _ in range(2)][1], first)
            self.tune_portable({(3, 16): 50, (1, 256): 100, (2, 0): 150, (2, 16): 200})
            try:
                later = running.communicate("\n", PATIENCE_S)[0]
            finally:
                running.kill()
        # The process keeps its variant; the next takes the best that it has, and never P=3.
        self.assertEqual(later, "P=2 teams=0 library=0\n")
        self.assertIn("P=1 teams=256 library=256\n", self.application("./a.out").stdout)

    def test_a_header_that_lacks_the_best_variant_does_not_claim_the_best(self):
        self.server = Server(self)
        self.results = ScriptedResults(self.server)
        self.results.join("left")
        self.tune_portable({(1, 0): 400, (2, 0): 200})
        self.command("export", "scale", "--format=header", "-o", "scale.hpp")
        (self.folder / "main.cpp").write_text(
            '#include "scale.hpp"\n#include <cstdio>\nint main() {\n'
            'auto answer = crosstune::choose(crosstune_tuned::scale::kernel, {{"n", 1009}});\n'
            'std::printf("%s %ld %s", answer->match, answer.integer("P", 0), answer->note);\n}\n'
        )
        self.application("g++", "-std=c++20", "main.cpp", *installed.flags)
        alone = {"CROSSTUNE_SERVER": "", "CROSSTUNE_PLATFORM": "left"}
        self.assertEqual(self.application("./a.out", **alone).stdout, "exact 2 ")
        time.sleep(1)  # Files are dated to the second.
        self.tune_portable({(1, 0): 400, (2, 0): 200, (3, 0): 50})
        self.command("export", "scale", "--format=settings", "-o", "later.json")
        answer = self.application("./a.out", **alone, CROSSTUNE_SETTINGS="later.json").stdout
        self.assertRegex(answer, "^runner_up 2 .*export its header again")

    def test_run_compiles_in_the_strides_of_the_tuned_problem_alone(self):
        self.command("init", "t", "--language", "portable")
        path = self.folder / "t/kernel.json"
        parameters = {"fixed_strides": [True], "layout": ["row+pad"]}
        path.write_text(json.dumps(json.loads(path.read_text()) | {"parameters": parameters}))
        self.sweep("t", "--budget", 1, "--problem", "rows=50,columns=70")
        self.command("export", "t", "--format=header", "-o", "t.hpp")
        (self.folder / "main.cpp").write_text(TRANSPOSING)
        self.application("g++", "-std=c++20", "-fopenmp", "main.cpp", *installed.flags)
        printed = self.application("./a.out", CROSSTUNE_SERVER="").stdout
        self.assertEqual(printed, "70: fixed, right\n90: plain, right\n")

    def test_two_exports_of_one_kernel_keep_their_own_tables(self):
        self.server = Server(self)
        self.results = ScriptedResults(self.server)
        self.results.join("left")
        for name, times_ns in (("a", {(1, 0): 9, (2, 0): 1}), ("b", {(2, 0): 9, (3, 0): 1})):
            self.tune_portable(times_ns)
            self.command("export", "scale", "--format=header", "-o", f"{name}.hpp")
            get = f"const void* {name}() {{ return &crosstune_tuned::scale::kernel; }}"
            (self.folder / f"{name}.cpp").write_text(f'#include "{name}.hpp"\n{get}\n')
        main = "const void *a(), *b(); int main() { return a() == b(); }"
        (self.folder / "main.cpp").write_text(main)
        self.application("g++", "-std=c++20", "a.cpp", "b.cpp", "main.cpp", *installed.flags)
        self.application("./a.out")

    def test_any_name_and_value_compiles(self):
        ScriptedResults(Server(self)).import_rows(
            {"kernel": "3 */ d", "platform": p, "int": v, "a-b": 1.5, "a_b": "\\é??/", "time_ms": 1}
            for p, v in (("a", 'x"'), ("b", 2))
        )
        header = self.command("export", "3 */ d", "--format=header").stdout
        use = "int main() { return !crosstune::choose(crosstune_tuned::n3____d::kernel); }"
        (self.folder / "use.cpp").write_text(header.replace("#pragma once", "") + use)
        self.application("g++", "-std=c++17", "-Wall", "-Werror", "use.cpp", *installed.flags)
        self.application("./a.out", CROSSTUNE_SERVER="")


class Python(ClientTest):
    def test_it_sweeps_waits_and_gives_records(self):
        Server(self)
        self.start("agent", "--state", self.folder / "state")
        self.env["KERNEL"] = str(self.write_kernel())
        script = """
import json, os, time
server = crosstune.Server()
while not server.platforms():
    time.sleep(0.02)
first = server.wait(server.sweep(os.environ["KERNEL"]))
second = server.wait(server.sweep("scale", [{"n": 5}], ["one"], budget=2))
faults = []
for call in (lambda: server.best("scael", "one"), lambda: server.sweep("scale", [{"m": 1}]),
             lambda: crosstune.Server(token="wrong").sweep("scale"),
             lambda: crosstune.configure(refresh_s="soon")):
    try:
        call()
    except crosstune.Error as error:
        faults.append(type(error).__name__)
crosstune.server.BATCH = 2
many = server.best_many(dict(kernel="scale", platform="one", problem={"n": n}) for n in (4, 5, 6))
records = list(server.measurements("scale", {"n": 5}))
print(json.dumps([first["state"], second["state"], faults, many, records, server.matrix("scale")]))
"""
        first, second, faults, many, records, cells = json.loads(self.python(script).stdout)
        self.assertEqual((first, second, cells), ("done", "done", []))
        self.assertEqual(faults, ["NotFound", "InputError", "Unauthorized", "InputError"])
        self.assertEqual([one["best"]["match"] == "exact" for one in many], [False, True, False])
        count = (
            "SELECT count(*) FROM measurements m JOIN series s ON s.id = series AND problem = 'n=5'"
        )
        self.assertEqual([(len(records),)], self.query(count))
        self.assertEqual(
            {(r["n"], r["P"], r["platform"]) for r in records}, {(5, 1, "one"), (5, 2, "one")}
        )


class Tutorial(ClientTest):
    def test_its_commands_work(self):
        self.configure({"compiler": "g++"})
        text = (ROOT / "docs/tutorial.md").read_text()
        script = "set -e\n"
        # A block of sh is run, and any other is saved under the name that its first line gives.
        for language, block in re.findall(r"^```(\w+)\n(.*?)^```", text, re.M | re.S):
            if language == "sh":
                script += block
            elif named := re.match(r"(?://|#) (\S+)\n", block):
                script += f"cat >{named[1]} <<'END'\n{block}END\n"
        output = self.application("bash", "-c", script).stdout
        matches = re.findall(r"^n=(\d+): (\w+), .* correct$", output, re.M)
        self.assertIn(matches.pop(2), [("900", "exact"), ("900", "runner_up")])
        self.assertEqual(matches, [("400", "exact"), ("900", "nearest_problem"), ("900", "exact")])


if __name__ == "__main__":
    unittest.main()
