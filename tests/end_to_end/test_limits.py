"""Questions about the points within limits, against the same worked out here from the rows."""

import csv
import io
import itertools
import json
import random
from urllib.parse import urlencode

from harness import ProductTest, Server
from scripted_results import ScriptedResults, exchange

VALUES = {"a": [1, 2, 4, 8], "b": [0.5, 1.5, 2.5], "c": ["x", 'y",}'], "fixed": [3]}


def is_within(limits, row):
    return all(
        row[name] in limit.get("values", [row[name]])
        and limit.get("low", row[name]) <= row[name] <= limit.get("high", row[name])
        for name, limit in limits.items()
    )


class Limits(ProductTest):
    def setUp(self):
        super().setUp()
        self.server = Server(self)
        self.results = ScriptedResults(self.server)
        self.random = random.Random(5)
        self.rows = [
            dict(zip(VALUES, values))
            | {"kernel": "k", "platform": "p"}
            | (
                {"status": "crash"}
                if self.random.random() < 0.2
                else {"status": "ok", "time_ms": self.random.randrange(1, 10**6)}
            )
            for values in itertools.product(*VALUES.values())
        ]
        self.results.import_rows(self.rows)

    def get(self, route, limits, **query):
        query |= {"kernel": "k", "where": json.dumps(limits)}
        with exchange(self.server, "GET", f"/v1/{route}?{urlencode(query)}") as response:
            body = response.read().decode()
        return body if query.get("format") else json.loads(body)

    def random_limits(self):
        limits = {}
        for name in self.random.sample(list(VALUES), self.random.randint(1, 3)):
            values = self.random.choices(VALUES[name], k=2)
            kinds = [{"values": values}, {"low": values[0]}, {"low": values[0], "high": values[1]}]
            limits[name] = kinds[0] if name == "c" else self.random.choice(kinds)
        return limits

    def assert_answers(self, limits):
        rows = [row for row in self.rows if is_within(limits, row)]
        correct = sorted((row for row in rows if "time_ms" in row), key=lambda row: row["time_ms"])
        settings = [{name: row[name] for name in VALUES} for row in correct]
        (summary,) = self.get("summary", limits)["platforms"]
        self.assertEqual((summary["points"], summary["all_points"]), (len(rows), len(self.rows)))
        self.assertEqual(summary["best"] and summary["best"]["settings"], (settings or [None])[0])
        self.assertEqual(sum(g["points"] for g in summary["failures"]), len(rows) - len(correct))
        page = self.get("measurements", limits, order="time", status="ok", skip=1)
        self.assertEqual([entry["settings"] for entry in page["measurements"]], settings[1:])
        exported = csv.DictReader(io.StringIO(self.get("export", limits, format="csv")))
        self.assertEqual(len(list(exported)), len(rows))
        explained = self.get("explain", limits)["platforms"]
        self.assertEqual(sum(platform["points"] for platform in explained), len(rows))
        heat = self.get("heatmap", limits, x="a", y="c")
        self.assertEqual(
            {
                (heat["x"][cell["x"]]["first"], heat["y"][cell["y"]]["last"]): cell["time_ns"] / 1e6
                for cell in heat["cells"]
                if cell["time_ns"]
            },
            {(row["a"], row["c"]): row["time_ms"] for row in reversed(correct)},
        )

    def test_every_route_agrees_with_the_rows(self):
        for limits in ({"a": {"values": [2.0]}}, *(self.random_limits() for _ in range(40))):
            with self.subTest(limits):
                self.assert_answers(limits)

    def test_answers_follow_an_import_and_its_withdrawal(self):
        limits = {"a": {"low": 4}}
        self.assert_answers(limits)
        self.rows.append(self.rows[0] | {"a": 16, "status": "ok", "time_ms": 0.5})
        self.results.import_rows(self.rows[-1:])
        self.assert_answers(limits)
        self.results.call("POST", "/v1/import-withdrawals", {"import": "2"})
        self.rows.pop()
        self.assert_answers(limits)
        # It takes the place, and the id, of the one that was withdrawn.
        self.rows.append(self.rows[0] | {"a": 32, "status": "ok", "time_ms": 2 * 10**6})
        self.results.import_rows(self.rows[-1:])
        self.assert_answers(limits)

    def test_a_limit_that_makes_no_sense_is_refused(self):
        for limits, cause in (
            ({"fixd": {"low": 1}}, 'did you mean "fixed"'),
            ({"a": {"value": 1}}, "value"),
            ({"a": {}}, 'give "a" some values'),
            ({"a": 1}, "where: "),
        ):
            self.assertIn(cause, self.get("summary", limits)["detail"])
        self.assertIn("holds none", self.get("export", {"a": {"low": 1}}, format="p3"))
        self.assertIn("unknown parameter", self.get("heatmap", {}, x="a", y="d")["detail"])
