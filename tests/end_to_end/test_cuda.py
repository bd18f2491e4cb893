"""CUDA, with the real compiler and a double of the driver."""

import json
import subprocess
import sys
from pathlib import Path

import sanitizers
from device_cases import SCALE
from gpu_cases import DOUBLES, UUIDS, DoubleCases
from harness import BINARY, PATIENCE_S, ProductTest, Server

ROOT = Path(__file__).parents[2]


class CudaDoubleTest(DoubleCases, ProductTest):
    visibility = "CUDA_VISIBLE_DEVICES"

    def setUp(self):
        super().setUp()
        self.use_double("cuda")

    def test_a_grid_is_rounded_up_and_right_results_are_copied_back_once(self):
        source = SCALE.replace("POINT;", "POINT;\nif (i + 512 < n) out[i + 512] = 2 * in[i + 512];")
        kernel = self.write_native(
            source,
            problem={"n": 1000},
            grid_div_x=["block_size_x", 2],
            parameters={"block_size_x": [64, 32, 128, 256, 512]},
        )
        self.assertEqual(self.sweep(kernel)["counts"], {"ok": 5})
        log = [line[1:] for line in self.driver_log()]
        self.assertIn(["launch", "_Z5scalePdS_i", "8", "64"], log)
        # By the search's worker, and by the new one that checks the winner.
        self.assertEqual(sum(line[0] == "download" and int(line[1]) > 1e5 for line in log), 2)

    def test_a_variant_with_too_many_registers_is_never_launched(self):
        source = SCALE + "#ifdef SIMT\nint fake_most_threads = 256;\n#endif\n"
        self.sweep(self.write_native(source, parameters={"block_size_x": [256, 512]}))
        self.assertEqual(self.statuses("block_size_x"), {256: "ok", 512: "unsupported"})
        self.assertNotIn("refused", [line[1] for line in self.driver_log()])

    def test_a_sticky_error_costs_one_worker(self):
        self.sweep(self.write_native(SCALE, parameters={"MODE": [0, 7, 10]}))
        self.assertEqual(self.statuses("MODE"), {0: "ok", 7: "crash", 10: "ok"})
        # The third is that in which the winner is checked.
        self.assertEqual([line[1] for line in self.driver_log()].count("context"), 3)

    def test_the_samples_of_a_card_that_is_too_hot_are_marked(self):
        nvml = """
        int nvmlInit_v2() { return 0; }
        int nvmlShutdown() { return 0; }
        int nvmlDeviceGetHandleByUUID() { return 0; }
        int nvmlDeviceGetCurrentClocksEventReasons(void* card, long* why) { return !(*why = 0x40); }
        """
        command = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", self.folder / "libnvidia-ml.so.1"]
        subprocess.run(command, input=nvml, text=True, check=True)
        self.env["LD_LIBRARY_PATH"] += f":{self.folder}"
        report = self.json("sweep", self.write_native(SCALE, parameters={"block_size_x": [64]}))
        self.assertIn("busy or throttled", report["warnings"][-1])
        stored = self.query("SELECT metrics FROM measurements")
        self.assertTrue(stored)
        for (metrics,) in stored:
            self.assertGreater(json.loads(metrics)["throttled_samples"], 0)

    def profile_jacobi(self, *metrics):
        if not list((DOUBLES / "cuda").glob("libcupti*")):
            self.skipTest("the build found no CUPTI")
        sanitizers.admit_cupti(self)
        options = ["--problem", "n=37,steps=11", *(f"--metric={m}" for m in metrics)]
        (profile,) = self.json("profile", "jacobi", *options)["jacobi"]
        return profile

    def test_cupti_is_called_in_order_around_the_kernels_launches_alone(self):
        known = "instructions cycles loads stores branches cache_misses dram_bytes inst_executed"
        known += " gld_transactions gst_transactions sm__warps_launched.sum"
        expected = dict.fromkeys(known.split(), "1000") | {"flops": "8000", "cf_executed": "2000"}
        expected |= {"dram__byte.sum": None, "PAPI_TOT_INS": None}
        profile = self.profile_jacobi(*expected)
        self.assertEqual({name: profile["Metrics"][name] for name in expected}, expected)
        self.assertIn("dram__bytes.sum", profile["unavailable"]["dram__byte.sum"])
        calls = " ".join(line[2 if line[1] == "launch" else 1] for line in self.driver_log())
        self.assertRegex(
            calls,
            "Initialize GetChipName (GetCounterAvailability ){2}(portable )+Enable "
            "GetCounterDataSize CounterDataImageInitialize SetConfig "
            "(Start PushRange (portable )+PopRange Stop ){2,}"
            "DecodeData GetCounterDataInfo Disable EvaluateToGpuValues$",
        )

    def test_forbidden_counters_leave_the_time_and_name_the_remedy(self):
        self.env["FAKE_CUPTI_FORBIDDEN"] = "1"
        profile = self.profile_jacobi("flops")
        self.assertEqual((profile["status"], profile["Metrics"]["flops"]), ("ok", None))
        self.assertIn("NVreg_RestrictProfilingToAdminUsers=0", profile["unavailable"]["flops"])

    def test_the_host_and_a_gpu_run_each_others_best(self):
        self.use("cuda", {"name": "host"})
        self.json("sweep", "triad", "--small", "--budget", 2, "--strategy", "random")
        cells = self.json("matrix", "triad", "--problem", "n=1009")["cells"]
        by_destination = {cell["destination"]: cell for cell in cells}
        self.assertEqual({cell["status"] for cell in cells}, {"measured"})
        self.assertIn("streaming", by_destination["gpu"]["dropped"])
        self.assertIn("wide_loads", by_destination["gpu"]["defaulted"])
        self.assertIn("wide_loads", by_destination["host"]["dropped"])
        options = ["--platform", "gpu", "--problem", "n=1009"]
        self.assertGreater(self.json("best", "triad", *options)["default_time_ns"], 0)
        self.assertIn("wide_loads", self.json("best", "triad", *options[:2])["settings"])

    def test_a_setting_of_the_gpu_alone_can_be_held(self):
        self.use("cuda", {"name": "host"})
        options = ["--problem", "n=100", "--budget", 2, "--only", "items_per_thread=4"]
        self.json("sweep", "triad", *options)
        held = [json.loads(row[0]) for row in self.query("SELECT settings FROM measurements")]
        self.assertIn(4, [settings.get("items_per_thread") for settings in held])

    def test_identical_cards_are_one_platform_and_work_side_by_side(self):
        self.install("Card A", "Card A")
        self.configure({"backend": "cuda"})
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        problems = [word for n in (900, 901, 902, 903) for word in ("--problem", f"n={n}")]
        results = self.json("sweep", self.write_native(SCALE), *problems)["results"]
        self.assertEqual(len({result["platform"] for result in results}), 1)
        self.assertEqual({line[0] for line in self.driver_log()}, set(UUIDS[:2]))

    def test_each_mig_slice_is_a_platform(self):
        self.install("Card MIG 1g.10gb", "Card MIG 3g.40gb")
        self.configure({"backend": "cuda"})
        listing = "".join(f"  MIG Device 0: (UUID: MIG-{uuid})\n" for uuid in UUIDS[:2])
        (self.folder / "nvidia-smi").write_text(f"#!/bin/sh\necho '{listing}'\n")
        (self.folder / "nvidia-smi").chmod(0o755)
        self.env["PATH"] = f"{self.folder}:{self.env['PATH']}"

        def devices():
            return [platform["device"] for platform in self.json("platforms")["platforms"]]

        self.assertEqual(devices(), ["Card MIG 1g.10gb", "Card MIG 3g.40gb"])
        self.env["CUDA_VISIBLE_DEVICES"] = f"MIG-{UUIDS[1]}"
        self.assertEqual(devices(), ["Card MIG 3g.40gb"])

    def test_the_gpu_check_script_reaches_its_table(self):
        options = ["triad", "--no-tests", "--budget=2", "--problem=n=1009", "--copy-mib=1"]
        done = subprocess.run(
            [sys.executable, "-B", ROOT / "scripts/gpu-check", *options],
            env={**self.env, "CROSSTUNE": BINARY},
            capture_output=True,
            text=True,
            timeout=PATIENCE_S,
        )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertRegex(done.stdout, r"\| triad( \| [\d.]+){4} \| .*threads=")
