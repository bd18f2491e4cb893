// Against a server with no agent but those that these tests pretend to be.
import assert from "node:assert/strict";
import { api, browserTests, hostile, post, token } from "./page.js";
import { withProxy } from "./proxy.js";

const platform = { name: "left", device: "left", cores: 2, memory_bytes: 1 << 30 };

/** Returns what `work` does while an agent is connected. Its sweeps are then cancelled. */
async function withAgent(work) {
  await post("agents", { agent: "left", node: "node", platforms: [platform] });
  try {
    return await work();
  } finally {
    for (const { id } of (await api("sweeps")).sweeps) await post(`sweeps/${id}/cancel`);
    await post("agents/left", undefined, "DELETE");
  }
}

async function openForm(tab, base) {
  await tab.open("fleet", {}, base);
  await tab.giveToken(token);
  await tab.page.getByLabel("Kernel", { exact: true }).selectOption(hostile);
  return tab.page.getByRole("button", { name: "Start", exact: true });
}

browserTests("starting a sweep", {
  "starts one for a double click, and refuses a size that is given twice": (tab) =>
    withAgent(async () => {
      const { page } = tab;
      const start = await openForm(tab);
      const posts = [];
      page.on("request", (request) => request.method() === "POST" && posts.push(request));
      await page.getByLabel("Problem").fill("n=64,n=128");
      await start.click();
      await page.getByRole("alert").getByText("Problem: n is given twice").waitFor();
      await page.getByLabel("Problem").fill("n=64");
      await start.dblclick({ delay: 100 });
      await tab.sweep((await (await posts[0].response()).json()).id).waitFor();
      assert.equal(posts.length, 1);
    }),

  async "keeps the form when its token is refused"(tab) {
    const { page } = tab;
    tab.expected = /status of 401/;
    await tab.open("fleet");
    await tab.giveToken("wrong");
    await page.getByLabel("Kernel", { exact: true }).selectOption(hostile);
    await page.getByLabel("Budget").fill("12s");
    await page.keyboard.press("Enter");
    await page.getByText("refused this token").waitFor();
    await tab.giveToken(token);
    assert.equal(await page.getByLabel("Budget").inputValue(), "12s");
    assert.equal(await page.getByLabel("Kernel", { exact: true }).inputValue(), hostile);
  },

  "takes a message away when its cause has gone": (tab) =>
    withProxy(async (proxy) => {
      tab.expected = /status of (409|502)|net::ERR_/;
      const start = await openForm(tab, proxy.url);
      const alert = tab.card("Start a sweep").getByRole("alert");
      await start.click();
      await alert.getByText("no agent is connected").waitFor();
      await withAgent(() => alert.waitFor({ state: "detached" }));
      await tab.card("Agents").getByText("None is connected").waitFor();
      proxy.down = true;
      await start.click();
      await alert.getByText("The server did not answer").waitFor();
      proxy.down = false;
      await alert.waitFor({ state: "detached" });
    }),

  "fills the bar by the time where that is the budget": (tab) =>
    withAgent(async () => {
      const { id } = await post("sweeps", { kernel: hostile, problems: [{ n: 9 }], budget: "12s" });
      const { lease } = await post("agents/left/lease", { platforms: [process.env.LEFT_IDENTITY] });
      const progress = { phase: "searching", planned: 1000, counts: { ok: 10 }, seconds_left: 1 };
      await post("batches", { lease, number: 1, spent_s: 11, progress });
      await tab.open("fleet");
      const share = await tab.sweep(id).locator("progress").getAttribute("value");
      assert.equal(Number(share).toFixed(2), "0.92");
    }),
});
