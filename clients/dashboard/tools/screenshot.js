// node tools/screenshot.js URL FILE saves the matrix, with its worst cell open, as a PNG file.
import { launch, settled } from "./browser.js";

const [url, path] = process.argv.slice(2);
const browser = await launch();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 700 } });
  await page.goto(url);
  await settled(page);
  await page.locator(".matrix-side a").first().click();
  await page.locator(".advice").waitFor();
  await settled(page);
  await page.screenshot({ path });
} finally {
  await browser.close();
}
