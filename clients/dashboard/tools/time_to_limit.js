// node tools/time_to_limit.js URL opens a kernel view, and fixes each parameter in turn at its first
// value. It prints as JSON the milliseconds from each click until the bests are drawn, until all but
// the importances are, and until those are too.
import { launch, settled } from "./browser.js";

async function timeClick(button) {
  const busy = () => [...document.querySelectorAll("[aria-busy]")];
  const isImportance = (part) => part.closest(".importances");
  const stages = {
    bests: () => !document.querySelector(".loaded[aria-busy] > .figures"),
    charts: () => busy().every(isImportance),
    importances: () => busy().length === 0,
  };
  const times = {};
  const start = performance.now();
  button.click();
  for (const [stage, isReached] of Object.entries(stages)) {
    do await new Promise(requestAnimationFrame);
    while (!isReached());
    times[stage] = performance.now() - start;
  }
  return times;
}

const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await page.goto(process.argv[2]);
  await settled(page);
  const results = [];
  for (const button of await page.locator(".toggles button:first-child").all()) {
    results.push(await button.evaluate(timeClick));
    await button.evaluate(timeClick);
  }
  console.log(JSON.stringify(results));
} finally {
  await browser.close();
}
