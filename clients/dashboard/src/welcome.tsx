import type { VNode } from "preact";
import { serverUrl } from "./api/client";
import { readOnly } from "./api/events";
import { shellWord } from "./format";
import { Card } from "./parts/card";
import { CopyLine } from "./parts/fields";
import { useStore } from "./store";

/** The command as it must be typed to write to the database that this page shows. */
export function useCommand(): (words: string) => string {
  const isLocal = useStore(readOnly);
  return (words) => `crosstune ${words}${isLocal ? "" : ` --server ${shellWord(serverUrl)}`}`;
}

export function Welcome(): VNode {
  const command = useCommand();
  const isLocal = useStore(readOnly);
  return (
    <Card title="This database is empty" class="welcome">
      {!isLocal && (
        <>
          <p>
            Set <code>CROSSTUNE_TOKEN</code> to the content of the server's <code>FILE.token</code>,
            and start an agent on each machine to be measured:
          </p>
          <CopyLine text={command("agent")} />
        </>
      )}
      <p>Tune a kernel from the suite:</p>
      <CopyLine text={command("sweep himeno --budget 15s")} />
      <p>Or bring in results from another tuner:</p>
      <CopyLine text={command("import cache.json")} />
      <p class="note">
        {isLocal && "If you gave the dashboard a --db, give these the same. "}
        Results appear here as they arrive.
      </p>
    </Card>
  );
}
