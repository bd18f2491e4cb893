"""Whole CUDA and HIP files, through the real nvcc and hipcc. What runs does so on the doubles."""

import json
import shutil
from pathlib import Path

from device_cases import SCALE
from gpu_cases import DOUBLES, OnDouble
from harness import BINARY, ProductTest

WHOLE_FILE = """
#include <vector>
#include <type_traits>
namespace { template <class T, int N> __global__ void scale(T* out, const T* in, int n) {
    __shared__ T staged[N];
    staged[threadIdx.x] = in[n];
    __syncthreads();
    out[threadIdx.x] = staged[N - 1 - threadIdx.x];
} }
int in_another_file();
void launch(double* out, const double* in, int n, int blocks = 1) {
    scale<double, P><<<blocks, P>>>(out, in, n);
}
int main() { return in_another_file() + std::vector<int>().size(); }
"""
PLAIN = "static __global__ void scale(double* out, const double* in, int n) { out[n] = in[n] + P; }"

STREAMS = """
#include <cstdio>
extern "C" __global__ void twice(double* out, const double* in, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = 2 * in[i];
}
extern "C" __attribute__((visibility("default"))) void twice_on_cpu(void** p, unsigned threads) {
    for (int i = 0; i < threads && i < *(int*)p[2]; ++i)
        (*(double**)p[0])[i] = 2 * (*(double**)p[1])[i];
}
template <int THREADS> void scale(double* out, const double* in, int n) {
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    twice<<<1, THREADS, 0, stream>>>(out, in, n);
}
"""


