import { useEffect, useState } from "preact/hooks";
import { noAnswer, pause, send } from "./client";

/** So that it can be read. */
const leastShownMs = 3000;

/**
 * What went wrong with the user's last request. It goes when its cause may have: when `cause`
 * changes, or when a server that did not answer does.
 */
export function useFault(cause: unknown): [string, (text: string) => void] {
  const [fault, setFault] = useState("");
  useEffect(() => setFault(""), [cause]);
  useEffect(() => {
    if (fault !== noAnswer) return;
    const abort = new AbortController();
    const awaitServer = async (): Promise<void> => {
      for (let wait = leastShownMs; !abort.signal.aborted; wait = 1000) {
        await pause(wait);
        if (await send("healthz", { signal: abort.signal }).catch(() => null)) return setFault("");
      }
    };
    void awaitServer();
    return () => abort.abort();
  }, [fault]);
  return [fault, setFault];
}
