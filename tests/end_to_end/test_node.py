"""What a node offers: `doctor`, set-up scripts and launchers."""

import os
import shutil
import signal
import subprocess

from harness import BINARY, ProductTest, scale_source

# As srun does, it starts the program outside its own process group, with none of its descriptors.
LAUNCHER = """#!/usr/bin/env python3
import os, subprocess, sys
os.environ["VIA"] = sys.argv[1]
sys.exit(subprocess.run(sys.argv[2:], start_new_session=True).returncode)
"""
NEEDS = "#include <cstdlib>\n#include <unistd.h>\n" + scale_source(
    'if (!getenv("%s")) abort(); while (P == 3) pause();'
)


class NodeTest(ProductTest):
    def test_it_starts_and_tunes_with_no_gpu_library(self):
        linked = subprocess.check_output(["ldd", BINARY], text=True)
        self.assertNotRegex(linked, "(?i)cuda|nvrtc|hip|hsa|opencl|omptarget")
        # The loader stops at a broken file, so these hide whatever is installed.
        for name in ("libcuda.so.1", "libOpenCL.so.1", *(f"libamdhip64.so.{n}" for n in "567")):
            self.write_program(f"tools/{name}", "")
        self.env.update(LD_LIBRARY_PATH=str(self.folder / "tools"), ROCM_PATH=str(self.folder))
        self.configure(discover=True)
        health = {entry["backend"]: entry for entry in self.json("doctor")["backends"]}
        self.assertTrue(health["openmp"]["usable"])
        for backend, remedy in (("cuda", "driver"), ("hip", "ROCm"), ("opencl", "loader")):
            self.assertFalse(health[backend]["usable"])
            self.assertIn("file too short", health[backend]["reasons"][0])
            self.assertIn(remedy, health[backend]["remedy"])
        self.assertEqual(self.sweep(self.write_kernel(), "--platform", "gcc")["counts"], {"ok": 2})
        self.configure({"backend": "cuda"})
        self.assertIn("platforms[0]", self.command("platforms", code=2).stderr)

    def test_a_node_with_nothing_says_what_to_install(self):
        self.env.update(PATH=str(self.folder), OCL_ICD_VENDORS=str(self.folder))
        self.env.update(CUDA_VISIBLE_DEVICES="", ROCR_VISIBLE_DEVICES="")
        self.configure()
        self.assertIn("install g++", self.command("doctor", code=1).stdout)

    def test_a_setup_script_gives_the_compiler_and_the_variants_their_environment(self):
        self.write_program("tools/site-c++", f'#!/bin/sh\nexec {shutil.which("g++")} "$@"\n')
        setup = f"export PATH={self.folder}/tools:$PATH LOADED=1\nunset STALE; echo chatter"
        self.env["STALE"] = "1"
        self.configure({"name": "one", "compiler": "site-c++", "setup": setup})
        source = (NEEDS % "LOADED").replace("abort();", 'abort(); if (getenv("STALE")) abort();')
        self.assertEqual(self.sweep(self.write_kernel(source))["counts"], {"ok": 2})
        self.configure({"name": "one", "setup": "echo no such module >&2; false"})
        refusal = self.command("platforms", code=2).stderr
        self.assertIn(
            "platforms[0]: setup: the script exited with status 1: no such module", refusal
        )

    def test_a_launcher_starts_the_worker_and_it_still_dies_with_the_agent(self):
        launcher = self.write_program("launch", LAUNCHER)
        self.configure({"name": "one", "launcher": [launcher, "launcher"]})
        kernel = self.write_kernel(NEEDS % "VIA", parameters={"P": [1, 3, 2]}, timeout_s=2)
        self.sweep(kernel)
        self.assertEqual(self.statuses("P"), {1: "ok", 3: "timeout", 2: "ok"})
        self.wait_for(lambda: not self.descendants())

        kernel = self.write_kernel(NEEDS % "VIA", parameters={"P": [3]}, verify=None)
        sweep = self.start("sweep", kernel)
        self.wait_for(lambda: any("--worker" in line for line in self.descendants().values()))
        os.kill(sweep.pid, signal.SIGKILL)
        self.wait_for(lambda: not self.descendants())
