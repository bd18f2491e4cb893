import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { dirname } from "node:path";
import { api, assertTime, browserTests, hostile } from "./page.js";

function column(csv, name) {
  const [heading, ...rows] = csv
    .trim()
    .split("\n")
    .map((line) => line.split(","));
  return rows.map((row) => Number(row[heading.indexOf(name)]));
}

browserTests("the kernel view", {
  async "shows bests, counters and failures, all as text, and lines that fetch the best"(tab) {
    await tab.open("kernel", { kernel: hostile, focus: "right" });
    assert.equal(await tab.page.title(), `Kernel · ${hostile} · crosstune`);
    const rows = await tab.rows(tab.card("Best by platform"));
    assert.equal(rows.length, 2);
    for (const [platform, time, defaultTime, gain] of rows) {
      const best = await api("best", { kernel: hostile, platform });
      assertTime(time, best.time_ns);
      assertTime(defaultTime, best.default_time_ns);
      assert.ok(gain.startsWith(`${best.gain.toFixed(2)}×`));
    }
    assert.deepEqual(await tab.rows(tab.card("Counters")), [
      ["<u>spills</u>", "0", "0"],
      ["registers", "35", "33"],
    ]);
    await tab.card("Failures").locator("summary").click();
    assert.match(
      await tab.card("Failures").locator("pre").innerText(),
      /\n.*error: <script>alert\(3\)/,
    );

    const best = await api("best", { kernel: hostile, platform: "right" });
    const env = {
      ...process.env,
      PATH: `${dirname(process.env.CROSSTUNE)}:${process.env.PATH}`,
      no_proxy: "*",
    };
    const lines = await tab.page.locator(".copy-line code").allTextContents();
    assert.equal(lines.length, 1);
    const script = `${lines[0]}; echo "$P $Q $CROSSTUNE_MATCH"`;
    assert.equal(`${execSync(script, { env, stdio: "pipe" })}`, `${best.settings.P} <b> exact\n`);
    const mistyped = script.replace("--platform", "--no-such-option");
    assert.throws(() => execSync(mistyped, { env, stdio: "pipe" }), { status: 2 });
    await tab.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await tab.page.getByRole("button", { name: "Copy" }).first().click();
    await tab.page.getByText("Copied").waitFor();
    assert.equal(await tab.page.evaluate(() => navigator.clipboard.readText()), lines[0]);
    await tab.assertAccessible();
  },

  async "draws the API's distribution, progress, points and importances"(tab) {
    const query = { kernel: "stencil", platforms: "alpha" };
    const [summary] = (await api("summary", query)).platforms;
    const [{ parameters }] = (await api("explain", query)).platforms;
    await tab.page.emulateMedia({ colorScheme: "dark" });
    await tab.open("kernel", { kernel: "stencil" });
    await tab.choose("Platform in detail", "alpha");
    assert.deepEqual(
      column(await tab.download("Distribution of the space", "CSV"), "points"),
      summary.histogram,
    );
    const last = summary.improvements.at(-1);
    assert.ok(
      (await tab.download("Best so far", "CSV")).includes(
        `alpha,${last.evaluation},${last.time_ns},1\n`,
      ),
    );
    const paths = tab.card("Parallel coordinates").locator("svg g[fill=none] > path");
    assert.equal(
      await paths.count(),
      summary.sample.length + 1,
      "each point, and the fastest again",
    );
    assert.ok((await tab.pictureText("Parallel coordinates")).includes("<i>mode</i>"));
    const drawn = await tab.card("Which parameters matter").locator("svg text").allTextContents();
    assert.deepEqual(
      drawn.slice(0, parameters.length),
      parameters.map(({ name }) => name),
    );
    assert.deepEqual(
      drawn.slice(-parameters.length).map((text) => (text === "<1%" ? 0 : parseInt(text))),
      parameters.map(({ importance }) => Math.round(100 * importance)),
    );
    await tab.choose("Parameter", parameters[1].name);
    assert.deepEqual(
      column(await tab.download("Best with each value", "CSV"), "best_efficiency"),
      parameters[1].values.map((value) => value.best_efficiency),
    );
    await tab.card("Best so far").locator("svg").hover();
    await tab.assertAccessible();
  },

  async "pages and filters the measurements"(tab) {
    await tab.open("kernel", { kernel: "stencil", focus: "alpha" });
    const card = tab.card("Measurements on alpha");
    const shown = async () => (await tab.rows(card)).map(([id]) => Number(id));
    const stored = async (filter) =>
      (
        await api("measurements", { kernel: "stencil", platforms: "alpha", ...filter })
      ).measurements.map(({ id }) => id);
    const first = await shown();
    await card.getByRole("button", { name: "Next" }).click();
    await tab.settled();
    assert.deepEqual([...first, ...(await shown())], await stored({ order: "time", limit: 30 }));
    const second = await shown();
    await tab.page.reload();
    await tab.settled();
    assert.deepEqual(await shown(), second);
    await tab.choose("Status", "crash");
    assert.deepEqual(await shown(), await stored({ status: "crash" }));
    const lines = (await tab.download("Measurements on alpha", "All as CSV")).trim().split("\n");
    assert.deepEqual(
      lines.slice(1).map((line) => line.includes(",crash,")),
      (await shown()).map(() => true),
    );
    await tab.open("kernel", { kernel: "stencil", focus: "alpha", page: 9 });
    await card.getByText("There is no page 9: the last is 3.").waitFor();
    await card.getByRole("button", { name: "Previous" }).click();
    await card.getByText("31 to 36 of 36").waitFor();
    await tab.choose("Problem", "n=2");
    await card.getByText("1 to 15 of 36").waitFor();
  },

  async "says so when the URL names no known kernel"(tab) {
    tab.expected = /status of 404/;
    await tab.open("kernel", { kernel: "stencel" });
    assert.match(await tab.page.getByRole("alert").textContent(), /did you mean "stencil"/);
    await tab.choose("Kernel", "stencil");
    await tab.card("Best by platform").waitFor();
  },
});
