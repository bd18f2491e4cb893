"""What real cards, drivers and sites do that their manuals hardly say, on test doubles."""

import json
import subprocess
from pathlib import Path

from device_cases import SCALE
from gpu_cases import DOUBLES, OnDouble
from harness import ProductTest

SOURCES = Path(__file__).parents[1] / "gpu/doubles"
# Two shapes need two workers.
TWO_SHAPES = {
    "arguments": [
        {"name": "out", "type": "f64", "shape": ["n + MODE"], "role": "out"},
        {"name": "in", "type": "f64", "shape": ["n + MODE"]},
        {"name": "n", "type": "i32", "value": "n"},
    ],
    "parameters": {"MODE": [0, 10]},
    "problem": {"n": 100},
}
# Each launch of the kernel takes a millijoule, and nothing else takes any.
NVML = """
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int nvmlInit_v2() { return 0; }
int nvmlShutdown() { return 0; }
int nvmlDeviceGetHandleByUUID() { return 0; }
int nvmlDeviceGetTotalEnergyConsumption(void* card, long* millijoules) {
    static long count, read;
    FILE* log = fopen(getenv("FAKE_GPU_LOG"), "r");
    if (log) fseek(log, read, SEEK_SET);
    for (char line[200]; log && fgets(line, 200, log); read += strlen(line))
        count += strstr(line, "launch _Z5scale") != 0;
    if (log) fclose(log);
    *millijoules = count;
    return 0;
}
"""
UBUNTUS_GCC = """#!/bin/sh
case "$*" in
*-fcf-protection=none*-fno-stack-protector*-foffload=nvptx*) cp /bin/true probe ;;
*-foffload=nvptx*) echo "lto1: error: '-fcf-protection=full' is not supported" && exit 1 ;;
*) exec g++ "$@" ;;
esac
"""


class Cards(OnDouble, ProductTest):
    language = "cuda"

    def build(self, name, *arguments, text=None):
        command = ["cc", "-shared", "-fPIC", *arguments, "-o", self.folder / name]
        subprocess.run(command, input=text, text=True, check=True)
        self.env["LD_LIBRARY_PATH"] = f"{self.folder}:{self.env.get('LD_LIBRARY_PATH', '')}"

    def use_opencl_cards(self, vendor):
        self.use_backend("opencl")
        self.language = "opencl"
        loader = subprocess.check_output(["cc", "-print-file-name=libOpenCL.so.1"], text=True)
        renamed = Path(loader.strip()).read_bytes().replace(b"libOpenCL.so.1", b"libOpenCL.so.9")
        (self.folder / "libOpenCL.so.9").write_bytes(renamed)
        linked = ["-Wl,--no-as-needed", self.folder / "libOpenCL.so.9"]
        self.build("libOpenCL.so.1", SOURCES / "opencl_cards.c", *linked)
        self.env.update(FAKE_CL_VENDOR=vendor, FAKE_GPU_LOG=str(self.folder / "driver.log"))

    def list_in_kernel_driver(self, *addresses):
        self.env["CROSSTUNE_KFD"] = str(self.folder / "kfd")
        for node, (units, domain, location) in enumerate(
            [(0, 0, 0), *((4, *a) for a in addresses)]
        ):
            folder = self.folder / f"kfd/topology/nodes/{node}"
            folder.mkdir(parents=True)
            text = f"simd_count {units}\nlocation_id {location}\ndomain {domain}\nunique_id 7\n"
            (folder / "properties").write_text(text)

    def id_of_device(self, backend, number, source=SCALE, **changes):
        self.configure({"name": "gpu", "backend": backend, "device": number})
        kernel = self.write_native(source, name=f"on-{number}", **changes)
        self.assertEqual(self.sweep(kernel)["counts"], {"ok": 1})
        ((text,),) = self.query("SELECT description FROM contexts ORDER BY id DESC LIMIT 1")
        return json.loads(text)["device_uuid"]

    def test_amd_opencl_cards_differ_by_their_domain_and_take_large_groups(self):
        self.use_opencl_cards("amd")
        self.env["POCL_DEVICES"] = "pthread pthread"
        self.assertEqual(
            self.id_of_device("opencl", 1, block=1024, parameters=None), "0000:02:00.0#1"
        )
        self.list_in_kernel_driver((0, 0x200), (3, 0x200))
        self.assertEqual(self.id_of_device("opencl", 1), "0003:02:00.0")

    def test_hip_partitions_differ_by_their_function(self):
        self.use_double("hip")
        self.env["FAKE_GPUS"] = ";".join(f"Part={'aa' + c * 6}-0123" for c in "12")
        self.assertEqual(self.id_of_device("hip", 1), "0000:aa:00.0#1")
        self.list_in_kernel_driver((0, 0xAA00), (0, 0xAA01))
        (self.folder / "driver.log").unlink()
        self.assertEqual(self.id_of_device("hip", 1, problem={"n": 50}), "0000:aa:00.1")
        self.assertEqual({line[0] for line in self.driver_log()}, {"aa222222-0123"})

    def test_hip_events_leave_the_caches_alone_where_the_runtime_can(self):
        self.use_double("hip")
        for size, kind in enumerate(("unfenced", "fenced")):
            self.sweep(self.write_native(SCALE, problem={"n": size + 1}))
            self.assertEqual({line[2] for line in self.driver_log() if line[1] == "event"}, {kind})
            (self.folder / "driver.log").unlink()
            self.env["FAKE_HIP_FENCES"] = "1"

    def test_an_exclusive_cuda_card_has_one_worker_at_a_time(self):
        self.use_double("cuda")
        self.env["FAKE_GPU_EXCLUSIVE"] = str(self.folder / "context.lock")
        self.assertEqual(self.sweep(self.write_native(SCALE, **TWO_SHAPES))["counts"], {"ok": 2})

    def test_opencl_compiles_take_turns_on_an_exclusive_card_under_our_name(self):
        self.use_double("cuda")
        self.use_opencl_cards("nvidia")
        self.env["FAKE_GPU_EXCLUSIVE"] = str(self.folder / "context.lock")
        kernel = self.write_native(SCALE, parameters={"MODE": [0, 10, 11]})
        self.assertEqual(self.sweep(kernel)["counts"], {"ok": 3})
        self.assertEqual(self.driver_log()[0], ["crosstune"])
        self.assertEqual({line[0] for line in self.driver_log()}, {"crosstune"})

    def test_a_short_kernels_energy_is_that_of_its_own_launch(self):
        self.use_double("cuda")
        self.build("libnvidia-ml.so.1", "-xc", "-", text=NVML)
        kernel = self.write_native(
            SCALE, objective="energy", problem={"n": 1}, block=1, parameters=None
        )
        self.sweep(kernel)
        energies = self.query("SELECT json_extract(metrics, '$.energy_j') FROM measurements")
        self.assertTrue(energies)
        for (joules,) in energies:
            self.assertAlmostEqual(joules, 1e-3, delta=1e-5)

    def test_ubuntus_gcc_offloads_and_keeps_the_platforms_identity(self):
        self.use_double("cuda")
        self.env["LD_LIBRARY_PATH"] = str(DOUBLES / "cuda")
        compiler = self.write_program("bin/g++-ubuntu", UBUNTUS_GCC)
        self.configure({"backend": "openmp_target", "compiler": compiler})
        (platform,) = self.json("platforms")["platforms"]
        self.assertIn("-foffload=nvptx-none", platform["flags"])
        self.assertNotIn("-fno-stack-protector", platform["flags"])
