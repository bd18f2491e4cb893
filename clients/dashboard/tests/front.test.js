import assert from "node:assert/strict";
import { browserTests } from "./page.js";

browserTests("a kernel with two objectives", {
  async "has a point for each of the front's settings"(tab) {
    await tab.open("kernel", { kernel: "scale" });
    const points = tab.card("Time and energy").locator("circle");
    await points.first().waitFor({ state: "attached" });
    const titles = await points.locator("title").allTextContents();
    assert.deepEqual(
      titles.map((title) => title.split("\n")[1]),
      ["P=1", "P=2"],
    );
  },
});
