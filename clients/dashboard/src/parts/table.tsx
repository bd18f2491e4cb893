import { type ComponentChildren, Fragment, type VNode } from "preact";
import type { Settings, Value } from "../api/types";
import { useLimits, useValueLink } from "../limits";
import { efficiencyFill } from "../colours";
import { absent, efficiencyText, statusText } from "../format";

export interface Column<Row> {
  heading: string;
  cell: (row: Row) => ComponentChildren;
  /** `number` is set to the right, and `prose` may wrap. */
  kind?: "number" | "prose";
}

interface TableProps<Row> {
  rows: Row[];
  /** The first names the row. */
  columns: Column<Row>[];
  isMarked?: (row: Row) => boolean;
  /** What stands in place of no rows. */
  empty?: string;
}

export function Table<Row>({ rows, columns, isMarked, empty = "None." }: TableProps<Row>): VNode {
  if (rows.length === 0) return <p class="note">{empty}</p>;
  return (
    <div class="scrolls tall" tabIndex={0}>
      <table class="list">
        <thead>
          <tr>
            {columns.map(({ heading, kind }, position) => (
              <th key={position} scope="col" class={kind}>
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, line) => (
            <tr key={line} class={isMarked?.(row) ? "marked" : undefined}>
              {columns.map(({ cell, kind }, position) =>
                position === 0 ? (
                  <th key={position} scope="row" class={kind}>
                    {cell(row)}
                  </th>
                ) : (
                  <td key={position} class={kind}>
                    {cell(row)}
                  </td>
                ),
              )}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** The keys reach the same through the kernel view's limits, so it is no stop for Tab. */
export function ValueLink({ name, value }: { name: string; value: Value | undefined }): VNode {
  const link = useValueLink();
  return value === undefined ? (
    <>{absent}</>
  ) : (
    <a class="level" href={link(name, value)} tabIndex={-1}>
      {String(value)}
    </a>
  );
}

/** With `only`, just the parameters that it names, and those that a click has limited. */
export function SettingsList({ settings, only }: { settings: Settings; only?: string[] }): VNode {
  const link = useValueLink();
  const limits = useLimits();
  return (
    <span class="settings">
      {Object.entries(settings)
        .filter(([name]) => limits.has(name) || (only?.includes(name) ?? true))
        .map(([name, value]) => (
          <Fragment key={name}>
            <a class="level" href={link(name, value)} tabIndex={-1}>
              {name}=<b>{String(value)}</b>
            </a>{" "}
          </Fragment>
        ))}
    </span>
  );
}

interface MarkProps {
  value: number | null | undefined;
  /** What the words beside it compare it with. */
  threshold?: number;
}

export function EfficiencyMark({ value, threshold }: MarkProps): VNode {
  if (value === null || value === undefined) return <span class="mark">{absent}</span>;
  return (
    <span class="mark" style={{ ...efficiencyFill(value) }}>
      {efficiencyText(value, threshold)}
    </span>
  );
}

const tones: Record<string, string[]> = {
  good: ["ok", "done", "keep"],
  busy: ["running", "switch"],
  warn: ["waiting", "retune", "no agent", "stale", "doubtful"],
  bad: ["failed", "compile_error", "unsupported", "crash", "timeout", "wrong_result"],
};

export function Badge({ state }: { state: string }): VNode {
  const tone = Object.keys(tones).find((name) => tones[name]?.includes(state)) ?? "";
  return <span class={`badge ${tone}`}>{statusText(state)}</span>;
}
