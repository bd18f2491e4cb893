// node tools/time_to_draw.js RUNS URL SELECTOR [URL SELECTOR]... prints as JSON, for each URL, the
// milliseconds from the start of each navigation until the whole view is drawn, and how many
// elements the selector then finds. The URLs take turns, each time with an empty cache.
import { launch, settled } from "./browser.js";

async function visit(browser, url, selector) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(url, { waitUntil: "commit" });
  const ms = await settled(page);
  const found = await page.locator(selector).count();
  await page.close();
  return { ms, found };
}

const [runs, ...pairs] = process.argv.slice(2);
const results = pairs.filter((_, index) => index % 2 === 0).map(() => []);
const browser = await launch();
try {
  for (let run = 0; run < Number(runs); ++run) {
    for (const [index, visits] of results.entries()) {
      visits.push(await visit(browser, pairs[2 * index], pairs[2 * index + 1]));
    }
  }
} finally {
  await browser.close();
}
console.log(JSON.stringify(results));
