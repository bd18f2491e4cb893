"""`crosstune profile`, with this machine's real counters."""

import json
import os
import unittest

from harness import ProductTest, Server, scale_source
from profiling import LIBRARY, use_fake_pmu

TOUCH = """
    std::thread([] {
        const long bytes = P * 1000L * getpagesize();
        char* pages = (char*)mmap(0, bytes, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(pages, bytes, MADV_NOHUGEPAGE);
        for (long at = 0; at < bytes; at += getpagesize()) ((volatile char*)pages)[at] = 1;
        munmap(pages, bytes);
    }).join();
"""


class Command(ProductTest):
    def touching_kernel(self):
        headers = "#include <sys/mman.h>\n#include <unistd.h>\n#include <thread>\n"
        return self.write_kernel(headers + scale_source(TOUCH), work={"bytes": "16 * n"})

    def check_faults(self, profiles, thousands):
        faults = [int(profile["Metrics"]["page_faults"]) for profile in profiles]
        self.assertEqual([count // 100 for count in faults], [10 * n for n in thousands], faults)

    def test_counts_are_stored_and_leave_the_best_alone(self):
        kernel = self.touching_kernel()
        (self.folder / "metrics").write_text("# software\r\npage_faults\r\n\r\nbranchs\r\n")
        (profile,) = self.json("profile", kernel, "--metrics", "metrics")["scale"]
        self.check_faults([profile], [1])
        self.assertEqual((profile["label"], profile["Metrics"]["branchs"]), ("default", None))
        self.assertIn("nearest are branches", profile["unavailable"]["branchs"])
        self.assertRegex(profile["Metrics"]["kernelDuration"], r"^[1-9]\d*ns$")
        ((stored,),) = self.query("SELECT metrics FROM measurements")
        self.assertEqual(json.loads(stored)["page_faults"], int(profile["Metrics"]["page_faults"]))
        self.assertEqual(self.query("SELECT count(*) FROM rounds"), [(0,)])
        self.assertIn("sweep it", self.command("profile", kernel, "--compare", code=2).stderr)
        best = self.sweep(kernel)["settings"]
        profiles = self.json("profile", "scale", "--compare")["scale"]
        self.assertEqual([one["label"] for one in profiles], ["best", "default"])
        self.check_faults(profiles, [best["P"], 1])

    def test_papi_follows_the_threads_that_a_kernel_starts_in_every_pass(self):
        use_fake_pmu(self)
        metrics = ["--metric=instructions", "--metric=branches"]
        (profile,) = self.json("profile", self.touching_kernel(), *metrics)["scale"]
        for name in ("instructions", "branches"):
            self.assertIn(int(profile["Metrics"][name]), range(1000, 1100), profile)

    def test_an_agent_compares_two_settings_and_two_platforms(self):
        self.configure({"name": "one"}, {"name": "two"})
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        options = [self.touching_kernel(), "--metric", "page_faults", "--compare"]
        settings = ["--settings", "P=1", "--settings", "P=2", "--platform", "one"]
        text = self.command("profile", *options, *settings).stdout
        self.assertRegex(text, r"\npage_faults +10\d\d +20\d\d +(1\.9\d|2\.0\d)\n")
        self.assertRegex(text, r"(?s)\nP +1 +2.*declared GB/s")
        platforms = ["--platform", "one", "--platform", "two"]
        profiles = self.json("profile", *options, *platforms)["scale"]
        self.assertEqual([one["platform"] for one in profiles], ["one", "two"])
        self.check_faults(profiles, [1, 1])

    def test_the_matrix_product_varies_its_threads_and_does_not_profile_itself(self):
        self.env.update(CROSSTUNE_PROFILE="1", CROSSTUNE_PROFILE_LIBRARY=str(LIBRARY))
        options = ["matmul", "--problem", "n=64", "--vary", "threads"]
        profiles = self.json("profile", *options)["matmul"]
        threads = [one["settings"]["threads"] for one in profiles]
        self.assertEqual((threads[0], threads), (1, sorted(set(threads))))
        self.assertEqual(len(threads) > 1, len(os.sched_getaffinity(0)) > 1)
        self.assertEqual(list(profiles[0]["Metrics"]), ["branches", "kernelDuration"])
        self.assertRegex(self.command("profile", *options).stdout, r"threads=1 +[\d.]+ .?s +#*")
        variants = [file.read_bytes() for file in self.folder.rglob("*.so")]
        self.assertTrue(variants)
        self.assertFalse(any(b"CROSSTUNE_PROFILE" in variant for variant in variants))

    def test_a_measured_roofline_gives_each_profile_its_place(self):
        probe = self.write_kernel(parameters={}, roof="bandwidth", work={"bytes": "16 * n"})
        options = [probe, "--problem=n=2018", "--metric=task_clock"]
        self.assertIn("run `crosstune roofline` first", self.command("profile", *options).stdout)
        probe_ns = self.sweep(probe)["time_ns"]
        (profile,) = self.json("profile", *options)["scale"]
        self.assertAlmostEqual(profile["roofline_time_ns"] / probe_ns, 2)
        self.assertRegex(self.command("profile", *options).stdout, r"of the roofline +[\d.]+%")

    def test_a_command_is_timed_and_its_counts_are_unavailable(self):
        unused = dict.fromkeys(("entry", "arguments", "sources"))
        verify = {"pattern": r"(\d+)", "expected": 7}
        kernel = self.write_kernel(language="command", run="echo 7", verify=verify, **unused)
        (profile,) = self.json("profile", kernel, "--metric=page_faults")["scale"]
        self.assertEqual((profile["status"], profile["Metrics"]["page_faults"]), ("ok", None))
        self.assertIn("only timed", profile["unavailable"]["page_faults"])

    def test_bad_requests_and_bad_variants_say_why(self):
        kernel = self.write_kernel(scale_source(after="if (P == 2) out[0] = -1;"))
        for options, reason in (
            (["--settings", "Q=1"], 'settings: unknown parameter "Q"'),
            (["--settings", "fastest"], "NAME=VALUE"),
            (["--vary", "threads"], "parameters are P"),
            (["--metrics", "absent"], "cannot read"),
        ):
            self.assertIn(reason, self.command("profile", kernel, *options, code=2).stderr)
        done = self.command("profile", kernel, "--settings", "P=2", "--json", code=1)
        self.assertIn("wrong_result", done.stderr)
        self.assertEqual(set(json.loads(done.stdout)["scale"][0]["Metrics"].values()), {None})


if __name__ == "__main__":
    unittest.main()
