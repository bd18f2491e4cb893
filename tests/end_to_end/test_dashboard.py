"""The `dashboard` command, and the browser tests in clients/dashboard/tests."""

import socket
import urllib.request

from browser import needs_browser, run_in_browser
from harness import ProductTest, Server
from scripted_results import ScriptedResults


class DashboardTest(ProductTest):
    def show(self, *options):
        """The URL that a `dashboard` in the background prints."""
        process = self.start("dashboard", *options)
        return self.wait_for(lambda: process.output().endswith("\n") and process.output().strip())


class Command(DashboardTest):
    def setUp(self):
        super().setUp()
        self.opened = self.folder / "opened"
        browser = self.folder / "browser"
        browser.write_text(f'#!/bin/sh\necho "$1" >> {self.opened}\n')
        browser.chmod(0o755)
        self.env["BROWSER"] = str(browser)

    def test_it_opens_the_browser_on_a_database_that_a_server_holds(self):
        Server(self)
        url = self.show("--db", self.db, "--listen", "127.0.0.1:0")
        self.wait_for(lambda: self.opened.exists() and self.opened.read_text() == url + "\n")
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as page:
            self.assertIn(b"<title>crosstune</title>", page.read())

    def test_two_can_run_at_once_but_not_on_a_port_that_was_asked_for(self):
        self.assertNotEqual(self.show("--no-browser"), self.show("--no-browser"))
        with socket.create_server(("127.0.0.1", 0)) as taken:
            address = f"127.0.0.1:{taken.getsockname()[1]}"
            failed = self.command("dashboard", "--listen", address, code=1)
        self.assertIn(f"cannot listen on {address}", failed.stderr)
        self.assertFalse(self.opened.exists())

    def test_with_a_server_it_opens_the_servers_own(self):
        server = Server(self)
        self.assertEqual(self.command("dashboard").stdout, server.url + "/\n")
        self.wait_for(self.opened.exists)
        self.stop(server.process)
        self.assertIn("cannot reach", self.command("dashboard", code=1).stderr)


@needs_browser
class Browser(DashboardTest):
    def test_the_views(self):
        results = ScriptedResults(Server(self))
        results.import_stencils()
        results.import_without_a_best()
        results.import_wide()
        results.import_near_the_threshold()
        results.sweep_hostile()
        for name in ("matrix", "kernel", "portability", "frame"):
            run_in_browser(self, name)

    def test_limits_and_history(self):
        results = ScriptedResults(Server(self))
        results.import_stencils()
        results.import_long_lists()
        results.sweep_versions()
        run_in_browser(self, "limits")

    def test_live_sweeps(self):
        server = Server(self)
        results = ScriptedResults(server)
        results.sweep_hostile()
        (self.env["LEFT_IDENTITY"],) = self.query(
            "SELECT identity FROM platforms WHERE name = 'left'"
        )[0]
        run_in_browser(self, "starting")
        self.start("agent")
        server.wait_for_agents(1)
        results.submit(["one"], name="broken", parameters={"P": [4]}, verify=None)
        run_in_browser(self, "fleet")

    def test_an_empty_local_database(self):
        url = self.show("--no-browser", "--listen", "127.0.0.1:0")
        self.env["CROSSTUNE_SERVER"] = url.rstrip("/")
        run_in_browser(self, "local")
