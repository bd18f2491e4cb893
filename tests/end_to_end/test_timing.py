"""What only idle cores show. ctest runs this script alone, so nothing else belongs here."""

import subprocess

from harness import ProductTest, Server, scale_source


class Searches(ProductTest):
    def test_a_slow_start_does_not_decide_the_winner(self):
        source = """
        #include <chrono>
        #include <cstdlib>
        #include <string>
        #include <thread>
        static void work() {
            using namespace std::chrono;
            const long now = steady_clock::now().time_since_epoch() / milliseconds(1);
            setenv("FIRST_CALL", std::to_string(now).c_str(), 0);
            const bool cold = now - atol(getenv("FIRST_CALL")) < 200;
            std::this_thread::sleep_for(milliseconds(P * (cold ? 10 : 1)));
        }
        """ + scale_source(
            "work();"
        )
        for name, values in (("up", [1, 4, 8]), ("down", [8, 4, 1])):
            kernel = self.write_kernel(source, name=name, parameters={"P": values})
            self.assertEqual(self.sweep(kernel)["settings"], {"P": 1})

    def test_a_second_platform_starts_from_the_first_and_resumes(self):
        self.configure({"name": "one"}, {"name": "two", "flags": ["-O1"]})
        slow_unless = "for (volatile int i = 0; i < 30000 * __builtin_abs(P - 40); i = i + 1) {}"
        kernel = self.write_kernel(scale_source(slow_unless), parameters={"P": "range(100)"})
        first = self.sweep(kernel, "--platform", "one", "--budget", 12)
        self.assertEqual((first["counts"], first["learned_from"]), ({"ok": 12}, []))
        second = self.sweep(kernel, "--platform", "two", "--budget", 3)
        self.assertEqual((second["counts"], second["learned_from"]), ({"ok": 3}, ["one"]))
        self.assertLessEqual(abs(second["settings"]["P"] - first["settings"]["P"]), 10)
        again = self.sweep(kernel, "--platform", "one", "--budget", 12, "--seed", 2)
        self.assertEqual((again["reused"], self.raced()), (12, 15))


class Changes(ProductTest):
    def install_library(self, pause_us):
        source = f"#include <unistd.h>\nvoid helper(void) {{ if ({pause_us}) usleep({pause_us}); }}"
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", self.folder / "new.so"]
        subprocess.run(command, input=source, text=True, check=True)
        (self.folder / "new.so").rename(self.folder / "libhelper.so")

    def test_a_replaced_library_or_compiler_is_noticed_and_a_slowdown_is_reported(self):
        wrapper = '#!/bin/sh\nexec g++ "$@"\n'
        self.configure({"name": "one", "compiler": self.write_program("c++", wrapper)})
        self.install_library(0)
        server = Server(self, "--lease", "2")
        agent = self.start("agent")
        server.wait_for_agents(1)
        source = 'extern "C" void helper();\n' + scale_source("helper();")
        self.sweep(
            self.write_kernel(
                source,
                libraries=["helper"],
                library_paths=[str(self.folder)],
                parameters={"P": [1]},
            )
        )

        def best():
            return server.get("/v1/best?kernel=scale&platform=one")

        self.assertIsNone(best()["recheck"])
        self.install_library(3000)
        checked = self.wait_for(lambda: (best()["recheck"] or {}).get("checked_at") and best())
        self.assertIn("libhelper.so", checked["recheck"]["changes"][0])
        with self.subTest("the slowdown"):
            if not checked["recheck"].get("slowdown") and checked["disturbed_samples"] > 0:
                self.skipTest("other work disturbed the round")
            self.assertIn("slower", self.command("status").stdout)
            self.assertIn("slower", self.command("best", "scale", "--platform=one").stdout)
            self.wait_for(lambda: "times as long as before" in server.process.log())

        self.stop(agent)
        self.write_program("c++", wrapper + "# patched\n")
        self.start("agent", "--kernel=other")
        self.wait_for(lambda: best()["stale"])
        shown = self.command("best", "scale", "--platform=one").stdout
        self.assertRegex(shown, r"stale since .*\n.*compiler_file")
