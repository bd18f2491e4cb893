#!/usr/bin/env python3
"""Stands in for nvcc. It runs the real one, which REAL_NVCC names, and gives a cubin its twin.

The twin is built with SIMT defined, under which a test's source leaves out its host code.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]


def add_twin(words):
    cubin = Path(words[words.index("-o") + 1])
    source = cubin.with_suffix(".cu").read_text()
    taken = re.compile(r'extern "C" \{ __device__ void\* \w+ = \(void\*\)&(.*); \}')
    symbols = [word.split("=")[-1] for word in words if "--entry=" in word]
    text = '#include "tests/gpu/harness/simt.hpp"\n' + taken.sub("", source)
    for number, (entry, symbol) in enumerate(zip(taken.findall(source), symbols)):
        described = f'simt::describe<&{entry}>("{symbol}", &{entry})'
        text += f"static const bool announced_{number} = simt::announce({described});\n"
    twin = f"{os.environ['FAKE_GPU_LOG']}{os.getpid()}.so"
    command = ["g++", "-std=c++20", "-w", "-fPIC", "-shared", "-fno-gnu-unique", f"-I{ROOT}"]
    command += [word for word in words if word.startswith(("-I", "-D"))]
    command += ["-xc++", "-", "-xnone", os.environ["SIMT_LIBRARY"], "-o", twin]
    subprocess.run(command, input=text, text=True, check=True)
    with cubin.open("ab") as file:
        file.write(twin.encode() + b"\0")


def main():
    words = sys.argv[1:]
    with open(os.environ["FAKE_GPU_LOG"] + ".nvcc", "a") as log:
        print(*words, file=log)
    code = subprocess.call([os.environ["REAL_NVCC"], *words])
    if code == 0 and "-cubin" in words:
        add_twin(words)
    return code


if __name__ == "__main__":
    sys.exit(main())
