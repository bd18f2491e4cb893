"""The HTTP API on the wire: its OpenAPI document, validators, compression and event streams."""

import gzip
import json
import re
import shutil
import subprocess
import unittest
from urllib.parse import parse_qs, quote, urlsplit

from harness import ProductTest, Server
from scripted_results import HOSTILE, ScriptedResults, exchange

KERNEL = f"kernel={quote(HOSTILE)}"


def next_event(stream):
    """Its name and data, or None at the stream's end."""
    fields = {}
    while line := stream.readline().decode():
        if line == "\n" and fields:
            return fields["event"], json.loads(fields["data"])
        if not line.startswith((":", "\n")):
            fields.update([line.rstrip("\n").split(": ", 1)])
    return None


def closed(schema):
    """The schema, refusing keys that it does not describe. Clients must allow them; we must not."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    rest = {"additionalProperties": False} if "properties" in schema else {}
    return rest | {key: closed(value) for key, value in schema.items()}


class Recorder(ScriptedResults):
    """Notes each body with the schema that the document gives for it."""

    def __init__(self, server):
        super().__init__(server)
        self.document = server.get("/v1/openapi.json")
        self.bodies, self.succeeded = [], set()

    def resolve(self, item):
        kind, name = item["$ref"].split("/")[-2:] if "$ref" in item else (None, None)
        return self.document["components"][kind][name] if kind else item

    def operation(self, method, path):
        test, url = self.server.test, urlsplit(path)
        (route,) = (
            r for r in self.document["paths"] if re.fullmatch(r.replace("{id}", "[^/]+"), url.path)
        )
        operation = self.document["paths"][route][method.lower()]
        names = {self.resolve(parameter)["name"] for parameter in operation.get("parameters", [])}
        test.assertLessEqual(set(parse_qs(url.query)), names, path)
        return route, operation["responses"]

    def call(self, method, path, body=None, status=None):
        test = self.server.test
        route, responses = self.operation(method, path)
        with exchange(self.server, method, path, body) as response:
            kind = (response.headers["Content-Type"] or "").split(";")[0]
            content = (
                next_event(response)[1] if kind.endswith("stream") else response.read().decode()
            )
        content = json.loads(content) if kind.endswith("json") else content
        test.assertIn(response.status, [status] if status else range(200, 300), (path, content))
        described = self.resolve(responses["default" if status else str(response.status)])
        if kind or "content" in described:
            schema = (described["content"].get("*/*") or described["content"][kind])["schema"]
            self.bodies.append((f"{method} {path}", schema, content))
        if not status:
            self.succeeded.add((method.lower(), route))
        return content


class Document(ProductTest):
    def profile(self, api):
        for sweep in api.call("GET", "/v1/sweeps")["sweeps"]:
            api.call("POST", f"/v1/sweeps/{sweep['id']}/cancel")
        request = {"kernel": HOSTILE, "platforms": ["left"], "metrics": ["loads", "stores"]}
        sweep = api.call("POST", "/v1/profiles", request)["id"]
        job = api.lease("left")
        self.assertEqual((job["kind"], job["metrics"]), ("profile", request["metrics"]))
        api.call("GET", "/v1/queue")
        counted = {"settings": job["candidates"][0], "samples_ns": [5], "metrics": {"loads": 7}}
        batch = {"lease": job["lease"], "number": 1, "measurements": [counted], "end": "done"}
        api.call("POST", "/v1/batches", batch)
        (profile,) = api.call("GET", f"/v1/profiles/{sweep}")["profiles"]
        self.assertEqual((profile["label"], profile["counts"]), ("best", {"loads": 7}))

    def upkeep(self, api):
        api.call("POST", "/v1/backups")
        api.call("GET", "/v1/integrity")
        api.call("POST", "/v1/prunings", {"before": "1d"})
        withdrawal = api.call("POST", "/v1/withdrawals", {"node": "node"})
        self.assertTrue(withdrawal["changed_bests"])
        api.call("GET", "/v1/withdrawals")
        api.call("DELETE", f"/v1/withdrawals/{withdrawal['id']}")
        api.call("POST", "/v1/import-withdrawals", {"import": "1", "dry_run": True})
        api.call("DELETE", "/v1/aliases?alias=first")

    def carry(self, api):
        api.call("POST", "/v1/sweeps", {"kernel": HOSTILE, "node_kinds": ["island"]})
        api.call("POST", "/v1/node-kinds/island", {"note": "on its way"})
        self.assertTrue(api.call("GET", "/v1/node-kinds/island")["pending"])
        jobs = api.call("GET", "/v1/job-file?label=island")
        api.call("POST", "/v1/job-file", jobs, status=400)
        api.call("POST", "/v1/job-file", jobs | {"origin": "another database"})

    def use_every_route(self, api):
        api.import_stencils()
        api.sweep_hostile()
        api.join("left")
        api.call("POST", "/v1/aliases?alias=first&platform=alpha")
        wanted = [{"platform": "left", "settings": {"P": 3, "Q": "<b>"}}]
        api.call("POST", "/v1/rounds", {"kernel": HOSTILE, "wanted": wanted})
        sweep = api.submit(["left"])["id"]
        job = api.lease("left")
        api.call("POST", "/v1/agents/left/heartbeat", {"leases": [job["lease"]]})
        api.call("GET", f"/v1/bundles/{job['bundle']}")
        for subject, source in ((KERNEL, "left"), ("kernel=stencil", "alpha")):
            for route in ("matrix", "portable", "measurements", "summary", "explain", "history"):
                api.call("GET", f"/v1/{route}?{subject}")
            api.call("GET", f"/v1/best?{subject}&platform={source}")
            api.call("GET", f"/v1/best?{subject}&platform=new&device=new&limits=threads=64")
            api.call("GET", f"/v1/advice?{subject}&from={source}")
        questions = [{"kernel": kernel, "platform": "left"} for kernel in (HOSTILE, "unknown")]
        api.call("POST", "/v1/look-ups", {"questions": questions})
        miss = {"kernel": HOSTILE, "problem": {"n": 5}, "platform": {"name": "left"}}
        api.call("POST", "/v1/misses", {"misses": [miss]})
        for path in (
            *("kernels", "platforms", "status", "agents", "queue", "sweeps", "roofline", "rates"),
            *("heatmap?kernel=stencil&x=tile&y=unroll", "matrix?kernel=stencil&format=svg"),
            *("events", "openapi.json", "matrix?kernels=all", "efficiency?application=stencil"),
            *(f"export?{KERNEL}&format=csv", f"export?{KERNEL}&format=t4"),
            *(f"export?{KERNEL}&format=settings", f"export?{KERNEL}&format=header", "misses"),
            *(f"sweeps/{sweep}", f"sweeps/{sweep}/events"),
        ):
            api.call("GET", f"/v1/{path}")
        api.call("POST", f"/v1/sweeps/{sweep}/cancel")
        self.profile(api)
        self.upkeep(api)
        self.carry(api)
        api.call("GET", "/v1/summary?kernel=unknown", status=404)
        token = api.call("POST", "/v1/tokens", {"name": "a", "role": "agent", "kernels": ["k"]})
        api.call("GET", "/v1/tokens")
        api.call("DELETE", f"/v1/tokens/{token['id']}")
        api.call("GET", "/v1/audit?who=admin&limit=100&before=1000")
        api.call("GET", "/healthz")
        api.call("GET", "/metrics")
        api.call("GET", "/assets/absent.js", status=404)

    def test_real_responses_meet_the_openapi_document(self):
        api = Recorder(Server(self))
        self.use_every_route(api)
        paths = api.document["paths"]
        routes = {(method, path) for path in paths for method in paths[path]}
        with self.subTest("a file of the dashboard"):
            if "assets/main.js" not in api.call("GET", "/"):
                routes.remove(("get", "/assets/{id}"))
                self.skipTest("the build has no dashboard")
            self.assertTrue(api.call("GET", "/assets/main.js"))
        self.assertEqual(api.succeeded, routes)
        if not shutil.which("jsonschema"):
            self.skipTest("every route answered; checking the bodies needs python3-jsonschema")
        names = [f"{number} {name}" for number, (name, _, _) in enumerate(api.bodies)]
        schema = {
            "$schema": "https://json-schema.org/draft/2020-12/schema",
            "components": {"schemas": api.document["components"]["schemas"]},
            "properties": {name: body[1] for name, body in zip(names, api.bodies)},
        }
        (self.folder / "schema.json").write_text(json.dumps(closed(schema)))
        instance = json.dumps({name: body[2] for name, body in zip(names, api.bodies)})
        form = "{error.json_path}: {error.message}\n"
        command = ["jsonschema", "--error-format", form, self.folder / "schema.json"]
        done = subprocess.run(command, input=instance, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stderr)


class Wire(ProductTest):
    def setUp(self):
        super().setUp()
        self.server = Server(self)
        self.results = ScriptedResults(self.server)

    def get(self, path, **headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        with exchange(self.server, "GET", path, headers=named) as response:
            return response.status, response.headers, response.read()

    def test_an_etag_holds_until_the_answer_changes(self):
        tag = self.get("/v1/kernels")[1]["ETag"]
        for held in (tag, f'"other", {tag}', tag.removeprefix("W/"), "*"):
            status, headers, body = self.get("/v1/kernels", If_None_Match=held)
            self.assertEqual((status, headers["ETag"], body), (304, tag, b""))
        self.results.import_stencils()
        status, headers, _ = self.get("/v1/kernels", If_None_Match=tag)
        self.assertEqual(status, 200)
        self.assertNotEqual(headers["ETag"], tag)
        self.assertEqual(self.get("/v1/summary?kernel=none", If_None_Match="*")[0], 404)

    def test_a_body_is_compressed_only_for_those_who_ask(self):
        plain = self.get("/v1/openapi.json")[2]
        for accepted in ("gzip", "br, GZIP;q=0.5", "*"):
            _, headers, body = self.get("/v1/openapi.json", Accept_Encoding=accepted)
            self.assertEqual(headers["Content-Encoding"], "gzip")
            self.assertEqual(headers["Vary"], "Accept-Encoding")
            self.assertEqual(gzip.decompress(body), plain)
            self.assertLess(len(body), len(plain) / 4)
        for refused in ("", "br", "gzip;q=0", "*, gzip; q=0.0"):
            self.assertEqual(self.get("/v1/openapi.json", Accept_Encoding=refused)[2], plain)

    def test_a_sweeps_events_follow_it_and_end_with_it(self):
        self.results.join("left")
        path = f"/v1/sweeps/{self.results.submit(['left'])['id']}"
        with exchange(self.server, "GET", f"{path}/events") as stream:
            self.assertEqual(stream.headers["Content-Type"], "text/event-stream")
            name, sweep = next_event(stream)
            self.assertEqual((name, sweep["results"][0]["state"]), ("progress", "queued"))
            job = self.results.lease("left")
            self.assertEqual(next_event(stream)[1]["results"][0]["state"], "leased")
            self.results.finish(job, [200, 100])
            self.assertEqual(next_event(stream), ("end", self.server.get(path)))
            self.assertIsNone(next_event(stream))
        self.assertEqual(self.get("/v1/sweeps/99/events")[0], 404)

    def test_a_quiet_stream_shows_that_it_lives_and_does_not_hold_the_server(self):
        with exchange(self.server, "GET", "/v1/events") as stream:
            before = next_event(stream)[1]
            self.assertTrue(stream.readline().startswith(b":"))
            self.results.import_wide()
            after = next_event(stream)[1]
            self.assertNotEqual(before["results"], after["results"])
            self.assertEqual(before["work"], after["work"])
            self.assertEqual(self.stop(self.server.process), 0)
            self.assertIsNone(next_event(stream))


class Explain(ProductTest):
    def test_it_ranks_parameters_and_names_the_values_that_fail(self):
        ScriptedResults(Server(self)).import_stencils()
        (alpha,) = self.json("explain", "stencil", "--platform", "alpha")["platforms"]
        self.assertEqual([p["name"] for p in alpha["parameters"]][0], "tile")
        self.assertEqual((alpha["points"], alpha["failed"], alpha["exact"]), (36, 6, True))
        text = self.command("explain", "stencil", "--platform", "alpha").stdout
        self.assertRegex(text, r"\ntile +\d+% #+ +2 +6 \(0.00\) +6\n")
        self.assertIn("did you mean", self.command("explain", "stencel", code=1).stderr)
        empty = self.command("explain", "stencil", "--problem", "n=3", code=1)
        self.assertIn("nothing was measured", empty.stderr)


if __name__ == "__main__":
    unittest.main()
