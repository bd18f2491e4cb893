import assert from "node:assert/strict";
import { api, assertTime, browserTests, hostile, token } from "./page.js";

async function start({ page }, platform) {
  await page.getByLabel("Kernel", { exact: true }).selectOption(hostile);
  await page.locator(".picker summary").click();
  await page.getByLabel(platform, { exact: true }).check();
  const answered = page.waitForResponse((response) => response.request().method() === "POST");
  await page.getByRole("button", { name: "Start", exact: true }).click();
  const { id } = await (await answered).json();
  return { id, entry: page.getByRole("article", { name: `Sweep ${id}`, exact: true }) };
}

browserTests("the fleet view", {
  async "starts a real sweep with a token, and follows it to its end"(tab) {
    const { page } = tab;
    tab.expected = /status of 40[01]/;
    await tab.open("fleet");
    const [agent] = (await api("agents")).agents;
    assert.deepEqual((await tab.rows(tab.card("Agents")))[0].slice(0, 3), [
      agent.node,
      "idle",
      "one",
    ]);
    assert.equal(
      (await tab.rows(tab.card("Platforms"))).length,
      (await api("platforms")).platforms.length,
    );
    await tab.giveToken("wrong");
    await page.getByRole("button", { name: "Start", exact: true }).click();
    await page.getByText("refused this token").waitFor();
    await tab.giveToken(token);
    await page.getByLabel("Budget").fill("soon");
    await page.keyboard.press("Enter");
    await page.getByRole("alert").filter({ hasText: "soon" }).waitFor();
    await page.getByLabel("Budget").fill("4");

    const { id, entry } = await start(tab, "one");
    await entry.locator(".badge", { hasText: "done" }).waitFor();
    const [result] = (await api(`sweeps/${id}`)).results;
    assert.deepEqual(result.counts, { ok: 3, compile_error: 1 });
    const [[platform, , , points, failed, time, gain]] = await tab.rows(entry);
    assert.deepEqual(
      [platform, points, failed, gain],
      ["one", "4", "1", `${result.gain.toFixed(2)}×`],
    );
    assertTime(time, result.time_ns);
    await tab.assertAccessible();

    await entry.getByRole("link").click();
    await tab.choose("Platform in detail", "one");
    assert.match(
      await tab.card("Failures").locator("summary").textContent(),
      /#error <script>alert\(4\)/,
    );
  },

  async "shows a sweep in which nothing compiled as failed, with the reason"(tab) {
    await tab.open("fleet");
    const entry = tab.page.getByRole("article").filter({ hasText: "broken" });
    await entry.locator("header .badge", { hasText: "failed" }).waitFor();
    assert.match((await tab.rows(entry))[0][2], /^failed compile error: .*alert\(4\)/);
    assert.equal(await entry.locator("progress").count(), 0);
  },

  async "shows a job that has no agent, and cancels its sweep"(tab) {
    await tab.open("fleet");
    await tab.giveToken(token);
    const { id, entry } = await start(tab, "left");
    await entry.getByText("No agent is connected for left").waitFor();
    const job = tab.card("Queue").locator("tr", { hasText: `Tune ${hostile}` });
    assert.deepEqual(await job.locator("td").allTextContents(), ["left", "no agent", "–", `${id}`]);
    await entry.getByRole("button", { name: "Cancel" }).click();
    await entry.locator(".badge", { hasText: "cancelled" }).waitFor();
    assert.equal((await api(`sweeps/${id}`)).state, "cancelled");
    await job.waitFor({ state: "detached" });
  },
});
