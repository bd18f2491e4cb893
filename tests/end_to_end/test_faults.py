"""Variants and compilers that go wrong."""

import json
import re
import shlex
import signal

from harness import CASES, ProductTest, scale_manifest, scale_source


class FaultyVariants(ProductTest):
    def test_each_fault_gets_its_status_and_no_process_is_left(self):
        result = self.sweep(CASES / "faulty")
        self.assertEqual(self.descendants(), {})
        self.assertEqual(result["settings"], {"MODE": "fine"})
        self.assertGreater(result["gain_interval"]["low"], 1)
        expected = {
            "ok": "fine slow chatty",
            "compile_error": "no_compile",
            "crash": "segfaults aborts exits",
            "timeout": "hangs",
            "wrong_result": "wrong not_a_number unwritten last_missing overrun",
        }
        by_mode = {mode: status for status, modes in expected.items() for mode in modes.split()}
        self.assertEqual(self.statuses("MODE"), by_mode)
        self.assertEqual(result["counts"], {s: len(m.split()) for s, m in expected.items()})

    def test_a_crash_is_named_with_a_command_and_not_tried_again(self):
        kernel = self.write_kernel(scale_source("if (P == 2) __builtin_trap();"))
        self.sweep(kernel)
        report = self.command("sweep", kernel).stdout
        self.assertIn("crash: P=2", report)
        self.assertEqual(self.raced(), 2)
        self.command(*shlex.split(re.search(r"run it again: crosstune (.*)", report)[1]))
        self.assertEqual(self.raced(), 3)

    def test_a_timeout_is_tried_again_only_when_the_limit_grows(self):
        source = "#include <unistd.h>\n" + scale_source(
            "static int calls; if (P == 2 && calls++ == 0) usleep(1500000);"
        )
        kernel = self.write_kernel(source, timeout_s=0.5)
        self.assertEqual(self.sweep(kernel)["counts"], {"ok": 1, "timeout": 1})
        self.assertEqual(self.sweep(kernel)["reused"], 2)
        result = self.sweep(self.write_kernel(source, timeout_s=30))
        self.assertEqual((result["counts"], result["reused"]), ({"ok": 2}, 1))

    def test_subtle_faults_are_not_ranked(self):
        source = "#include <unistd.h>\n#include <cfenv>\n" + scale_source(
            before="""
            static int calls;
            if (P == 2) return;
            if (P == 3) n = (n + 63) / 64 * 64;
            if (P == 4) const_cast<double*>(in)[5] = 0;
            if (P == 5 && calls++ > 0) return;
            if (P == 6) throw 1;
            if (P == 7 && calls++ == 0 && fork() == 0) for (;;) pause();
            """,
            after="""
            if (P == 8) out[-1] = 0;
            if (P == 9) out[n] = in[n];
            if (P == 10) out[n + 2000000] = 0;
            if (P == 11) out[3] = __builtin_inf();
            """,
        )
        self.sweep(self.write_kernel(source, parameters={"P": "range(1, 12)"}))
        wrong, crash = "wrong_result", "crash"
        self.assertEqual(
            list(self.statuses("P").values()),
            ["ok", wrong, wrong, crash, wrong, crash, "ok", wrong, wrong, crash, wrong],
        )
        self.wait_for(lambda: not self.descendants())

    def test_tolerance_uses_the_size_of_a_negative_reference(self):
        arguments = scale_manifest()["arguments"]
        arguments[1]["fill"] = {"random": [-900, -100]}
        source = scale_source(after="out[7] *= P == 2 ? 50 : 1 + 1e-9;")
        verify = {"reference": "scale_reference", "rtol": 1e-6, "atol": 0}
        self.sweep(self.write_kernel(source, arguments=arguments, verify=verify))
        self.assertEqual(self.statuses("P"), {1: "ok", 2: "wrong_result"})

    def test_what_the_reference_leaves_unwritten_must_stay_so(self):
        source = scale_source(after="if (P == 2) out[0] = 0;").replace("i = 0", "i = 1")
        result = self.sweep(self.write_kernel(source))
        self.assertEqual(self.statuses("P"), {1: "ok", 2: "wrong_result"})
        self.assertIn("leaves it unwritten", result["failures"][0]["message"])

    def test_every_call_of_an_in_place_kernel_sees_the_same_input(self):
        arguments = scale_manifest()["arguments"]
        arguments[0].update(role="inout", fill=3)
        source = scale_source("if (out[0] != 3) __builtin_trap();")
        result = self.sweep(self.write_kernel(source, arguments=arguments))
        self.assertEqual(result["counts"], {"ok": 2})
        self.assertGreater(
            self.query("SELECT sum(length(samples_ns)) FROM measurements")[0][0], 400
        )

    def test_what_one_variant_leaves_behind_is_not_blamed_on_the_next(self):
        source = "#include <cstdlib>\n" + scale_source(
            'if (P == 1) setenv("LEFT", "1", 1); else if (getenv("LEFT")) return;'
        )
        self.sweep(self.write_kernel(source))
        self.assertEqual(self.query("SELECT DISTINCT status FROM measurements"), [("ok",)])

    def test_fast_math_flushes_denormals(self):
        check = "volatile double tiny = 1e-308; tiny = tiny / 1e3; if ((tiny == 0) != FAST) return;"
        for flags in (["-DFAST=0"], ["-DFAST=1", "-ffast-math"]):
            self.assertEqual(
                self.sweep(self.write_kernel(scale_source(check), flags=flags))["counts"], {"ok": 2}
            )

    def test_variants_share_no_static_data(self):
        source = "inline int first() { static volatile int p = P; return p; }\n" + scale_source(
            "if (first() != P) return;"
        )
        self.assertEqual(self.sweep(self.write_kernel(source))["counts"], {"ok": 2})


