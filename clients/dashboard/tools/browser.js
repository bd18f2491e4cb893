// The system's own browser, for the tests, the benchmark and the screenshot.
import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export function launch() {
  const name = process.env.CROSSTUNE_BROWSER ?? "chromium";
  const found = execFileSync("sh", ["-c", 'command -v "$0"', name], { encoding: "utf8" });
  return chromium.launch({ executablePath: found.trim(), timeout: 240_000 });
}

/**
 * Resolves, with the page's clock, once a view has all its reports and has drawn them. Playwright's
 * own waiting would load a script that takes as long as the dashboard's.
 */
export function settled(page) {
  return page.evaluate(async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const start = performance.now();
    while (
      !document.querySelector("main .card, main .fault") ||
      document.querySelector("[aria-busy]")
    ) {
      if (performance.now() - start > 120_000) throw new Error("the view is still loading");
      await new Promise((later) => setTimeout(later, 10));
    }
    await frame();
    await frame();
    return performance.now();
  });
}
