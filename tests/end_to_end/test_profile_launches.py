"""The profiler inside applications: with this machine's real counters, and on drivers' doubles."""

import json
import re
import shutil
import subprocess
import tempfile
import unittest
from functools import cache
from pathlib import Path

import sanitizers
from harness import BINARY, PATIENCE_S, ProductTest
from profiling import LIBRARY, use_fake_pmu

ROOT = Path(__file__).resolve().parents[2]
HEADERS = ROOT / "kernels/include"
DOUBLES = Path(BINARY).parent / "tests/doubles"
PAGES = 4096
SOFTWARE = ["page_faults", "task_clock", "context_switches"]
REPLAY = {"REPLAY": "declared"}

DOUBLING = """
#include <crosstune/portable.hpp>
int main() {
    double data[4]{1, 2, 3, 4};
    const crosstune::view<double, 1> x(crosstune::array_handle{data, {4}, {1}});
    crosstune::QUEUE<>().assign(x, crosstune::range(4), [=](long i) { return 2 * x(i); });
    return data[3] != 8;
}
"""


def compile_program(source, output, *flags, headers=HEADERS):
    command = ["g++", "-std=c++20", "-O1", "-fopenmp", f"-I{headers}", source, *flags]
    subprocess.run(
        [*command, *sanitizers.FLAGS, "-ldl", "-o", output], cwd=output.parent, check=True
    )
    return output


@cache
def program_from(name):
    folder = tempfile.TemporaryDirectory(prefix="crosstune-test-")
    unittest.addModuleCleanup(folder.cleanup)
    return compile_program(Path(__file__).resolve().with_name(name), Path(folder.name) / "program")