class NothingWorks(ProductTest):
    def test_with_no_correct_variant_there_is_no_best_and_the_message_is_shown(self):
        for source, message in (
            (scale_source("not_declared();"), "not_declared"),
            (scale_source(after="out[4] = -1;"), "out[4] is -1"),
        ):
            kernel = self.write_kernel(source)
            self.assertIn(message, self.command("sweep", kernel, code=1).stdout)
            done = self.command("sweep", kernel, "--json", code=1)
            self.assertIsNone(json.loads(done.stdout)["results"][0]["settings"])
            self.assertIn(message, done.stderr)
            self.assertIn("no best", self.command("best", "scale", "--platform=one", code=1).stderr)

    def test_a_broken_reference_is_blamed_and_no_variant_is(self):
        head = scale_source().split('extern "C" void scale_reference')[0]
        signature = 'extern "C" void scale_reference(double* out, const double*, int n)'
        for reference, message in (
            ("", "does not compile"),
            (signature + "{ __builtin_trap(); }", "scale_reference failed"),
            (signature + "{}", "wrote nothing"),
            (signature + "{ out[0] = out[n] = 1; }", "out of bounds"),
        ):
            result = self.sweep(self.write_kernel(head + reference), code=1)
            self.assertIn(message, result["error"])
        self.assertEqual(self.raced(), 0)

    def test_reading_an_output_is_found_out(self):
        source = scale_source().replace("out[i] =", "out[i] +=")
        result = self.sweep(self.write_kernel(source), code=1)
        self.assertIn('"inout"', result["failures"][0]["message"])

    def test_an_array_type_that_differs_from_the_functions_is_refused(self):
        kernel = self.write_kernel(scale_source().replace("double", "float"))
        self.assertIn('"out", of type f64', self.command("sweep", kernel, code=2).stderr)


class StuckProcesses(ProductTest):
    def use_compiler_that_hangs_on_p2(self):
        script = self.folder / "compiler"
        script.write_text(
            "#!/bin/sh\n"
            'for a; do case "$a" in *unit*) grep -qs "define P 2" "$a" && sleep 600;; esac; done\n'
            'g++ "$@"\n'
        )
        script.chmod(0o755)
        self.configure({"name": "one", "compiler": str(script)})

    def test_a_compiler_that_never_returns_is_ended_with_its_children(self):
        self.use_compiler_that_hangs_on_p2()
        result = self.sweep(self.write_kernel(compile_timeout_s=6))
        self.assertEqual(result["counts"], {"ok": 1, "timeout": 1})
        self.assertIn("compile_timeout_s", result["failures"][0]["message"])
        self.wait_for(lambda: not self.descendants())

    def test_a_compiler_whose_child_was_killed_gets_another_try(self):
        script = self.folder / "compiler"
        script.write_text(
            "#!/bin/sh\n"
            f'case "$*" in *unit*) mkdir {self.folder}/once 2>/dev/null &&\n'
            "  echo 'g++: fatal error: Killed signal terminated program cc1plus' && exit 1;; esac\n"
            'g++ "$@"\n'
        )
        script.chmod(0o755)
        self.configure({"name": "one", "compiler": str(script)})
        self.assertEqual(self.sweep(self.write_kernel())["counts"], {"ok": 2})
        self.assertTrue((self.folder / "once").exists())

    def test_a_compilers_children_die_with_a_killed_agent(self):
        self.use_compiler_that_hangs_on_p2()
        sweep = self.start("sweep", self.write_kernel())
        self.wait_for(lambda: "sleep 600 " in self.descendants().values())
        self.stop(sweep, signal.SIGKILL)
        self.wait_for(lambda: not self.descendants())

    def test_a_hung_worker_dies_with_a_killed_agent(self):
        mark = self.folder / "running"
        hang = f'close(creat("{mark}", 0600)); for (;;) pause();'
        source = "#include <fcntl.h>\n#include <unistd.h>\n" + scale_source(hang)
        sweep = self.start("sweep", self.write_kernel(source, timeout_s=1000))
        self.wait_for(mark.exists)
        self.stop(sweep, signal.SIGKILL)
        self.wait_for(lambda: not self.descendants())
