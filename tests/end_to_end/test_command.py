"""Any program, with a build line and a run line."""

import json

from harness import ProductTest, Server

PROGRAM = r"""
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
static_assert(MODE != 1);
int main(int count, char** words) {
    if (MODE == 2) abort();
    if (MODE == 3) for (;;) pause();
    for (int i = 0; MODE == 6 && i < 100000; ++i) puts("a flood of progress reports");
    if (count != 3 || strcmp(words[1], "a b; touch gotcha")) return 1;
    if (strcmp(getenv("SIZE"), words[2])) return 1;
    if (MODE != 5) printf("took %d ms\n", MODE == 6 ? 2 : 3);
    printf("residual = %s\n", MODE == 4 ? "1.1" : MODE == 7 ? "nan" : "1.0000000001D+00");
}
"""


class CommandTest(ProductTest):
    def test_faulty_variants_through_a_server_and_an_agent(self):
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        kernel = self.write_command(
            {"app.cpp": PROGRAM},
            sources="app.cpp",
            parameters={"mode": list(range(8)), "text": ["a b; touch gotcha"]},
            build="{cxx} {flags} -DMODE={mode} app.cpp -o app",
            run=["./app", "{text}", "{n}"],
            environment={"SIZE": "{n}"},
            time={"pattern": r"took (\S+) ms", "unit": "ms"},
            verify={"pattern": r"residual = (\S+)", "expected": 1},
            timeout_s=3,
        )
        result = self.sweep(kernel)
        wrong = dict.fromkeys((4, 5, 7), "wrong_result")
        self.assertEqual(
            self.statuses("mode"),
            {0: "ok", 1: "compile_error", 2: "crash", 3: "timeout", 6: "ok", **wrong},
        )
        self.assertEqual((result["settings"]["mode"], result["time_ns"]), (6, 2e6))
        self.assertEqual(list(self.folder.rglob("gotcha")), [])

    def test_a_rate_becomes_a_time_and_the_default_gives_the_answer(self):
        script = '#!/bin/sh\necho "$1 MFLOPS"\necho "sum $(($1 / 100))"\necho "$1" >result\n'
        kernel = self.write_command(
            {"run.sh": script},
            sources="run.sh",
            parameters={"P": [10, 20, 40, 400]},
            run="./run.sh {P}",
            work={"flops": "1000 * n"},
            rate={"pattern": r"(\d+) MFLOPS", "scale": 1e6, "of": "flops"},
            verify={"pattern": r"sum (\d+)", "command": ["grep", "-qv", "^40$", "result"]},
        )
        result = self.sweep(kernel)
        self.assertEqual(
            self.statuses("P"), {10: "ok", 20: "ok", 40: "wrong_result", 400: "wrong_result"}
        )
        self.assertAlmostEqual(result["flops_per_second"], 20e6)

    def test_with_no_pattern_the_process_is_timed(self):
        kernel = self.write_command(
            {}, parameters={"P": [0.01]}, run="sleep {P}", verify={"command": "true"}
        )
        self.assertGreater(self.sweep(kernel)["time_ns"], 1e7)
        (context,) = self.query("SELECT description FROM contexts")[0]
        self.assertIn("wall time", json.loads(context)["timed_by"])

    def test_a_full_disk_fails_the_job_and_no_variant(self):
        files = {"full": "#!/bin/sh\ncat $0 >/dev/full\nexit $1\n"}
        for run, verify in (
            ("./full 1", {"pattern": "ok"}),
            ("./full 0", {"pattern": "^ok$"}),
            ("true", {"command": "./full 1"}),
        ):
            kernel = self.write_command(
                files, sources="full", run=run, verify=verify, environment={"LC_ALL": "C"}
            )
            done = self.command("sweep", kernel, code=1)
            self.assertRegex(done.stdout + done.stderr, "cannot work on this node.*No space left")
        self.assertEqual(self.raced(), 0)

    def test_a_missing_program_fails_the_job_and_no_variant(self):
        kernel = self.write_command({}, run="no-such-program", verify={"pattern": "ok"})
        done = self.command("sweep", kernel, code=1)
        self.assertIn('cannot find the program "no-such-program"', done.stdout + done.stderr)
        self.assertEqual(self.raced(), 0)