class VendorTest(OnDouble, ProductTest):
    language = "cuda"

    def write_file(self, source, **changes):
        manifest = {"parameters": {"P": [64, 128]}, "verify": None, "grid": 1, **changes}
        return self.write_kernel(
            files={"k.cu": source}, language="cuda", sources="k.cu", **manifest
        )

    def checked(self, kernel, architecture="sm_90", code=0):
        (platform,) = self.json("check", kernel, "--arch", architecture, code=code)["platforms"]
        return platform

    def check_whole_files(self, compiler, architecture):
        self.need(compiler)
        for entry in ({"entry": "scale<double, P>"}, {"entry": "launch", "grid": None}):
            platform = self.checked(self.write_file(WHOLE_FILE, **entry), architecture)
            self.assertRegex(platform["built_by"], rf"^{compiler} \d")
            shared = [variant["resources"]["shared_bytes"] for variant in platform["variants"]]
            self.assertEqual(shared, [512, 1024])
        one = {"parameters": {"P": [1]}}
        quick = self.checked(self.write_file(PLAIN, **one), architecture)
        whole = self.checked(self.write_file("#include <vector>\n" + PLAIN, **one), architecture)
        self.assertRegex(quick["built_by"], "^(nv|hip)rtc$")
        self.assertEqual(quick["variants"], whole["variants"])

    def test_nvcc_builds_what_nvrtc_cannot_to_the_same_code(self):
        self.check_whole_files("nvcc", "sm_90")

    def test_hipcc_builds_what_hiprtc_cannot_to_the_same_code(self):
        self.check_whole_files("hipcc", "gfx90a")

    def test_a_header_that_only_some_settings_include_decides_for_all(self):
        self.need("nvcc")
        platform = self.checked(self.write_file("#if P > 64\n#include <vector>\n#endif\n" + PLAIN))
        self.assertRegex(platform["built_by"], "^nvcc")

    def test_a_mistake_in_a_whole_file_is_named_and_not_its_headers(self):
        self.need("nvcc")
        kernel = self.write_file("#include <vector>\n" + PLAIN.replace("in[n]", "inn[n]"))
        self.assertRegex(self.checked(kernel, code=1)["variants"][0]["message"], r"^k.cu\(2\).*inn")
        done = self.command("check", self.write_file(PLAIN, grid=None), code=2)
        self.assertIn('scale is a __global__ function, so give either "grid"', done.stderr)

    def test_a_library_of_the_toolkit_is_linked_from_a_folder_with_a_space(self):
        self.need("nvcc")
        if not (Path(shutil.which("nvcc")).resolve().parents[1] / "include/cublas_v2.h").exists():
            self.skipTest("the toolkit has no cuBLAS")
        source = """#include <cublas_v2.h>
            void scale(double* out, const double* in, int n, cudaStream_t stream) {
                static cublasHandle_t handle;
                if (!handle) cublasCreate(&handle);
                cublasSetStream(handle, stream);
                cublasDcopy(handle, n, in, 1, out, P);
            }"""
        arguments = json.loads((self.write_file("") / "kernel.json").read_text())["arguments"]
        arguments.append({"name": "stream", "type": "u64", "value": 0})
        self.env["XDG_CACHE_HOME"] = str(self.folder / "my cache")
        changes = {"grid": None, "arguments": arguments, "parameters": {"P": [1]}}
        (variant,) = self.checked(self.write_file(source, **changes), code=1)["variants"]
        self.assertIn("undefined reference", variant["message"])
        self.checked(self.write_file(source, libraries="cublas", library_paths=".", **changes))

    def use_nvcc_double(self):
        self.need("nvcc")
        self.use_double("cuda")
        (self.folder / "bin").mkdir()
        (self.folder / "bin/nvcc").symlink_to(Path(__file__).parents[1] / "gpu/doubles/nvcc.py")
        self.env.update(
            REAL_NVCC=shutil.which("nvcc"),
            SIMT_LIBRARY=str(Path(BINARY).parent / "tests/gpu/libcrosstune_simt.so"),
            PATH=f"{self.folder / 'bin'}:{self.env['PATH']}",
        )

    def test_a_sweep_says_in_one_line_that_nvcc_is_missing_and_records_it_once_it_is_there(self):
        self.use_nvcc_double()
        source = "#ifndef SIMT\n#include <vector>\n#endif\n" + SCALE
        kernel = self.write_native(source, parameters={"MODE": [0, 1, 3]})
        whole = dict(self.env)
        folders = whole["PATH"].split(":")
        self.env["PATH"] = ":".join(one for one in folders if not Path(one, "nvcc").exists())
        self.env["CUDA_HOME"] = str(self.folder / "none")
        self.env["LD_LIBRARY_PATH"] += f":{Path(whole['REAL_NVCC']).resolve().parents[1] / 'lib64'}"
        message = self.sweep(kernel, code=1)["failures"][0]["message"]
        self.assertRegex(
            message, r"\Aerror: kernel.src needs nvcc, which this node lacks; .*vector.*\Z"
        )
        self.env = whole
        self.sweep(kernel)
        self.assertEqual(self.statuses("MODE"), {0: "ok", 1: "compile_error", 3: "wrong_result"})
        contexts = [json.loads(text) for (text,) in self.query("SELECT description FROM contexts")]
        self.assertRegex(contexts[-1]["built_by"], r"^nvcc \d+\.\d+")

    def test_nvcc_is_left_alone_once_nvrtc_has_built_the_kernel(self):
        self.use_nvcc_double()
        self.sweep(self.write_native(SCALE, parameters={"MODE": [0, 1]}))
        self.assertEqual(self.statuses("MODE"), {0: "ok", 1: "compile_error"})
        self.assertFalse((self.folder / "driver.log.nvcc").exists())

    def test_a_host_entry_is_checked_and_timed_to_the_end_of_its_streams(self):
        self.need("nvcc")
        self.use_double("cuda")
        (compiler,) = (DOUBLES / "cuda").glob("libnvrtc.so.*")
        runtime = self.folder / compiler.name.replace("nvrtc", "cudart")
        runtime.symlink_to(DOUBLES / "cuda/libcuda.so.1")
        self.env["LD_LIBRARY_PATH"] += f":{self.folder}"
        parameters = {"THREADS": [1024, 512, 2048]}
        kernel = self.write_native(
            STREAMS, entry="scale<THREADS>", problem_size=None, parameters=parameters
        )
        result = self.sweep(kernel)
        self.assertEqual(
            self.statuses("THREADS"), {1024: "ok", 512: "wrong_result", 2048: "unsupported"}
        )
        self.assertGreaterEqual(result["time_ns"], 2e6)
