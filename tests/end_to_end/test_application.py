"""Applications: where they run, what is seen of each runtime, and `run` and `capture`."""

import ctypes
import json
import os
import struct
import subprocess
import sys
import unittest
from pathlib import Path

from applications import ApplicationTest
from harness import BINARY, Server

LIBRARY = str(Path(BINARY).with_name("libcrosstune_preload.so"))
LOOP = """#include <stdio.h>
#include <stdlib.h>
double cells[20000];
void loop(void) {
#pragma omp parallel for
    for (int i = 0; i < 20000; ++i) cells[i] += 1.0 / (i + 1);
}
int main(int count, char** words) {
    for (int i = 0; i < 300; ++i) loop();
    %s
}
"""


class WhereItRunsTest(ApplicationTest):
    def test_no_run_writes_over_the_users_files(self):
        elsewhere = self.folder / "elsewhere"
        work = self.folder / "work"
        for folder in (elsewhere, work / "out"):
            folder.mkdir(parents=True)
        kept = [work / "out/result.txt", work / "log.txt", elsewhere / "a.txt", elsewhere / "b.txt"]
        for file in kept:
            file.write_text("mine")
        (work / "input.txt").write_text("7")
        (self.folder / "shared.txt").write_text("8")
        self.build(
            LOOP
            % """int a = 0, b = 0, c = 0;
            fscanf(fopen("input.txt", "r"), "%d", &a);
            fscanf(fopen(words[3], "r"), "%d", &b);
            scanf("%d", &c);
            const char* written[] = {"out/result.txt", words[1], words[2] + 6};
            for (int i = 0; i < 3; ++i) fprintf(fopen(written[i], "w"), "%f", cells[3]);
            remove("input.txt");
            return a + b + c != 22;""",
            "-w",
        )
        line = ["../app", kept[1], f"--out={kept[2]}", "../shared.txt"]
        with (work / "input.txt").open() as given:
            done = subprocess.run(
                [BINARY, "sweep", "--", *line],
                cwd=work,
                env=self.env,
                stdin=given,
                capture_output=True,
            )
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertEqual([file.read_text() for file in kept], ["mine"] * 4)
        self.assertEqual((work / "input.txt").read_text(), "7")

        if ctypes.CDLL(None).syscall(444, None, 0, 1) < 2:
            self.skipTest("this Linux has no Landlock")
        text = f'if (!fopen("{kept[3]}", "w")) return perror("b.txt"), 1;'
        done = self.command("sweep", "--", self.build(LOOP % text, name="fixed"), code=1)
        self.assertIn("it runs in a copy of its folder", done.stdout)
        self.assertEqual(kept[3].read_text(), "mine")

    def test_a_folder_too_large_to_copy_keeps_its_files(self):
        if ctypes.CDLL(None).syscall(444, None, 0, 1) < 2:
            self.skipTest("this Linux has no Landlock")
        work = self.folder / "project" / "work"
        kept = [work / "results/a.txt", work.parent / "source/b.txt"]
        for file in [*kept, *(work / "z/many" / str(number) for number in range(10_050))]:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("mine")
        line = [BINARY, "sweep", "--", "ls", "./results", "../"]
        subprocess.run(line, cwd=work, env=self.env, check=True, capture_output=True)
        self.assertEqual([file.read_text() for file in kept], ["mine"] * 2)

    def test_ordinary_lines_work(self):
        (self.folder / "work").mkdir()
        script = self.write_program(
            "work/run.sh",
            f"""#!/bin/sh -e
            cd "$(dirname "$0")"; echo 1 > here; echo 2 > "${{1#out=}}"
            {sys.executable} -c 'import multiprocessing as m; m.Manager().shutdown()'""",
        )
        line = [BINARY, "sweep", "--", script, f"out={self.folder}/result.txt"]
        done = subprocess.run(line, cwd=self.folder / "work", env=self.env, capture_output=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertFalse(
            (self.folder / "result.txt").exists() or (self.folder / "work/here").exists()
        )

    def test_a_file_that_it_writes_is_checked(self):
        text = """#include <omp.h>
        #include <stdio.h>
        double sum;
        void add(void) {
        #pragma omp parallel reduction(+ : sum)
            for (volatile int i = 0; i < 9000; ++i) sum += 0.5;
        }
        int main(void) {
            for (int i = 0; i < 100; ++i) add();
            fwrite(&sum, 8, 1, fopen("sum.bin", "w"));
        }"""
        result, regions = self.tune(self.build(text))
        self.assertIn("sum.bin differs at byte", regions["add"]["reason"])
        self.assertEqual(result["settings"], {"launches": "default"})

    def test_what_cannot_be_tuned_says_why(self):
        result, _ = self.tune("true")
        self.assertIn("no launch was seen", result["application"]["verdict"])
        self.assertEqual(result["application"]["tuning_runs"], 1)
        failed = self.command(
            "sweep", "--", self.build(LOOP % 'puts("no input"); return 3;'), code=1
        )
        self.assertRegex(failed.stdout, r"exited with status 3\s+no input")
        self.assertIn("write ./app", self.command("sweep", "--", "app", code=2).stderr)
        self.assertIn("no KERNEL", self.command("sweep", "triad", "--", "./app", code=2).stderr)
        self.assertIn("after --", self.command("run", code=2).stderr)

    def test_arguments_stay_as_they_are(self):
        words = ["{n}", "a b", "--size=12", "-n", "007", "-k", "5", "$HOME"]
        check = " && ".join(f'!strcmp(words[{i + 1}], "{word}")' for i, word in enumerate(words))
        app = self.build("#include <string.h>\n" + LOOP % f"return !({check});")
        result, _ = self.tune(app, *words)
        self.assertEqual(result["problem"], {"size": 12, "k": 5})

    def test_an_agent_runs_it_for_a_server(self):
        server = Server(self)
        self.start("agent")
        server.wait_for_agents(1)
        self.command("init", "example", "--language", "application")
        result = self.sweep("./example", "--problem", "n=40")
        self.assertEqual(len(result["application"]["regions"]), 2)
        plans = self.command("export", "example", "--format", "launches").stdout
        self.assertRegex(plans, r"(?m)^process\tone\t.*\tprogram\t40\t1$")
        self.stop(server.process)
        self.assertEqual(self.command("run", "--", "echo", "on").stdout, "on\n")


class RunTest(ApplicationTest):
    def test_it_leaves_the_process_as_it_was(self):
        self.tune(self.build(LOOP % 'printf("%f\\n", cells[0]);'))
        script = "umask; grep -E 'Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd; exit 7"
        plain = subprocess.run(["sh", "-c", script], capture_output=True, text=True)
        self.assertEqual(self.command("run", "--", "sh", "-c", script, code=7).stdout, plain.stdout)

    def test_a_damaged_file_or_database_changes_nothing(self):
        app = self.build(LOOP % 'printf("%f\\n", cells[0]);')
        self.assertEqual(self.command("run", "--", app).stdout, "300.000000\n")
        self.assertFalse(self.db.exists())
        self.db.write_text("no database")
        self.assertEqual(self.command("run", "--", app).stdout, "300.000000\n")
        good = "crosstune_launches\t1\nprocess\t\t\t\t\t1\nregion\t1\t0\t0\t2\t0\t0\t63\t1\nend\n"
        damaged = [good[:cut] for cut in range(1, len(good) - 1, 7)]
        for text in [*damaged, good.replace("63", "64"), good.replace("\t1\n", "\t9\n", 1)]:
            (self.folder / "plans").write_text(text)
            self.env["CROSSTUNE_LAUNCHES"] = "plans"
            done = self.command("run", "--", app)
            self.assertEqual(done.stdout, "300.000000\n")
            self.assertRegex(done.stderr, r"plans: line \d: .*; running without it")

    def test_a_runtime_that_a_library_brings_is_found(self):
        self.build(LOOP % "", "-shared", "-fPIC", name="loop.so")
        script = "import ctypes; f = ctypes.CDLL('./loop.so').loop; [f() for _ in range(3000)]"
        (self.folder / "use.py").write_text(script)
        _, regions = self.tune(os.path.realpath(sys.executable), "use.py")
        self.assertEqual(regions["loop"]["calls"], 3000)


class RuntimesTest(ApplicationTest):
    def with_plan(self, app, values, **variables):
        """What the program prints when each of its regions is given these values."""
        records = self.folder / "records"
        records.mkdir()
        self.program(app, LD_PRELOAD=LIBRARY, CROSSTUNE_RECORDS=str(records), **variables)
        lines = [line.split("\t") for line in next(records.iterdir()).read_text().splitlines()]
        plan = "".join("\t".join([*f[:5], "0", "0", "63", values]) + "\n" for f in lines[2:-1])
        (self.folder / "plan").write_text(f"crosstune_launches\t1\nprocess\t\t\t\t\t1\n{plan}end\n")
        return self.program(app, LD_PRELOAD=LIBRARY, CROSSTUNE_LAUNCHES="plan", **variables)

    def test_fortran(self):
        text = """module solver
        contains
          subroutine relax(a)
            real(8) :: a(:)
            !$omp parallel do schedule(runtime)
            do i = 1, size(a)
              a(i) = a(i) + 1d0 / i
            end do
          end subroutine
        end module
        program main
          use solver
          real(8) :: a(3000) = 0
          do k = 1, 300
            call relax(a)
          end do
          print *, sum(a)
        end program
        """
        result, regions = self.tune(self.build(text, compiler="gfortran", ending=".f90"))
        self.assertEqual(regions["relax"]["kernel"], "app:relax:app.f90:5")
        self.assertEqual(regions["relax"]["problem"], {"n": 3000})
        self.assertEqual(result["counts"], {"ok": 11})

    def test_what_the_program_states_is_kept(self):
        text = """#include <omp.h>
        #include <stdio.h>
        int shared[60];
        void show(void) {
            omp_sched_t kind;
            int chunk;
            omp_get_schedule(&kind, &chunk);
        #pragma omp master
            printf("%d,%d ", omp_get_num_threads(), kind & 7);
        }
        int main(void) {
            int VARIABLES;
        #pragma omp parallel
            show(), shared[0] = SUM;
        #pragma omp parallel num_threads(3)
            show();
            show();
            omp_set_num_threads(2);
            omp_set_schedule(omp_sched_dynamic, 1);
        #pragma omp parallel
            show();
            printf("%d", shared[0]);
        }"""
        text = text.replace("VARIABLES", ", ".join(f"v{i} = {i}" for i in range(60)))
        text = text.replace("SUM", " + ".join(f"v{i}" for i in range(60)))
        for compiler in ("gcc", "clang"):
            app = self.build(text, compiler=compiler)
            printed = self.with_plan(app, "1,3,4", OMP_SCHEDULE="static")
            self.assertEqual(printed, "1,3 3,3 1,1 2,2 1770", compiler)
            subprocess.run(["rm", "-r", self.folder / "records"], check=True)

    def test_target_regions_on_clangs_host_device(self):
        text = """#include <omp.h>
        #include <stdio.h>
        int main(void) {
            int teams = 0, stated = 0;
            // Only its first call shows that a region runs on the host.
            for (volatile int call = 0; call < 2; ++call)
        #pragma omp target teams distribute parallel for map(teams)
            for (int i = 0; i < 100; ++i) teams = 10 * omp_get_num_teams() + omp_get_num_threads();
        #pragma omp target teams distribute parallel for num_teams(1) thread_limit(2) map(stated)
            for (int i = 0; i < 100; ++i) stated = 10 * omp_get_num_teams() + omp_get_num_threads();
            printf("%d %d", teams, stated);
        }"""
        self.use_backend("openmp_target", compiler="clang++")
        libraries = Path(self.program("clang", "-print-resource-dir").strip()).parents[1]
        flags = ["-fopenmp-targets=x86_64-pc-linux-gnu", f"-Wl,-rpath,{libraries}"]
        self.assertEqual(self.with_plan(self.build(text, *flags, compiler="clang"), "2,1"), "21 12")
        # Its runtime writes to /tmp, where a sweep's runs may not.
        mandatory = LOOP.replace("parallel for", "target teams distribute parallel for") % ""
        self.env["OMP_TARGET_OFFLOAD"] = "mandatory"
        self.command("sweep", "--", self.build(mandatory, *flags, compiler="clang", name="target"))

    def test_launches_for_devices_against_a_double(self):
        self.build("runtimes.c", "-shared", "-fPIC", "-w", name="libruntimes.so")
        text = """#include <stdint.h>
        int __tgt_target_kernel(void*, int64_t, int, int, void*, void*);
        int main(int count, char** words) {
            int x = 0;
        #pragma acc parallel loop copy(x)
            for (int i = 0; i < 9; ++i) x = i;
        #pragma acc parallel loop num_gangs(count + 2) copy(x)
            for (int i = 0; i < 9; ++i) x = i + 1;
        #pragma omp target teams distribute parallel for map(x)
            for (int i = 0; i < 9; ++i) x = i + 2;
        #pragma omp target teams distribute parallel for num_teams(count + 4) map(x)
            for (int i = 0; i < 9; ++i) x = i + 3;
        #pragma omp target map(x)
            x = 4;
            uint32_t more[32] = {2}, again[32] = {2};
            __tgt_target_kernel(0, 0, 0, 0, more, more);
            __tgt_target_kernel(0, 0, -1, 0, again, again);
        }"""
        app = self.build(text, "-fopenacc", "-foffload=disable", "./libruntimes.so")
        self.assertEqual(
            self.with_plan(app, "128,4,64").splitlines(),
            ["acc 128 4 64", "acc 3 4 64", "gnu 128 4", "gnu 5 4", "gnu 1 0"]
            + ["llvm 128 4 128 4", "llvm -1 0 0 0"],
        )

    def test_kokkos_tool_against_a_double(self):
        """It makes the calls that Kokkos 4 makes for an MDRangePolicy and a TeamPolicy."""
        text = """#include <dlfcn.h>
        #include <stdio.h>
        #include <stdlib.h>
        struct { size_t variable; union { double position; char text[64]; }; void* more; } v[2];
        #define CALL(name) ((void (*)())dlsym(tool, "kokkosp_" name))
        int main(void) {
            void* tool = dlopen(getenv("KOKKOS_TOOLS_LIBS"), RTLD_NOW);
            const char* names[] = {"a_tile_size_0", "a_tile_size_1", "b_vector_length",
                                   "b_team_size"};
            for (size_t i = 0; i < 4; i += 2) {
                CALL("begin_parallel_for")(i ? "b" : "a", 1 << 24, 0L);
                for (size_t k = 0; k < 2; ++k)
                    CALL("declare_output_type")(names[i + k], v[k].variable = i + k, 0L);
                if (getenv("KOKKOS_TUNE_INTERNALS")) CALL("request_values")(0L, 0L, 0L, 2L, v);
                CALL("end_parallel_for")(0L);
                const int first = 1 << (int)(10 * v[0].position);
                const int second = 1 << (int)((10 - __builtin_ctz(first)) * v[1].position);
                if (i == 0) printf("%d %d ", first, second);
            }
            printf("%d", 8 >> (int)(4 * v[1].position));
        }"""
        self.assertEqual(self.with_plan(self.build(text, "-w"), "8,32,0,0,0,0,5"), "8 32 8")

    def opencl_program(self):
        self.use_backend("opencl")
        if not Path("/usr/include/CL/cl.h").exists():
            self.skipTest("OpenCL's headers are not installed")
        return self.build("groups.c", "-l:libOpenCL.so.1")

    def test_opencl(self):
        result, regions = self.tune(self.opencl_program(), options=["--budget", 3])
        self.assertEqual(regions["scale"]["problem"], {"nx": 256, "ny": 256})
        self.assertEqual(set(regions["scale"]["settings"]), {"local_x", "local_y"})
        self.assertEqual(result["counts"], {"ok": 3})
        self.assertIn("depends on its work-group", regions["marks"]["reason"])
        self.assertIn("states its work-group", regions["stated"]["reason"])

    def test_an_opencl_launch_is_captured_and_swept(self):
        app = self.opencl_program()
        self.command("capture", "--kernel", "scale", "--", app)
        manifest = json.loads((self.folder / "scale/kernel.json").read_text())
        self.assertEqual(
            [one["type"] for one in manifest["arguments"]], ["f32", "f32", "i32", "f32"]
        )
        self.assertEqual(manifest["parameters"]["OFFSET"], [3])
        answer = struct.unpack_from("2f", (self.folder / "scale/out.expected.bin").read_bytes())
        self.assertAlmostEqual(answer[1], 0.1 * (256 % 97) + 3, 5)
        self.assertEqual(self.sweep("./scale", "--budget", 2)["counts"], {"ok": 2})
        self.assertIn(
            "exists", self.command("capture", "--kernel", "scale", "--", app, code=2).stderr
        )
        missing = self.command("capture", "--kernel", "stater", "--", app, code=1)
        self.assertIn('did you mean "stated"?', missing.stderr)

    def test_an_nvrtc_launch_is_captured_from_a_double_of_the_driver(self):
        cuda = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
        if not (cuda / "lib64/libnvrtc.so").exists():
            self.skipTest("NVRTC is not installed")
        self.build("runtimes.c", "-shared", "-fPIC", "-w", name="libruntimes.so")
        text = r"""int main(void) {
            const char* source = "#include \"by.h\"\ntemplate <class T> __global__ void "
                "twice(T* out, "
                "const T* in, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; "
                "if (i < n) out[i] = BY * in[i]; }";
            const char *header = "#define BY (FACTOR)", *name = "by.h", *option = "-DFACTOR=2";
            const char* lowered;
            void *program, *function;
            nvrtcCreateProgram(&program, source, "k.cu", 1, &header, &name);
            nvrtcAddNameExpression(program, "twice<float>");
            if (nvrtcCompileProgram(program, 1, &option)) return 1;
            nvrtcGetLoweredName(program, "twice<float>", &lowered);
            cuModuleGetFunction(&function, 0L, lowered);
            static float in[100] = {1, 2}, out[100];
            float *to = out, *from = in;
            int n = 100;
            allocated(0, in, sizeof in), allocated(1, out, sizeof out);
            void* values[] = {&to, &from, &n};
            cuLaunchKernel(function, 2, 1, 1, 64, 1, 1, 0, 0L, values, 0L);
        }"""
        flags = ["-w", "./libruntimes.so", f"{cuda}/lib64/libnvrtc.so", f"-Wl,-rpath,{cuda}/lib64"]
        self.command("capture", "--kernel", "twice", "--", self.build(text, *flags))
        answer = (self.folder / "twice/out.expected.bin").read_bytes()
        self.assertEqual(struct.unpack_from("3f", answer), (2, 4, 0))
        self.command("check", "./twice", "--arch", "sm_90", "--variants", 2)


if __name__ == "__main__":
    unittest.main()
