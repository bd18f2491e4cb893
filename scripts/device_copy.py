"""Times the driver's own device-to-device copy, with none of crosstune's code.

usage: device_copy.py cuda|hip MIB. It is a process of its own, so that it leaves no context open.
"""

import ctypes
import os
import statistics
import sys
from typing import Any

CALLS = {
    "init": ("cuInit", "hipInit"),
    "allocate": ("cuMemAlloc_v2", "hipMalloc"),
    "free": ("cuMemFree_v2", "hipFree"),
    "upload": ("cuMemcpyHtoD_v2", "hipMemcpyHtoD"),
    "copy": ("cuMemcpyDtoD_v2", "hipMemcpyDtoD"),
    "event": ("cuEventCreate", "hipEventCreateWithFlags"),
    "record": ("cuEventRecord", "hipEventRecord"),
    "wait": ("cuEventSynchronize", "hipEventSynchronize"),
    "elapsed": ("cuEventElapsedTime", "hipEventElapsedTime"),
}
LIBRARIES = {
    "cuda": ["libcuda.so.1"],
    "hip": [
        f"{folder}libamdhip64.so.{major}"
        for folder in ("", os.environ.get("ROCM_PATH", "/opt/rocm") + "/lib/")
        for major in (7, 6, 5)
    ],
}


class Driver:
    """The first visible device."""

    def __init__(self, backend: str) -> None:
        self.is_cuda = backend == "cuda"
        self.library = self.load(LIBRARIES[backend])
        self.call("init", 0)
        if self.is_cuda:
            context = ctypes.c_void_p()
            self.call("cuDevicePrimaryCtxRetain", ctypes.byref(context), 0)
            self.call("cuCtxSetCurrent", context)
        else:
            self.call("hipSetDevice", 0)

    @staticmethod
    def load(names: list[str]) -> ctypes.CDLL:
        try:
            return ctypes.CDLL(names[0])
        except OSError:
            if len(names) == 1:
                raise
            return Driver.load(names[1:])

    def call(self, name: str, *arguments: Any) -> None:
        name = CALLS[name][0 if self.is_cuda else 1] if name in CALLS else name
        if code := getattr(self.library, name)(*arguments):
            raise OSError(f"{name} failed with code {code}")

    def make(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        handle = ctypes.c_void_p()
        self.call(name, ctypes.byref(handle), *arguments)
        return handle


def copy_rate(backend: str, content: bytes) -> float:
    """Bytes read plus bytes written, each second: the median of 21 batches of 10 copies."""
    driver = Driver(backend)
    size = ctypes.c_size_t(len(content))
    source, target = driver.make("allocate", size), driver.make("allocate", size)
    start, stop = driver.make("event", 0), driver.make("event", 0)
    driver.call("upload", source, content, size)
    times_ms = []
    for _ in range(21):
        # The first copy keeps the device busy while the others are queued.
        driver.call("copy", target, source, size)
        driver.call("record", start, None)
        for _ in range(10):
            driver.call("copy", target, source, size)
        driver.call("record", stop, None)
        driver.call("wait", stop)
        elapsed = ctypes.c_float()
        driver.call("elapsed", ctypes.byref(elapsed), start, stop)
        times_ms.append(elapsed.value / 10)
    driver.call("free", source)
    driver.call("free", target)
    return 2e3 * len(content) / statistics.median(times_ms)


if __name__ == "__main__":
    print(copy_rate(sys.argv[1], os.urandom(1 << 20) * int(sys.argv[2])))
