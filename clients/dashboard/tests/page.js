// What every browser test shares. tests/end_to_end/test_dashboard.py starts the server, fills it,
// and names it in CROSSTUNE_SERVER.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { after, before, describe, it } from "node:test";
import { launch, settled } from "../tools/browser.js";

export const server = process.env.CROSSTUNE_SERVER;
export const token = process.env.CROSSTUNE_TOKEN;
export const hostile = "<img src=x onerror=alert(1)>";

const axeSource = await readFile(
  createRequire(import.meta.url).resolve("axe-core/axe.min.js"),
  "utf8",
);

export async function api(route, query = {}) {
  const response = await fetch(`${server}/v1/${route}?${new URLSearchParams(query)}`);
  assert.equal(response.status, 200);
  return response.json();
}

export async function post(route, body, method = "POST") {
  const response = await fetch(`${server}/v1/${route}`, {
    method,
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
  });
  const text = await response.text();
  assert.ok(response.ok, text);
  return text && JSON.parse(text);
}

/** Whether a time as the page writes it is that time, to its three digits. */
export function assertTime(text, timeNs) {
  const [number, unit] = text.split(" ");
  const shown = Number(number.replace(",", "")) * { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 }[unit];
  assert.ok(Math.abs(shown / timeNs - 1) <= 0.0051, `${text} is not ${timeNs} ns`);
}

class Tab {
  faults = [];
  /** Messages that the test provokes. */
  expected = /^$/;

  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(60_000);
    page.on("console", (message) => message.type() === "error" && this.faults.push(message.text()));
    page.on("pageerror", (error) => this.faults.push(error.stack));
    page.on("dialog", (dialog) => {
      this.faults.push(`a script ran: ${dialog.message()}`);
      return dialog.dismiss();
    });
    page.on("request", (request) => {
      const url = request.url();
      if (!url.startsWith(`${this.base}/`) && !url.startsWith("blob:"))
        this.faults.push(`it loaded ${url}`);
    });
  }

  async open(view, options = {}, base = server) {
    this.base = base;
    await this.page.goto("about:blank");
    await this.page.goto(`${base}/#/${view}?${new URLSearchParams(options)}`);
    await this.settled();
  }

  settled() {
    return settled(this.page);
  }

  card(title) {
    return this.page
      .locator("section.card")
      .filter({ has: this.page.locator("h2").getByText(title, { exact: true }) });
  }

  /** The text of each cell of each row. */
  async rows(within) {
    await within.locator("tbody tr").first().waitFor();
    return within
      .locator("tbody tr")
      .evaluateAll((rows) =>
        rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())),
      );
  }

  figures() {
    return this.page.locator(".figures .value").allTextContents();
  }

  async choose(label, value) {
    await this.page.getByLabel(label, { exact: true }).selectOption(value);
    await this.settled();
  }

  async download(title, format) {
    const started = this.page.waitForEvent("download");
    await this.card(title)
      .getByRole("button", { name: new RegExp(`^${format}: download`) })
      .click();
    this.downloadedName = (await started).suggestedFilename();
    return readFile(await (await started).path(), "utf8");
  }

  /** The text in a downloaded picture, as an XML parser reads it. */
  async pictureText(title) {
    const svg = await this.download(title, "SVG");
    const viewer = await this.page.context().newPage();
    const texts = await viewer.evaluate((source) => {
      const picture = new DOMParser().parseFromString(source, "image/svg+xml");
      const nodes = [...picture.querySelectorAll("text")];
      return picture.querySelector("parsererror, img, script")
        ? null
        : nodes.map((n) => n.textContent);
    }, svg);
    await viewer.close();
    assert.ok(texts, "the file is not a plain SVG picture");
    return texts;
  }

  async giveToken(text) {
    await this.page.getByLabel("Token", { exact: true }).fill(text);
    await this.page.keyboard.press("Enter");
  }

  sweep(id) {
    return this.page.getByRole("article", { name: `Sweep ${id}`, exact: true });
  }

  /** Whether the element with the focus can be seen, with nothing over any of its corners. */
  isFocusInView() {
    return this.page.evaluate(() => {
      const focused = document.activeElement;
      const { left, right, top, bottom } = focused.getBoundingClientRect();
      return [left + 3, right - 3].every((x) =>
        [top + 3, bottom - 3].every((y) => focused.contains(document.elementFromPoint(x, y))),
      );
    });
  }

  async assertAccessible() {
    await this.page.evaluate(axeSource);
    const { violations } = await this.page.evaluate(() =>
      window.axe.run({ resultTypes: ["violations"], preload: false }),
    );
    assert.deepEqual(
      violations
        .filter(({ impact }) => impact === "serious" || impact === "critical")
        .map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
      [],
    );
  }

  async assertFits() {
    assert.ok(await this.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
  }
}

/** `tests` maps names to functions of a fresh tab. Each also fails on anything in `faults`. */
export function browserTests(title, tests) {
  describe(title, () => {
    let browser;
    before(async () => {
      browser = await launch();
    });
    after(() => browser?.close());
    for (const [name, test] of Object.entries(tests)) {
      it(name, async () => {
        const context = await browser.newContext({ viewport: { width: 1400, height: 900 } });
        try {
          const tab = new Tab(await context.newPage());
          await test(tab);
          assert.equal(await tab.page.locator("main img, main script").count(), 0);
          assert.deepEqual(
            tab.faults.filter((fault) => !tab.expected.test(fault)),
            [],
          );
        } finally {
          await context.close();
        }
      });
    }
  });
}
