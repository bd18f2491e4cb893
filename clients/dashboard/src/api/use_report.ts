import { useLayoutEffect, useState } from "preact/hooks";
import { type Query, Refusal, pause, send, target } from "./client";
import { type Topic, changes } from "./events";
import { takeFirstAnswer } from "./first_answers";
import type { Reports } from "./types";

/** Neither is set while the first answer is on its way. */
export interface Report<T> {
  data?: T;
  error?: string;
  /** What `data` answers. */
  query?: Query;
  /** It answers the query before this one. */
  isOld?: boolean;
}

interface Manner {
  topic?: Topic;
  /** While another query is on its way, the last answer stays, and so do the controls in it. */
  keeps?: boolean;
  /** The query is not asked yet. */
  waits?: boolean;
}

const leastRestMs: Record<Topic, number> = { results: 2000, work: 250 };

async function follow<T>(
  path: string,
  topic: Topic,
  signal: AbortSignal,
  show: (report: Report<T>) => void,
): Promise<void> {
  let shown = "";
  while (!signal.aborted) {
    const seen = changes[topic].value;
    const start = performance.now();
    let answered = true;
    try {
      const text = await (await (takeFirstAnswer(path) ?? send(path, { signal }))).text();
      if (text !== shown) show({ data: JSON.parse(text) as T });
      shown = text;
    } catch (error) {
      // With no answer, what is on the page stays there.
      answered = error instanceof Refusal && error.status !== 503;
      if (error instanceof Refusal && error.status !== 401) {
        show({ error: error.message });
        shown = "";
      }
    }
    // The server may share its cores with a sweep, so a costly report is asked for less often.
    const cost = answered ? performance.now() - start : 0;
    await pause(Math.max(answered ? leastRestMs[topic] : 1000, Math.min(5 * cost, 30_000)));
    if (answered && changes[topic].value === seen && !signal.aborted) {
      await changes[topic].changed(signal);
    }
  }
}

/** A route's report, kept up to date. With a null query, nothing is asked. */
export function useReport<Route extends keyof Reports>(
  route: Route,
  query: Query | null = {},
  { topic = "results", keeps = false, waits = false }: Manner = {},
): Report<Reports[Route]> {
  const path = query && target(route, query);
  const [state, setState] = useState<{ path: string; report: Report<Reports[Route]> }>();
  useLayoutEffect(() => {
    if (path === null || waits) return;
    const abort = new AbortController();
    void follow<Reports[Route]>(path, topic, abort.signal, (report) =>
      setState({ path, report: { ...report, query: query ?? {} } }),
    );
    return () => abort.abort();
    // eslint-disable-next-line react-hooks/exhaustive-deps -- `path` holds all of `query`
  }, [path, topic, waits]);
  if (state?.path === path) return state.report;
  return keeps && path && state?.report.data ? { ...state.report, isOld: true } : {};
}
