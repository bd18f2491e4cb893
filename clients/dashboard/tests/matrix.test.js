import assert from "node:assert/strict";
import { api, assertTime, browserTests, hostile } from "./page.js";

function shownCells({ page }) {
  return page
    .locator("td[data-source]")
    .evaluateAll((cells) =>
      cells.map((cell) => ({ ...cell.dataset, status: cell.className, text: cell.textContent })),
    );
}

async function assertMatrix(tab, query) {
  const matrix = await api("matrix", query);
  const shown = await shownCells(tab);
  assert.equal(shown.length, matrix.cells.length);
  const tolerance = 0.00501;
  const near = (text, value) =>
    assert.ok(Math.abs(Number(text) - value) <= tolerance, `${text} is not ${value}`);
  for (const { source, destination, status, efficiency } of matrix.cells) {
    const cell = shown.find((one) => one.source === source && one.destination === destination);
    assert.equal(cell.status, status);
    if (status === "measured") near(cell.text, efficiency);
    else assert.doesNotMatch(cell.text, /\d/);
  }
  const rows = await tab.rows(tab.page.locator(".matrix"));
  const foot = await tab.page.locator(".matrix tfoot td").allTextContents();
  rows.forEach((row, index) => {
    near(row.at(-1), matrix.by_source[row[0]]);
    near(foot[index], matrix.by_destination[row[0]]);
  });
  const coverage = `${matrix.scored_cells} of ${matrix.cells.length}`;
  assert.deepEqual((await tab.figures()).slice(0, 2), [matrix.score.toFixed(2), coverage]);
  return matrix;
}

