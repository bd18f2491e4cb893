import type { ComponentChildren, VNode } from "preact";
import type { Settings } from "../api/types";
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
}

export function Table<Row>({ rows, columns, isMarked }: TableProps<Row>): VNode {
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

/** With `only`, just the parameters that it names. */
export function SettingsList({ settings, only }: { settings: Settings; only?: string[] }): VNode {
  return (
    <span class="settings">
      {Object.entries(settings)
        .filter(([name]) => only?.includes(name) ?? true)
        .map(([name, value]) => (
          <>
            <code key={name}>
              {name}=<b>{String(value)}</b>
            </code>{" "}
          </>
        ))}
    </span>
  );
}

export function EfficiencyMark({ value }: { value: number | null | undefined }): VNode {
  if (value === null || value === undefined) return <span class="mark">{absent}</span>;
  return (
    <span class="mark" style={{ ...efficiencyFill(value) }}>
      {efficiencyText(value)}
    </span>
  );
}

const tones: Record<string, string[]> = {
  good: ["ok", "done", "keep"],
  busy: ["running", "switch"],
  warn: ["waiting", "retune", "no agent"],
  bad: ["failed", "compile_error", "unsupported", "crash", "timeout", "wrong_result"],
};

export function Badge({ state }: { state: string }): VNode {
  const tone = Object.keys(tones).find((name) => tones[name]?.includes(state)) ?? "";
  return <span class={`badge ${tone}`}>{statusText(state)}</span>;
}
