import assert from "node:assert/strict";
import { api, browserTests, hostile } from "./page.js";

async function assertScores(tab, title, query) {
  const { implementations, platforms } = await api("efficiency", query);
  const rows = await tab.rows(tab.card(title));
  const headings = await tab.card(title).locator("thead th").allTextContents();
  assert.equal(rows.length, implementations.length);
  for (const { name, score, harmonic, efficiency } of implementations) {
    const row = rows.find(([shown]) => shown === name);
    assert.deepEqual(row.slice(1, 3), [score.toFixed(2), harmonic.toFixed(2)]);
    for (const device of platforms) {
      assert.equal(row[headings.indexOf(device)], efficiency[device]?.toFixed(2) ?? "–");
    }
  }
}

browserTests("the portability view", {
  async "has the portable settings, and efficiency against the chosen baseline"(tab) {
    const application = "stencil";
    await tab.open("portability", { kernel: "stencil" });
    const portable = await api("portable", { kernel: "stencil" });
    const [[, mean, worst]] = await tab.rows(tab.card("Most portable settings"));
    assert.deepEqual(
      [mean, worst],
      [portable.by_mean.mean.toFixed(2), portable.by_mean.worst.toFixed(2)],
    );
    assert.equal(
      (await tab.rows(tab.card("Fewest variants to ship"))).length,
      portable.cover.length,
    );
    assert.ok((await tab.pictureText("Cascade of settings")).includes(`tuned on ${hostile}`));

    await assertScores(tab, "Application efficiency", { application });
    const { implementations } = await api("efficiency", { application });
    const cascade = await tab.download("Cascade of implementations", "CSV");
    for (const { name, efficiency } of implementations) {
      const line = cascade.split("\n").filter((row) => row.startsWith(`${name},`));
      const falling = Object.values(efficiency)
        .map(Number)
        .sort((a, b) => b - a);
      assert.deepEqual(
        line.map((row) => Number(row.split(",").at(-1))),
        falling,
      );
    }
    await tab.assertAccessible();

    await tab.choose("Baseline", "native");
    await assertScores(tab, "Application efficiency", { application, baseline: "native" });
    await tab.choose("Baseline", "peak");
    const stated = { work: "bytes=1e6", peaks: "alpha:bandwidth=2" };
    await tab.page.getByLabel("Work of one call").fill(stated.work);
    await tab.page.getByLabel("Peaks").fill(stated.peaks);
    await tab.page.keyboard.press("Enter");
    await assertScores(tab, "Architectural efficiency", { application, ...stated });
  },

  async "gives the variants to ship in full, and names a platform that they leave out"(tab) {
    await tab.open("portability", { kernel: "partial" });
    const card = tab.card("Fewest variants to ship");
    assert.equal((await tab.rows(card)).length, 2);
    const text = await card.textContent();
    assert.match(text, /In all of them: unroll\W*7/);
    assert.match(text, /each of 2 platforms \(not device 2, with no best\) reaches/);
  },

  async "stays usable with a platform that has no results and a threshold that is no share"(tab) {
    const { page } = tab;
    const chosen = ["alpha", 'beta "8"', "left"].map((name) => ["platform", name]);
    await tab.open("portability", [["kernel", "stencil"], ["threshold", "90"], ...chosen]);
    const card = tab.card("Fewest variants to ship");
    assert.match(await card.textContent(), /\(not left, with no best\).*a Threshold of 90/);
    const threshold = page.getByLabel("Threshold");
    assert.equal(await threshold.inputValue(), "0.9");
    await threshold.focus();
    await tab.choose("Threshold", "0.5");
    await card.getByText("reaches 0.50").waitFor();
    assert.ok(await threshold.evaluate((field) => field === document.activeElement));
    const headings = await tab.card("Application efficiency").locator("thead th").allTextContents();
    assert.deepEqual(headings.slice(4), ["alpha", 'beta "8"']);
  },

  async "names its own fields in a message, and shows in them what is in use"(tab) {
    const { page } = tab;
    tab.expected = /status of 400/;
    await tab.open("portability", { kernel: "stencil", baseline: "peak", peaks: "alpha:fp32=2" });
    assert.match(await page.getByRole("alert").textContent(), /^[^-]*under Work of one call\)$/);
    const work = page.getByLabel("Work of one call");
    await work.fill("fp32=1e6");
    await work.press("Enter");
    await page.evaluate(() => (location.hash = location.hash.replace("1e6", "3e6")));
    await page.waitForFunction((field) => field.value === "fp32=3e6", await work.elementHandle());
  },

  async "places a swept kernel under the measured roofs"(tab) {
    await tab.page.emulateMedia({ colorScheme: "dark" });
    await tab.open("portability", { kernel: hostile, baseline: "roofline" });
    await assertScores(tab, "Architectural efficiency", {
      application: hostile,
      baseline: "roofline",
    });
    const device = await tab.page.getByLabel("Device", { exact: true }).inputValue();
    const roofs = (await api("roofline")).devices[device];
    const texts = await tab.pictureText("Roofline");
    assert.ok(texts.includes(`${(roofs.bandwidth / 1e9).toPrecision(3)} GB/s`));
    assert.ok(texts.includes(`FP64 ${(roofs.fp64 / 1e9).toPrecision(3)} GFLOP/s`));
    const [scored] = (await api("efficiency", { application: hostile, baseline: "roofline" }))
      .implementations;
    const [row] = await tab.rows(tab.card("Rates reached"));
    assert.equal(row.at(-1), `${Math.round(100 * scored.efficiency[device])}%`);
    assert.equal(await tab.card("Roofline").locator("svg circle").count(), 1);
    await tab.assertAccessible();
  },
});