browserTests("the matrix", {
  async "has the API's numbers, and tells failed and missing cells from slow ones"(tab) {
    await tab.open("matrix", { kernel: "stencil" });
    const { cells } = await assertMatrix(tab, { kernel: "stencil" });
    assert.equal(new Set(cells.map(({ status }) => status)).size, 3);
    const looks = await Promise.all(
      ["measured", "failed", "missing"].map((status) =>
        tab.page
          .locator(`td.${status}`)
          .first()
          .evaluate((cell) => getComputedStyle(cell).background),
      ),
    );
    assert.equal(new Set(looks).size, 3);
    await tab.assertAccessible();
  },

  async "follows the choice of problem, platforms and kernel, and keeps it in the URL"(tab) {
    const { page } = tab;
    await tab.open("matrix", { kernel: "stencil" });
    await tab.choose("Problem", "n=2");
    await assertMatrix(tab, { kernel: "stencil", problem: "n=2" });
    await page.goBack();
    await tab.settled();
    await page.locator(".picker summary").click();
    await page.getByLabel("alpha", { exact: true }).check();
    await tab.card("A matrix needs two platforms").waitFor();
    await page.getByLabel('beta "8"', { exact: true }).check();
    await page.reload();
    await tab.settled();
    const { platforms } = await assertMatrix(tab, {
      kernel: "stencil",
      platforms: 'alpha,beta "8"',
    });
    assert.equal(platforms.length, 2);
    await tab.open("matrix", { group: "all", platform: "left" });
    await page.locator(".picker summary").click();
    await page.getByLabel("right", { exact: true }).check();
    await tab.settled();
    await assertMatrix(tab, { kernels: "all", platforms: "left,right" });
    await page.keyboard.press("Escape");
    await page.locator("td[data-source=left]").click();
    await tab.card("left → right").getByRole("link", { name: hostile }).click();
    await tab.card("Samples on right").waitFor();
  },

  async "opens a cell from the keyboard, with both settings, the samples and the advice"(tab) {
    const { page } = tab;
    await tab.open("matrix", { kernel: hostile });
    const matrix = await assertMatrix(tab, { kernel: hostile });
    await tab.card(`Efficiency of ${hostile}`).getByRole("button", { name: "CSV" }).focus();
    for (const key of ["Tab", "ArrowDown", "Home", "Enter"]) await page.keyboard.press(key);
    await tab.settled();
    const panel = tab.card("right → left");
    const [move] = (await api("advice", { kernel: hostile, from: "right", to: "left" })).moves;
    assert.equal(await panel.locator(".advice .badge").textContent(), move.action);
    assert.deepEqual(await tab.rows(panel), [
      [
        "≠ P",
        `${matrix.bests.right.P}`,
        `${matrix.bests.left.P}`,
        `≈ ${move.causes[0].loss.toFixed(2)}`,
      ],
      ["Q", "<b>", "<b>", ""],
    ]);
    const [, own] = await tab.card("Samples on left").locator(".legend li").allTextContents();
    assertTime(own.split(": ")[1], matrix.best_time_ns.left);
    assert.equal(
      (await tab.download("Samples on left", "CSV")).trim().split("\n").length,
      1 + 2 * 7,
    );
    await page.emulateMedia({ colorScheme: "dark" });
    await tab.assertAccessible();
    await page.keyboard.press("Escape");
    await panel.waitFor({ state: "detached" });
    assert.equal(await page.evaluate(() => document.activeElement.dataset.source), "right");
  },

  async "calls the parts of a loss estimates, and has them in a phone's window"(tab) {
    await tab.page.setViewportSize({ width: 390, height: 700 });
    await tab.open("matrix", { kernel: "stencil", source: 'beta "8"', destination: hostile });
    await tab.page.getByText("Each loss is an estimate").waitFor();
    const { x, width } = await tab.page.getByRole("columnheader", { name: "Loss" }).boundingBox();
    assert.ok(x + width <= 390);
  },

  async "shows a figure on the side of the threshold that the advice says"(tab) {
    await tab.open("matrix", { kernel: "close", source: "a", destination: "b" });
    assert.match(await tab.card("a → b").textContent(), /0\.896.*Neither .* reach 0\.90 on b/);
  },

  async "keeps the focus in view, after a link and under no heading"(tab) {
    const { page } = tab;
    await page.setViewportSize({ width: 700, height: 700 });
    await tab.open("matrix", { kernel: "stencil" });
    await tab.card("Costliest moves").getByRole("link").first().press("Enter");
    await page.locator("h2:focus", { hasText: "→" }).waitFor();
    await page.setViewportSize({ width: 390, height: 700 });
    await tab.open("matrix", { kernel: "wide" });
    await page.locator("td[data-source]").first().focus();
    for (const key of ["End", ...Array(14).fill("ArrowLeft"), "Home", "PageDown", "PageUp"]) {
      await page.keyboard.press(key);
      assert.ok(await tab.isFocusInView(), key);
    }
  },

  async "gives the reason for a failed cell, and downloads as SVG and CSV"(tab) {
    await tab.open("matrix", { kernel: "stencil" });
    await tab.page.locator("td.failed").first().click();
    await tab.page.locator("pre", { hasText: "<script>alert(2)</script>" }).waitFor();
    const { cells, score } = await api("matrix", { kernel: "stencil" });
    const texts = await tab.pictureText("Efficiency of stencil");
    for (const wanted of [hostile, "failed", "not run", score.toFixed(2)])
      assert.ok(texts.includes(wanted), wanted);
    assert.equal(tab.downloadedName, "efficiency-of-stencil-n-1.svg");
    const lines = (await tab.download("Efficiency of stencil", "CSV")).trim().split("\n");
    assert.equal(lines.length, cells.length + 1);
    const { efficiency } = cells.find((c) => c.source === "alpha" && c.destination === 'beta "8"');
    assert.ok(lines.some((line) => line.startsWith(`alpha,"beta ""8""",measured,${efficiency},`)));
    assert.ok(
      lines.some((line) => line.startsWith("'=1+1,")),
      "a formula is disarmed",
    );
  },

  async "keeps every number legible, and its headings in view, at 50 platforms"(tab) {
    const { page } = tab;
    await tab.open("matrix", { kernel: "wide" });
    await assertMatrix(tab, { kernel: "wide" });
    const cramped = await page
      .locator("td.measured")
      .evaluateAll(
        (cells) =>
          cells.filter(
            (c) => c.scrollWidth > c.clientWidth || parseFloat(getComputedStyle(c).fontSize) < 11,
          ).length,
      );
    assert.equal(cramped, 0);
    const frame = await page.locator(".matrix-frame").boundingBox();
    const mean = await page.locator(".matrix tfoot td").first().boundingBox();
    assert.ok(mean.y + mean.height <= frame.y + frame.height + 1);
    await page.locator(".matrix-frame").evaluate((element) => element.scrollTo(1e4, 1e4));
    const [column, row] = await page.locator('.matrix th[title="device 49"]').all();
    assert.ok((await column.boundingBox()).y >= frame.y - 1);
    assert.ok((await row.boundingBox()).x >= frame.x - 1);
    await tab.assertFits();
  },
});
