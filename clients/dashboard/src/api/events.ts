// One stream of server-sent events says when to ask again. It is read with fetch, because an
// EventSource cannot send a token.
import { Store } from "../store";
import { Refusal, pause, send, target, token } from "./client";
import type { Revision } from "./types";

export type Topic = "results" | "work";

/** Each rises when reports on its topic may be out of date. */
export const changes: Record<Topic, Store<number>> = { results: new Store(0), work: new Store(0) };
export const connected = new Store(true);
export const readOnly = new Store(false);

/** The server writes something every five seconds. */
const longestSilenceMs = 12_000;
const retryMs = 1000;

let latest: Revision | undefined;

function announce(topics: Topic[] = ["results", "work"]): void {
  for (const topic of topics) changes[topic].set(changes[topic].value + 1);
}

function receive(revision: Revision): void {
  const before = connected.value ? (latest ?? revision) : undefined;
  announce((["results", "work"] as const).filter((topic) => before?.[topic] !== revision[topic]));
  latest = revision;
  connected.set(true);
  readOnly.set(revision.read_only);
}

async function readEvents(abort: AbortController): Promise<void> {
  const watch = (): number => setTimeout(() => abort.abort(), longestSilenceMs);
  let watchdog = watch();
  try {
    const response = await send(target("events"), { signal: abort.signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      const lines = (unfinished + chunk.value).split("\n");
      unfinished = lines.pop() ?? "";
      for (const line of lines.filter((text) => text.startsWith("data:"))) {
        receive(JSON.parse(line.slice("data:".length)) as Revision);
      }
    }
  } finally {
    clearTimeout(watchdog);
  }
}

/** A stream also ends where a proxy holds it back or cuts it short. The page then polls. */
async function checkServer(): Promise<void> {
  try {
    await send("healthz", { signal: AbortSignal.timeout(5000) });
    connected.set(true);
    announce();
  } catch {
    connected.set(false);
  }
}

/** Browsers allow six connections to a server in all, so a hidden tab gives its stream up. */
export async function followServer(): Promise<never> {
  const visible = new Store(!document.hidden);
  let abort = new AbortController();
  document.addEventListener("visibilitychange", () => {
    visible.set(!document.hidden);
    if (document.hidden) abort.abort();
  });
  token.subscribe(announce);
  for (;;) {
    if (!visible.value) {
      await visible.changed();
      if (!latest) announce();
    }
    abort = new AbortController();
    const fault: unknown = await readEvents(abort).catch((error: unknown) => error);
    if (fault instanceof Refusal && fault.status === 401) {
      connected.set(true);
      await token.changed();
    } else if (visible.value) {
      await checkServer();
      await pause(retryMs);
    }
  }
}
