// Against `crosstune dashboard`, started where there was no database.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { browserTests } from "./page.js";

browserTests("a local database", {
  async "says which command to run while it is empty, and shows what another command adds"(tab) {
    await tab.open("fleet");
    assert.match(await tab.card("Start a sweep").textContent(), /only reads/);
    await tab.open("matrix");
    await tab.page.getByText("crosstune sweep himeno --budget 15s", { exact: true }).waitFor();
    await tab.assertAccessible();
    const file = `${process.env.HOME}/first.csv`;
    writeFileSync(file, "kernel,platform,x,time_ms\nk,a,1,1\nk,a,2,4\nk,b,1,2\nk,b,2,1\n");
    execFileSync(process.env.CROSSTUNE, ["import", file, "--db", process.env.CROSSTUNE_DB]);
    await tab.page.locator(".matrix").waitFor();
    assert.deepEqual(await tab.page.locator("td.measured").allTextContents(), ["0.50", "0.25"]);
  },
});
