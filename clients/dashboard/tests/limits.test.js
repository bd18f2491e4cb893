import assert from "node:assert/strict";
import { api, assertTime, browserTests } from "./page.js";

const stencil = { kernel: "stencil", focus: "alpha" };

/** Waits until the page says which limits it shows. */
async function assertLimits(tab, words) {
  await tab.card("Limits").getByText(`points have ${words}.`).waitFor();
  await tab.settled();
}

async function centreOf(locator) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

browserTests("limits on parameters", {
  async "are followed by the best, the table, the charts, the files and the URL"(tab) {
    const { page } = tab;
    await tab.open("kernel", stencil);
    const four = page.getByRole("group", { name: "tile" }).getByRole("button", { name: "4" });
    await four.click();
    await assertLimits(tab, "tile = 4");
    assert.ok(await four.evaluate((button) => button === document.activeElement));
    await page.reload();
    await assertLimits(tab, "tile = 4");
    const [, best] = (await tab.rows(tab.card("Best by platform"))).find(([p]) => p === "alpha");
    assert.equal(best, "3.700 ms");
    const rows = await tab.rows(tab.card("Measurements on alpha"));
    assert.deepEqual(
      rows.map((row) => /tile=\d/.exec(row.at(-1))[0]),
      Array(6).fill("tile=4"),
    );
    assert.match(
      await tab.card("Distribution of the space").textContent(),
      /of the 6 correct.*fastest within the limits/,
    );
    for (const [title, format] of [
      ["Parallel coordinates", "CSV"],
      ["Measurements on alpha", "All as CSV"],
    ]) {
      assert.equal((await tab.download(title, format)).trim().split("\n").length, 1 + 6);
    }
    assert.equal(tab.downloadedName, "measurements-on-alpha-stencil-n-1-tile-4.csv");
    assert.equal(await tab.card("Best settings on alpha").locator(".copy-line").count(), 0);
    await tab.assertAccessible();
    await page.getByRole("button", { name: "Remove all" }).click();
    await tab.card("Best settings on alpha").locator(".copy-line").waitFor();
    assert.doesNotMatch(page.url(), /tile/);
  },

  async "are set by a click on a value, in any view"(tab) {
    await tab.open("matrix", { kernel: "stencil", source: "alpha", destination: 'beta "8"' });
    await tab.page.locator(".comparison").getByRole("link", { name: "a'b" }).first().click();
    await assertLimits(tab, "<i>mode</i> = a'b");
    await tab.page.locator(".paged").getByText("unroll=2").first().click();
    await assertLimits(tab, "<i>mode</i> = a'b, unroll = 2");
    await tab.card("Parallel coordinates").locator("text", { hasText: /^5$/ }).click();
    await assertLimits(tab, "<i>mode</i> = a'b, unroll = 2, tile = 5");
  },

  async "are set by a drag along an axis"(tab) {
    const { mouse } = tab.page;
    await tab.open("kernel", stencil);
    const tick = (text) => tab.card("Parallel coordinates").locator("text", { hasText: text });
    const [from, to] = [await centreOf(tick(/^4$/)), await centreOf(tick(/^6$/))];
    await mouse.move(from.x + 12, from.y + 10);
    await mouse.down();
    await mouse.move(to.x + 12, to.y - 8, { steps: 3 });
    await mouse.up();
    await assertLimits(tab, "tile from 4 up to 6");
    assert.match(await tab.card("Parallel coordinates").textContent(), /The 18 points on alpha/);
  },

  async "are set from lists where there are many values, and keep texts as texts"(tab) {
    await tab.open("kernel", { kernel: "long" });
    await tab.choose("chunk from", "91");
    for (const name of ["null", "[1]"]) await tab.page.getByRole("button", { name }).click();
    await assertLimits(tab, "chunk from 91, flag = [1] or null");
    assert.match(await tab.card("Limits").textContent(), /20 of 300 points/);
    await tab.choose("chunk up to", "50");
    await tab.page.getByText("No measurement here has this status").waitFor();
    await tab.card("No point on alpha is within the limits").waitFor();
    await tab.card("Best by platform").getByText("None within the limits").waitFor();
    tab.expected = /status of 400/;
    await tab.open("kernel", { kernel: "long", "is.chunc": "1" });
    await tab.page.getByRole("alert").getByText('did you mean "chunk"').waitFor();
    await tab.page.getByRole("button", { name: "Remove all" }).click();
    await tab.card("Best by platform").waitFor();
  },
});

browserTests("the heat map", {
  async "has two platforms side by side, and a click fixes both parameters"(tab) {
    await tab.open("kernel", { ...stencil, x: "tile" });
    await tab.choose("Up", "unroll");
    await tab.choose("Beside", 'beta "8"');
    const cells = tab.card("Heat map").locator("rect[data-link]");
    assert.equal(await cells.count(), 2 * 6 * 3);
    const texts = await tab.pictureText("Heat map");
    assert.equal(texts.filter((text) => text === "✕").length, 3);
    for (const wanted of ["Heat map: stencil (n=1)", 'beta "8"', (1.7 / 3.01).toFixed(2)])
      assert.ok(texts.includes(wanted), wanted);
    await cells.filter({ hasText: /tile = 3\s+unroll = 2\s+fastest 3.01 ms/ }).click();
    await assertLimits(tab, "tile = 3, unroll = 2");
  },

  async "groups the values of a parameter that has many"(tab) {
    await tab.open("kernel", { kernel: "long", x: "chunk" });
    await tab.card("Heat map").locator("rect", { hasText: "chunk = 4 to 6" }).first().click();
    await assertLimits(tab, "chunk from 4 up to 6, flag = -O3");
  },
});

browserTests("a kernel's versions", {
  async "each have their best and its interval in the history, and their own problems"(tab) {
    await tab.page.emulateMedia({ colorScheme: "dark" });
    await tab.open("kernel", { kernel: "scale" });
    const rows = (await tab.download("History", "CSV")).trim().split("\n").slice(1);
    assert.deepEqual(
      rows.map((row) => row.split(",").slice(3, 6).map(Number)),
      [9000, 6000, 3000].map((time) => [time + 3, time, time + 6]),
    );
    assert.match(await tab.download("History", "SVG"), /<rect [^>]*fill="#fff"/);
    const problems = () => tab.page.getByLabel("Problem").locator("option").allTextContents();
    assert.deepEqual(await problems(), ["n=1009"]);
    await tab.card("History").locator("circle").first().click();
    await tab.page.getByText("9.003 µs").first().waitFor();
    assert.deepEqual((await problems()).sort(), ["n=1009", "n=7"]);
  },

  async "have a mark beside a best that is doubtful or stale"(tab) {
    await tab.open("kernel", { kernel: "scale" });
    const [[, best]] = await tab.rows(tab.card("Best by platform"));
    assertTime(best, (await api("best", { kernel: "scale", platform: "left" })).time_ns);
    assert.match(best, /doubtful stale$/);
    assert.match(await tab.card("Best settings on left").textContent(), /throttled.*driver/);
  },
});
