// What holds for every view: narrow windows, themes, proxies, tokens and a lost connection.
import assert from "node:assert/strict";
import { browserTests, hostile, server, token } from "./page.js";
import { withProxy } from "./proxy.js";

browserTests("the frame", {
  async "fits every view in a phone's window, and keeps the chosen theme"(tab) {
    const { page } = tab;
    await page.setViewportSize({ width: 375, height: 700 });
    await tab.open("matrix", { kernel: "stencil", source: "alpha", destination: hostile });
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await tab.choose("Theme", "dark");
    await page.reload();
    await tab.settled();
    assert.notEqual(await background(), light);
    await tab.assertFits();
    for (const name of ["Kernel", "Portability", "Fleet and sweeps"]) {
      await page.getByRole("navigation").getByRole("link", { name }).click();
      await page.locator("[aria-current=page]", { hasText: name }).waitFor();
      await tab.settled();
      await tab.assertFits();
      assert.match(page.url(), /kernel=stencil/);
    }
  },

  async "forbids inline scripts and markup from text"(tab) {
    tab.expected = /Trusted/;
    await tab.open("fleet");
    const insert = (markup) => void (document.querySelector("footer").innerHTML = markup);
    await assert.rejects(tab.page.evaluate(insert, hostile), /TrustedHTML/);
    const policy = (await fetch(server)).headers.get("Content-Security-Policy");
    assert.match(policy, /default-src 'none'; script-src 'self';/);
    assert.doesNotMatch(policy, /unsafe/);
  },

  "works under a proxy's path, says when the connection is lost, and catches up": (tab) =>
    withProxy(async (proxy) => {
      tab.expected = /status of 502|net::ERR_/;
      await tab.open("matrix", { kernel: "stencil" }, proxy.url);
      proxy.down = true;
      proxy.cut();
      const warning = tab.page.getByText("connection to the server is lost");
      await warning.waitFor();
      assert.ok(await tab.page.locator(".matrix").isVisible());
      const imported = await fetch(`${server}/v1/imports?file=late.csv`, {
        method: "POST",
        headers: { Authorization: `Bearer ${token}` },
        body: "kernel,platform,x,time_ms\nlatecomer,alpha,1,1\n",
      });
      assert.equal(imported.status, 200);
      proxy.down = false;
      await warning.waitFor({ state: "detached" });
      await tab.page.locator("option", { hasText: "latecomer" }).waitFor({ state: "attached" });
    }),

  "asks for a token where reading needs one": (tab) =>
    withProxy(async (proxy) => {
      const { page } = tab;
      tab.expected = /status of 401|net::ERR_/;
      proxy.guarded = true;
      await tab.open("matrix", { kernel: "stencil" }, proxy.url);
      // With --closed-reads, neither the server's own machine nor a tunnel would do.
      assert.doesNotMatch(await page.locator("main").textContent(), /machine|tunnel/);
      await tab.giveToken("wrong");
      await page.getByText("refused this token").waitFor();
      await tab.giveToken(token);
      await page.locator(".matrix").waitFor();
      await page.getByRole("link", { name: "Kernel", exact: true }).click();
      await tab.settled();
      const started = page.waitForEvent("download");
      await page.getByRole("button", { name: "All as CSV" }).click();
      assert.equal(await (await started).failure(), null);
    }),
});
