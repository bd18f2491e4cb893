// tests/end_to_end/test_slurm.py has started these four sweeps.
import assert from "node:assert/strict";
import { browserTests } from "./page.js";

browserTests("sweeps on nodes that come and go", {
  async "shows those that ended with their results, and the others with what they await"(tab) {
    await tab.open("fleet");
    for (const [id, platform] of [
      [1, "left"],
      [2, "right"],
    ]) {
      await tab.sweep(id).locator("header .badge", { hasText: "done" }).waitFor();
      const [[name, , progress, points]] = await tab.rows(tab.sweep(id));
      assert.deepEqual([name, progress, points], [platform, "done", "4"]);
    }
    await tab.sweep(3).getByText("The nodes island are awaited").waitFor();
    await tab.sweep(4).getByText("PENDING (BeginTime)").waitFor();
    await tab.giveToken(process.env.CROSSTUNE_TOKEN);
    await tab.sweep(4).getByRole("button", { name: "Cancel" }).click();
    await tab.sweep(4).locator("header .badge", { hasText: "cancelled" }).waitFor();
  },
});
