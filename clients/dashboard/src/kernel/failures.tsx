import type { VNode } from "preact";
import type { PlatformSummary } from "../api/types";
import { countText, plural, settingsText, statusText, sum } from "../format";
import { Card } from "../parts/card";
import { Badge, SettingsList } from "../parts/table";
import type { FocusProps } from "./bests";

export function failedCount({ points, counts }: PlatformSummary): number {
  return points - (counts.ok ?? 0);
}

/** A compiler's first line often only says where it was. */
export function errorLine(message: string): string {
  const lines = message.split("\n");
  return lines.find((line) => /\berror\b/i.test(line)) ?? lines[0] ?? "";
}

export function Failures({ focus }: FocusProps): VNode {
  const { failures, platform } = focus;
  if (failures.length === 0) return <Card title="Failures" note={`None on ${platform}.`} />;
  const counts = Object.entries(focus.counts)
    .filter(([status]) => status !== "ok")
    .map(([status, points]) => `${statusText(status)}: ${countText(points)}`);
  const unlisted = failedCount(focus) - sum(failures.map(({ points }) => points));
  return (
    <Card
      title="Failures"
      note={`On ${platform}, ${counts.join(", ")}.`}
      csv={() => failures.map((group) => ({ ...group, settings: settingsText(group.settings) }))}
    >
      <div>
        {failures.map(({ status, message, points, settings }) => (
          <details class="failure" key={status + message}>
            <summary>
              <Badge state={status} /> <b>{countText(points)}×</b> <code>{errorLine(message)}</code>
            </summary>
            <p>
              {points > 1 && "For example: "}
              <SettingsList settings={settings} />
            </p>
            {message && <pre tabIndex={0}>{message}</pre>}
          </details>
        ))}
      </div>
      {unlisted > 0 && <p class="note">{plural(unlisted, "other")}: see the measurements below.</p>}
    </Card>
  );
}