class Profiled(ProductTest):
    def run_program(self, command, metrics=None, **variables):
        """Each variable gets the prefix CROSSTUNE_PROFILE_, and ON is CROSSTUNE_PROFILE itself."""
        environment = {**self.env, "OMP_NUM_THREADS": "2"}
        if metrics is not None:
            (self.folder / "metrics").write_text("\n".join(metrics))
            variables["METRICS"] = "metrics"
        for name, value in {"ON": 1, "LIBRARY": LIBRARY, "OUT": "out.json", **variables}.items():
            environment[f"CROSSTUNE_PROFILE_{name}".removesuffix("_ON")] = str(value)
        done = subprocess.run(
            command,
            env=environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done

    def launches(self):
        kernels = json.loads((self.folder / "out.json").read_text())
        return {name: [one["Metrics"] for one in launches] for name, launches in kernels.items()}


class OnTheHost(Profiled):
    def run_case(self, case, metrics=None, threads=2, **variables):
        command = [program_from("profiled_program.cpp"), case, str(threads)]
        return self.run_program(command, metrics, **variables)

    def check_faults(self, metric):
        for threads in (1, 2):
            self.run_case("touch", [metric], threads)
            first, second = self.launches()["touch"]
            for launch in (first, second):
                self.assertIn(int(launch[metric]), range(PAGES, PAGES + 64), threads)

    def test_fresh_pages_are_counted_over_all_threads(self):
        self.check_faults("page_faults")
        self.check_faults("perf::PAGE-FAULTS")
        self.check_faults("perf::MINOR-FAULTS")

    def test_papi_sums_over_threads_and_splits_what_does_not_fit(self):
        use_fake_pmu(self)
        self.check_faults("instructions")
        replayed = self.run_case(
            "in_place", ["instructions", "cycles", "branches", *SOFTWARE], **REPLAY
        )
        self.assertIn("calls 4 4 1 4 1\n", replayed.stderr)
        self.assertEqual(replayed.stdout, self.run_case("in_place", ON=0).stdout)

    def test_a_refusal_names_the_remedy_and_leaves_the_software_events(self):
        use_fake_pmu(self)
        self.env["FAKE_PMU_FORBIDDEN"] = "1"
        done = self.run_case("touch", ["instructions", "PAPI_L1_DCM", "page_faults"])
        self.assertEqual(done.stderr.count("sysctl kernel.perf_event_paranoid=2"), 2, done.stderr)
        launch = self.launches()["touch"][0]
        self.assertEqual((launch["instructions"], launch["PAPI_L1_DCM"]), (None, None))
        self.assertGreaterEqual(int(launch["page_faults"]), PAGES)

    def test_sleeping_switches_context(self):
        self.run_case("nap", SOFTWARE)
        (launch,) = self.launches()["nap"]
        self.assertGreaterEqual(int(launch["context_switches"]), 32)
        self.assertGreater(int(launch["task_clock"]), 0)
        self.assertGreater(int(launch["kernelDuration"].removesuffix("ns")), 16e6)

    def test_no_body_runs_twice_whatever_it_declares(self):
        plain = self.run_case("undeclared", ON=0).stdout
        counted = self.run_case("undeclared", SOFTWARE, PER_PASS=1)
        self.assertEqual(counted.stdout, plain)
        self.assertEqual(counted.stderr.count("\n"), 1, counted.stderr)
        self.assertIn("3 calls count them all", counted.stderr)
        self.assertEqual(len(self.launches()), 4)
        for launches in self.launches().values():
            turns = [[name for name in SOFTWARE if one[name] is not None] for one in launches]
            self.assertEqual(turns, [[name] for name in SOFTWARE * 2])

    def test_hardware_events_take_turns_too(self):
        use_fake_pmu(self)
        metrics = ["instructions", "page_faults", "cycles"]
        done = self.run_case("touch", metrics)
        self.assertIn("2 calls count them all", done.stderr)
        first, second = self.launches()["touch"]
        for launch, wanted in ((first, metrics[:2]), (second, metrics[2:])):
            self.assertEqual([name for name in metrics if launch[name] is not None], wanted)
            self.assertIn(int(launch[wanted[0]]), range(PAGES, PAGES + 64))

    def test_its_files_are_private(self):
        (self.folder / "out.json").write_text(
            '{\n  "old": [\n    {"Metrics": {}}\n  ]\n}' + " " * 999
        )
        (self.folder / "out.json").chmod(0o644)
        for _ in range(2):
            self.assertEqual(self.run_case("touch", TRACE="trace.json").stderr, "")
            self.assertEqual(list(self.launches()), ["touch"])
            for name in ("out.json", "trace.json"):
                self.assertEqual((self.folder / name).stat().st_mode & 0o777, 0o600)

    def test_it_replaces_no_file_of_another_kind(self):
        done = self.run_case("touch", ["page_faults"], OUT="metrics")
        self.assertEqual((self.folder / "metrics").read_text(), "page_faults")
        self.assertIn("other than a profile", done.stderr)
        self.assertEqual(len(json.loads(done.stdout)["touch"]), 2)
        self.assertIn("other than a trace", self.run_case("touch", TRACE="out.json").stderr)
        self.assertEqual(list(self.launches()), ["touch"])

    def test_it_adds_to_the_programs_own_output_file(self):
        command = f"'{program_from('profiled_program.cpp')}' undeclared 2 > log"
        self.run_program(["sh", "-c", command], OUT="/dev/stdout")
        printed, profile = (self.folder / "log").read_text().split("\n", 1)
        self.assertEqual(printed + "\n", self.run_case("undeclared", ON=0).stdout)
        self.assertEqual(len(json.loads(profile)), 4)

    def test_a_replay_that_is_asked_for_leaves_the_same_bits(self):
        plain = self.run_case("in_place", ON=0)
        self.assertEqual(plain.stderr, "calls 1 1 1 1 1\n")
        self.assertFalse((self.folder / "out.json").exists())
        replayed = self.run_case("in_place", SOFTWARE, PER_PASS=1, **REPLAY)
        self.assertEqual(replayed.stdout, plain.stdout)
        # Three passes and the real launch, but only once where the writes are unknown.
        self.assertIn("calls 4 4 1 4 1\n", replayed.stderr)
        self.assertIn("calls take turns", replayed.stderr)
        missing = [list(one.values()).count(None) for (one,) in self.launches().values()]
        self.assertEqual(missing, [0, 0, 2, 0, 2])

    def test_one_pass_needs_no_replay(self):
        self.assertEqual(self.run_case("in_place", SOFTWARE).stderr, "calls 1 1 1 1 1\n")

    def test_time_alone_goes_to_standard_output_and_to_a_trace(self):
        launches = json.loads(self.run_case("touch", OUT="", TRACE="trace.json").stdout)["touch"]
        events = json.loads((self.folder / "trace.json").read_text())["traceEvents"]
        self.assertEqual([(e["name"], e["ph"]) for e in events], [("touch", "X")] * 2)
        durations = [{"kernelDuration": f"{round(event['dur'] * 1000)}ns"} for event in events]
        self.assertEqual([launch["Metrics"] for launch in launches], durations)
        self.assertGreaterEqual(events[1]["ts"], events[0]["ts"] + events[0]["dur"])

    def test_what_cannot_be_counted_is_null_and_explained_once(self):
        done = self.run_case("touch", ["page_fault", "cf_executed", "instructions"])
        launch = self.launches()["touch"][0]
        self.assertEqual((launch["page_fault"], launch["cf_executed"]), (None, None))
        self.assertEqual(done.stderr.count("the nearest are page_faults"), 1)
        self.assertIn("only on NVIDIA", done.stderr)
        if launch["instructions"] is None:
            self.assertRegex(done.stderr, "instructions is unavailable: .*(PMU|paranoid|PAPI)")
        else:
            self.assertGreater(int(launch["instructions"]), PAGES)

    def test_a_name_is_called_unknown_only_if_papi_lists_its_events(self):
        use_fake_pmu(self)
        self.env["FAKE_PMU_FORBIDDEN"] = "1"
        said = self.run_case("touch", ["page_fault", "papi_tot_ins"]).stderr
        self.assertIn("page_fault is unavailable: unknown metric", said)
        self.assertNotIn("papi_tot_ins is unavailable: unknown metric", said)

    def test_a_cpu_that_papi_does_not_know_is_named_as_the_cause(self):
        use_fake_pmu(self)
        self.env["LIBPFM_FORCE_PMU"] = "perf"
        said = self.run_case("touch", ["instructions", "branch-misses", "page_faults"]).stderr
        self.assertEqual(said.count("put a newer libpfm4"), 2, said)
        self.assertNotIn("unknown metric", said)
        self.assertGreaterEqual(int(self.launches()["touch"][0]["page_faults"]), PAGES)

    def test_bad_settings_stop_nothing_and_lose_nothing(self):
        self.assertIn("CROSSTUNE_PROFILE_LIBRARY", self.run_case("touch", LIBRARY="./no").stderr)
        self.assertIn("metrics:2: ", self.run_case("touch", ["loads", "two words"]).stderr)
        done = self.run_case("touch", METRICS="absent", OUT="no/folder.json")
        self.assertRegex(done.stderr, "(?s)cannot read the metrics in absent.*cannot write")
        self.assertEqual(len(json.loads(done.stdout)["touch"]), 2)

    def test_a_launch_within_a_launch_is_part_of_it_unless_another_thread_makes_it(self):
        self.assertIn("at the same time", self.run_case("nested", ["page_faults"]).stderr)
        (outer,), (other,) = self.launches()["nested"], self.launches()["touch"]
        self.assertIn(int(outer["page_faults"]), range(PAGES, PAGES + 500))
        self.assertIsNone(other["page_faults"])

    def test_launches_after_main_are_kept_and_a_forked_child_writes_nothing(self):
        self.assertEqual(len(json.loads(self.run_case("late", OUT="").stdout)["touch"]), 2)

    def test_a_launch_in_a_lambda_takes_its_files_name(self):
        self.run_case("unnamed")
        self.assertEqual(list(self.launches()), ["profiled_program.cpp"])


class Building(Profiled):
    def build(self, *flags, queue="host_queue", **options):
        source = self.folder / "build/doubling.cpp"
        source.parent.mkdir()
        source.write_text(DOUBLING.replace("QUEUE", queue))
        return compile_program(source, source.with_suffix(""), *flags, **options)

    def check_that_it_finds_the_profiler(self, program):
        self.assertEqual(self.run_program([program], LIBRARY="").stderr, "")
        self.assertEqual(list(self.launches()), ["main"])

    def test_it_can_be_compiled_out(self):
        self.assertNotIn(b"CROSSTUNE_PROFILE", self.build("-DCROSSTUNE_NO_PROFILE").read_bytes())

    def test_the_profiler_is_found_in_the_source_tree(self):
        if LIBRARY.parent.resolve() != ROOT / "build/release":
            self.skipTest("only build/release is looked in")
        self.check_that_it_finds_the_profiler(self.build())

    def test_the_profiler_is_found_in_a_prefix_that_was_given_by_a_relative_path(self):
        if sanitizers.KINDS:
            self.skipTest("a sanitizer's dlopen takes $ORIGIN to be its own folder")
        shutil.copytree(HEADERS, self.folder / "prefix/include")
        (self.folder / "prefix/lib").mkdir()
        shutil.copy(LIBRARY, self.folder / "prefix/lib")
        self.check_that_it_finds_the_profiler(self.build(headers="../prefix/include"))

    def test_target_regions_that_fall_back_on_the_host_are_counted_and_replayed(self):
        program = self.build("-DCROSSTUNE_TARGET_FORM=0", "-foffload=disable", queue="target_queue")
        self.env["OMP_TARGET_OFFLOAD"] = "DISABLED"
        self.assertEqual(self.run_program([program], SOFTWARE, PER_PASS=1, **REPLAY).stderr, "")
        self.assertGreater(int(self.launches()["main"][0]["task_clock"]), 0)


class OnDriversDoubles(Profiled):
    def run_on(self, backend, metrics, **variables):
        """How often each launch ran, and its figures."""
        if not list((DOUBLES / backend).glob("libcupti*" if backend == "cuda" else "*")):
            self.skipTest(f"the build made no doubles for {backend}")
        sanitizers.admit_cupti(self)
        self.env.update(
            LD_LIBRARY_PATH=str(DOUBLES / backend),
            FAKE_GPUS="Card=aaaaaaaa-0123-4567-89ab-cdef01234567",
            FAKE_GPU_LOG=str(self.folder / "driver.log"),
        )
        done = self.run_program(
            [program_from("profiled_gpu_program.cpp"), backend], metrics, **variables
        )
        self.assertEqual(done.stdout, "45677777", "each of the four launches took effect once")
        self.assertNotIn("refused", (self.folder / "driver.log").read_text())
        self.assertIn("captured is not profiled: its stream is being captured", done.stderr)
        self.said = done.stderr
        launches = {name: one for name, (one,) in self.launches().items()}
        for launch in launches.values():
            self.assertRegex(launch.pop("kernelDuration"), r"^\d+ns$")
        runs = dict(re.findall(r"(\w+) ran (\d+) times", done.stderr))
        return {name: (int(runs[name]), *launch.values()) for name, launch in launches.items()}

    def test_one_pass_counts_any_launch_and_is_timed_apart_if_it_can_be_undone(self):
        expected = {"declared": (2, "1000"), "undeclared": (1, "1000"), "misdeclared": (1, "1000")}
        self.assertEqual(self.run_on("cuda", ["inst_executed"], **REPLAY), expected)
        self.assertIn("no copy can be made", self.said)

    def test_several_passes_restore_the_devices_memory(self):
        launches = self.run_on("cuda", ["flops", "dram_bytes", "cf_executed", "loads"], **REPLAY)
        # The two launches that cannot be undone count one pass each.
        passes = (self.folder / "driver.log").read_text().count("PushRange") - 2
        self.assertGreater(passes, 1)
        self.assertEqual(launches["declared"], (passes + 1, "8000", "1000", "2000", "1000"))
        self.assertEqual(launches["undeclared"][0], 1)
        self.assertIn("calls take turns", self.said)

    def test_no_launch_runs_twice_and_each_counts_one_pass(self):
        self.assertEqual(set(self.run_on("cuda", ["inst_executed"]).values()), {(1, "1000")})
        launches = self.run_on("cuda", ["flops", "dram_bytes", "cf_executed", "loads"])
        for runs, *values in launches.values():
            self.assertEqual(runs, 1)
            self.assertIn(values.count(None), (1, 2, 3), launches)

    def test_forbidden_counters_stop_nothing(self):
        self.env["FAKE_CUPTI_FORBIDDEN"] = "1"
        self.assertEqual(set(self.run_on("cuda", ["flops"]).values()), {(1, None)})
        self.assertEqual(self.said.count("NVreg_RestrictProfilingToAdminUsers=0"), 1)

    def test_hip_launches_are_timed(self):
        self.assertEqual(set(self.run_on("hip", ["flops"]).values()), {(1, None)})
        self.assertIn("flops is unavailable: HIP launches are only timed", self.said)


if __name__ == "__main__":
    unittest.main()
