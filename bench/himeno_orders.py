"""Himeno in plain C, tuned over the 24 orders of its coefficient arrays on every platform.

It also draws docs/himeno-orders.svg.
"""

import csv
import io
import json
import math
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

import product
from bar_chart import bar_chart
from product import BINARY, ROOT, BenchError

KERNEL = ROOT / "examples" / "himeno_directive"
CHART = ROOT / "docs" / "himeno-orders.svg"
FLOPS_PER_POINT = 34
COLUMNS = [
    "Compiler",
    "Orders with the reference's residual",
    "Best order",
    "Best (GFLOP/s)",
    "Unchanged, 1234 (GFLOP/s)",
    "Worst order",
    "Worst (GFLOP/s)",
    "Conversion's share of the best's time",
    "Efficiency with the others' best",
]


def run(folder: str, command: str, *options: str) -> str:
    environment = {k: v for k, v in os.environ.items() if not k.startswith("CROSSTUNE_")}
    environment |= {"XDG_CACHE_HOME": f"{folder}/cache", "XDG_STATE_HOME": f"{folder}/state"}
    arguments = [str(BINARY), command, str(KERNEL), *options, "--db", f"{folder}/results.db"]
    return subprocess.check_output(arguments, env=environment, text=True)


def times_by_order(folder: str, *options: str) -> dict[str, dict[str, float]]:
    """For each platform, the median of all samples of each order that passed verification."""
    samples: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(io.StringIO(run(folder, "export", "--format", "csv", *options))):
        if row["status"] != "ok":
            raise BenchError(f"order {row['ORDER']} on {row['platform']}: {row['message']}")
        samples[row["platform"]][row["ORDER"]] += map(float, row["samples_ns"].split())
    return {
        platform: {order: median(orders[order]) for order in sorted(orders)}
        for platform, orders in samples.items()
    }


def processor() -> str:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return model[1] if model else os.uname().machine


def tables() -> list[tuple[list[str], list[list[str]]]]:
    platforms = product.platforms()
    chosen = [f"--platform={platform.name}" for platform in platforms]
    # With no iterations, a call only allocates and converts.
    idle = "--problem=iterations=0"
    with tempfile.TemporaryDirectory(prefix="crosstune-bench-") as folder:
        sweep = json.loads(run(folder, "sweep", *chosen, "--strategy=exhaustive", "--json"))
        times_ns = times_by_order(folder, *chosen)
        cells = json.loads(run(folder, "matrix", *chosen, "--json"))["cells"]
        run(folder, "sweep", *chosen, "--strategy=exhaustive", idle)
        conversions_ns = times_by_order(folder, *chosen, idle)

    results = {result["platform"]: result for result in sweep["results"]}
    sizes = json.loads((KERNEL / "kernel.json").read_text())["problem"]
    grid = [sizes["ni"], sizes["nj"], sizes["nk"]]
    flops = FLOPS_PER_POINT * math.prod(n - 2 for n in grid) * sizes["iterations"]
    rows, series = [], {}
    for platform in platforms:
        name = platform.name
        rates = {order: flops / time_ns for order, time_ns in times_ns[name].items()}
        best, worst = str(results[name]["settings"]["ORDER"]), min(rates, key=rates.__getitem__)
        moved = [c for c in cells if c["destination"] == name and c["source"] != name]
        series[f"{platform.driver}, {platform.cores} cores"] = rates
        rows.append(
            [platform.driver, f"{len(rates)} of 24", best, f"{rates[best]:.1f}"]
            + [f"{rates['1234']:.1f}", worst, f"{rates[worst]:.1f}"]
            + [f"{conversions_ns[name][best] / times_ns[name][best]:.0%}"]
            + [", ".join(f"{cell['efficiency']:.2f}" for cell in moved)]
        )
    size = " x ".join(map(str, grid))
    title = f"Himeno, {size}, {sizes['iterations']} iterations and one conversion, on {processor()}"
    axes = ("Rule for the coefficients [field][i][j][k]; 1234 is the original", "GFLOP/s")
    CHART.write_text(bar_chart(title, axes, series))
    return [(COLUMNS, rows)]
