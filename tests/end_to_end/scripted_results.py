"""Fills a server through its API with made-up results, under names that are hard on a page."""

import base64
import csv
import io
import itertools
import json
import urllib.request

from harness import scale_manifest, scale_source

HOSTILE = "<img src=x onerror=alert(1)>"
COMPILER_OUTPUT = (
    "In file included from kernel.cpp:1:\nkernel.cpp:3: error: <script>alert(3)</script>"
)


def exchange(server, method, path, body=None, headers=None):
    """The open response, whatever its status."""
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    headers = {"Authorization": f"Bearer {server.token}", **(headers or {})}
    request = urllib.request.Request(server.url + path, data, headers, method=method)
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as error:
        return error


def stencil_rows():
    """`alpha`'s best crashes on one platform, and was not run on another."""
    platforms = ["alpha", 'beta "8"', HOSTILE, "=1+1"]
    points = itertools.product([1, 2, 3, 4, 5, 6], [1, 2, 3], ["a'b", '"c",d}'])
    for (tile, unroll, mode), (number, platform) in itertools.product(points, enumerate(platforms)):
        row = {"platform": platform, "tile": tile, "unroll": unroll, "<i>mode</i>": mode}
        time_ms = 1 + abs(tile - 2 - number) + 0.31 * unroll + 0.13 * len(mode)
        if (tile, number) in ((2, 2), (6, 0)):
            row |= {"status": "crash", "message": "<script>alert(2)</script>"}
        elif (tile, number) == (2, 3):
            continue
        else:
            row["time_ms"] = time_ms
        yield row | {"kernel": "stencil", "problem": "n=1"}
        if number < 2:
            yield row | {"kernel": "stencil", "problem": "n=2", "tile": 7 - tile}


class ScriptedResults:
    """Every request goes through `call`, which a test may wrap."""

    def __init__(self, server):
        self.server = server

    def call(self, method, path, body=None):
        with exchange(self.server, method, path, body) as response:
            text = response.read()
        self.server.test.assertLess(response.status, 300, text)
        return json.loads(text) if text else None

    def import_rows(self, rows, query=""):
        rows, text = list(rows), io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
        writer.writeheader()
        writer.writerows(rows)
        self.call("POST", f"/v1/imports?file=made-up.csv{query}", text.getvalue().encode())

    def import_stencils(self):
        self.import_rows(stencil_rows())
        native = {"kernel": "native", "problem": "n=1", "x": 1, "time_ms": 1.7}
        rows = [native | {"platform": name} for name in ("alpha", HOSTILE)]
        self.import_rows(rows, "&application=stencil")

    def import_wide(self):
        self.import_rows(
            {"kernel": "wide", "platform": f"device {p}", "x": x, "time_ms": 1 + abs(x - p % 9) / 3}
            for p in range(50)
            for x in range(9)
        )

    def import_without_a_best(self):
        """Two bests share their `unroll`, and on a third platform everything crashes."""
        self.import_rows(
            {"kernel": "partial", "platform": f"device {p}", "tile": tile, "unroll": 7}
            | ({"status": "crash"} if p == 2 else {"time_ms": 1 + abs(tile - p)})
            for p in range(3)
            for tile in range(2)
        )

    def import_near_the_threshold(self):
        times = {("a", 1): 1, ("a", 2): 2, ("b", 1): 1 / 0.896, ("b", 2): 1}
        self.import_rows(
            {"kernel": "close", "platform": platform, "x": x, "time_ms": time_ms}
            for (platform, x), time_ms in times.items()
        )

    def import_long_lists(self):
        """More values than a heat map has columns, and texts that read as something else."""
        self.import_rows(
            {"kernel": "long", "platform": "alpha", "chunk": chunk, "flag": flag}
            | {"time_ms": chunk + len(flag) / 10}
            for chunk in range(1, 101)
            for flag in ("null", "[1]", "-O3")
        )

    def join(self, name, memory_bytes=1 << 30, **software):
        platform = {"name": name, "device": name, "cores": 2, "memory_bytes": memory_bytes}
        hello = {"agent": name, "node": "node", "platforms": [platform]}
        self.call("POST", "/v1/agents", hello | ({"software": [software]} if software else {}))

    def submit(self, platforms, edit="", **manifest):
        source = scale_source("\n#if P == 4\n#error <script>alert(4)</script>\n#endif\n" + edit)
        files = {"kernel.json": json.dumps(scale_manifest(**manifest)), "kernel.cpp": source}
        encoded = {name: base64.b64encode(text.encode()).decode() for name, text in files.items()}
        return self.call(
            "POST", "/v1/sweeps", {"bundle": {"files": encoded}, "platforms": platforms}
        )

    def lease(self, agent):
        (identity,) = self.server.test.query(
            f"SELECT identity FROM platforms WHERE name = '{agent}'"
        )
        return self.call("POST", f"/v1/agents/{agent}/lease", {"platforms": identity})

    def finish(self, job, times_ns, others=None, metrics=None, **software):
        """One round of P = 1, 2 and so on. A time of 0 stands for a compile error."""
        entries = [
            {"settings": {"P": p, **(others or {})}}
            | (
                {
                    "samples_ns": [time_ns + sample for sample in range(7)],
                    "metrics": {"registers": 32 + p, "<u>spills</u>": 0, **(metrics or {})},
                }
                if time_ns
                else {"status": "compile_error", "message": COMPILER_OUTPUT}
            )
            for p, time_ns in enumerate(times_ns, 1)
        ]
        batch = {"lease": job["lease"], "number": 1, "round": entries, "end": "done"}
        self.call("POST", "/v1/batches", batch | {"context": {"node": "node", **software}})

    def sweep_versions(self):
        """Three of `scale`, the oldest for another problem too. The last is doubtful and stale."""
        self.join("left", driver="1")
        for edit, size, time_ns in (("", 7, 50), ("", 1009, 9000), ("n += 0;", 1009, 6000)):
            self.submit(["left"], edit, problem={"n": size})
            self.finish(self.lease("left"), [time_ns, 2 * time_ns], driver="1")
        self.submit(["left"], "n *= 1;")
        self.finish(self.lease("left"), [3000, 6000], metrics={"busy_samples": 5}, driver="1")
        self.join("left", driver="2")

    def sweep_hostile(self):
        """On `left` and `right`, after two roofs on `left`. Both agents then leave."""
        self.join("left")
        for roof, work in (("bandwidth", "bytes"), ("fp64", "flops")):
            self.submit(["left"], name=roof, roof=roof, work={work: "40 * n"})
            self.finish(self.lease("left"), [1000, 2000])
        self.join("right")
        self.submit(
            ["left", "right"],
            name=HOSTILE,
            parameters={"P": [1, 2, 3, 4], "Q": ["<b>"]},
            work={"bytes": "16 * n", "flops": "n"},
        )
        self.finish(self.lease("left"), [9000, 3000, 7000, 0], {"Q": "<b>"})
        self.finish(self.lease("right"), [8000, 6000, 2000, 0], {"Q": "<b>"})
        for name in ("left", "right"):
            self.call("DELETE", f"/v1/agents/{name}")
