"""What compiling a portable kernel's variants costs, beside its plain OpenMP compiled alone."""

import json
import os
import resource
import subprocess
import tempfile
from pathlib import Path

import product

KERNELS = ["triad", "dot", "stencil7", "stencil27", "himeno", "cloverleaf_flux", "matmul"]
BATCH = 200
COLUMNS = ["Kernel", "Compiler", "Plain (ms)", "Compiles in the batch", "A variant, over plain"]
COLUMNS += ["A compile, over plain"]


def cost(kernel: str, driver: str) -> tuple[float, int, int]:
    """Processor seconds, variants and compiles of `crosstune check`, less those of a rerun."""
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        config = Path(folder, "agent.json")
        config.write_text(json.dumps({"discover": False, "platforms": [{"compiler": driver}]}))
        environment = os.environ | {"XDG_CACHE_HOME": folder, "CROSSTUNE_CONFIG": str(config)}

        def check(name: str) -> tuple[float, int]:
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            command = [str(product.BINARY), "check", name, "--variants", str(BATCH), "--json"]
            report = json.loads(subprocess.check_output(command, env=environment))
            after = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            return after - before, len(report["platforms"][0]["variants"])

        def libraries() -> int:
            return len(list(Path(folder).glob("crosstune/libraries/*.so")))

        # Whatever is learned about the compiler only once is no part of either cost.
        check("copy-openmp")
        others = libraries()
        cold, variants = check(kernel)
        return cold - check(kernel)[0], variants, libraries() - others


def tables() -> list[tuple[list[str], list[list[str]]]]:
    rows = []
    for platform in product.platforms():
        for kernel in KERNELS:
            plain = cost(f"{kernel}-openmp", platform.driver)[0]
            total, variants, compiles = cost(kernel, platform.driver)
            ratios = [f"{total / count / plain:.2f}" for count in (variants, compiles)]
            rows.append([kernel, platform.driver, f"{plain * 1e3:.0f}", str(compiles), *ratios])
    return [(COLUMNS, rows)]
