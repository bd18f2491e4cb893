// A table and not a chart, so that headings stay in view, and keys and screen readers work.
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Cell, Matrix } from "../api/types";
import { efficiencyFill, efficiencyGradient } from "../colours";
import { absent, byName, efficiencyText, own, shortened, timeText } from "../format";
import { change } from "../address";

type Density = "roomy" | "close" | "dense";

function densityOf(platforms: number): Density {
  if (platforms <= 7) return "roomy";
  return platforms <= 20 ? "close" : "dense";
}

function numberText(value: number | null | undefined, density: Density): string {
  const text = efficiencyText(value);
  return density === "dense" ? text.replace(/^0|(?<=^1\.0)0/, "") : text;
}

/** As `crosstune matrix` judges it. */
function isNoisy({ interval }: Cell): boolean {
  return interval !== null && interval.high - interval.low >= 0.1;
}

function cellView(cell: Cell, density: Density): VNode {
  const { source, destination, status, efficiency } = cell;
  const outcome = status === "measured" ? efficiencyText(efficiency) : status;
  const words = { failed: density === "roomy" ? "✕ failed" : "✕", missing: "?" };
  return (
    <td
      class={status}
      tabIndex={-1}
      data-source={source}
      data-destination={destination}
      data-noisy={isNoisy(cell) || undefined}
      title={`${source} → ${destination}: ${outcome}${isNoisy(cell) ? ", noisy" : ""}`}
      aria-label={status === "measured" ? undefined : status}
      style={status === "measured" ? { ...efficiencyFill(efficiency ?? 0) } : undefined}
    >
      {status === "measured" ? numberText(efficiency, density) : words[status]}
    </td>
  );
}

function tableOf(matrix: Matrix): VNode {
  const names = [...matrix.platforms].sort(byName);
  const density = densityOf(names.length);
  const rows = new Map(names.map((name) => [name, new Map<string, Cell>()]));
  for (const cell of matrix.cells) rows.get(cell.source)?.set(cell.destination, cell);
  const mean = (value: number | null | undefined): VNode => (
    <td class="mean">{numberText(value, density)}</td>
  );
  const heading = (name: string, scope: "col" | "row"): VNode => (
    <th scope={scope} title={name}>
      <span>{shortened(name, density === "roomy" ? 48 : 26)}</span>
    </th>
  );
  const diagonal = (name: string): VNode => (
    <td class="own" tabIndex={-1} title={`${name}, with its own best`}>
      {density === "roomy" && timeText(own(matrix.best_time_ns, name)).replace(absent, "")}
    </td>
  );
  return (
    <table class={`matrix ${density}`} role="grid" aria-label="Sources by destinations">
      <thead>
        <tr>
          <td class="corner">
            <span>run on →</span>
            <span>tuned on ↓</span>
          </td>
          {names.map((name) => heading(name, "col"))}
          <th scope="col" class="mean">
            <span>Mean</span>
          </th>
        </tr>
      </thead>
      <tbody>
        {names.map((source) => (
          <tr key={source}>
            {heading(source, "row")}
            {names.map((destination) => {
              const cell = rows.get(source)?.get(destination);
              return cell ? cellView(cell, density) : diagonal(source);
            })}
            {mean(own(matrix.by_source, source))}
          </tr>
        ))}
      </tbody>
      <tfoot>
        <tr>
          <th scope="row">Mean</th>
          {names.map((destination) => mean(own(matrix.by_destination, destination)))}
          {mean(matrix.score)}
        </tr>
      </tfoot>
    </table>
  );
}

const steps: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  Home: [0, -Infinity],
  End: [0, Infinity],
  PageUp: [-10, 0],
  PageDown: [10, 0],
};

function cellAt({ target }: Event): HTMLTableCellElement | null {
  return (target as Element).closest<HTMLTableCellElement>("td[tabindex]");
}

function openCell(event: Event): void {
  const { source, destination } = cellAt(event)?.dataset ?? {};
  if (source !== undefined) change({ source, destination });
}

function onKey(event: KeyboardEvent): void {
  const cell = cellAt(event);
  const rows = cell?.closest("tbody")?.rows;
  const step = steps[event.key];
  if (!cell || !rows || event.altKey) return;
  if (event.key === "Enter" || event.key === " ") {
    event.preventDefault();
    openCell(event);
  } else if (step) {
    event.preventDefault();
    const within = (position: number): number => Math.min(Math.max(position, 0), rows.length - 1);
    const row = (cell.parentElement as HTMLTableRowElement).sectionRowIndex;
    rows[within(row + step[0])]?.cells[1 + within(cell.cellIndex - 1 + step[1])]?.focus();
  }
}

/** The whole grid is one stop for the Tab key. */
function makeTabStop(frame: Element, cell: HTMLElement | null | undefined): void {
  if (!cell) return;
  frame.querySelector("td[tabindex='0']")?.setAttribute("tabindex", "-1");
  cell.tabIndex = 0;
}

/** Highlights the headings of a cell, which in a large grid are far from it. */
function markHeadings(frame: Element, cell: HTMLTableCellElement | null): void {
  for (const heading of frame.querySelectorAll(".lit")) heading.classList.remove("lit");
  cell?.parentElement?.firstElementChild?.classList.add("lit");
  cell?.closest("table")?.rows[0]?.cells[cell.cellIndex]?.classList.add("lit");
}

/** The browser takes a cell under the sticky headings and means for one that is in view. */
function uncover(frame: Element, cell: HTMLTableCellElement | null): void {
  const [head, foot] = ["thead td", "tfoot td:last-child"].map((corner) =>
    frame.querySelector(corner)?.getBoundingClientRect(),
  );
  if (!cell || !head || !foot) return;
  const { left, right, top, bottom } = cell.getBoundingClientRect();
  frame.scrollBy(
    Math.min(left - head.right, 0) || Math.max(right - foot.left, 0),
    Math.min(top - head.bottom, 0) || Math.max(bottom - foot.top, 0),
  );
}

export function Grid({ matrix, open }: { matrix: Matrix; open: Cell | undefined }): VNode {
  const frame = useRef<HTMLDivElement>(null);
  // Thousands of cells are drawn once for each answer. The open cell and the focus are set after.
  const table = useMemo(() => tableOf(matrix), [matrix]);
  useLayoutEffect(() => {
    if (!frame.current) return;
    const cells = [...frame.current.querySelectorAll<HTMLElement>("td[data-source]")];
    const chosen = cells.find(
      ({ dataset }) => dataset.source === open?.source && dataset.destination === open?.destination,
    );
    const stop = frame.current.querySelector<HTMLElement>("td[tabindex='0']");
    makeTabStop(frame.current, chosen ?? stop ?? cells[0]);
    chosen?.setAttribute("aria-selected", "true");
    return () => chosen?.removeAttribute("aria-selected");
  }, [table, open]);
  return (
    <div
      class="scrolls matrix-frame"
      ref={frame}
      onClick={openCell}
      onKeyDown={onKey}
      onMouseOver={(event) => markHeadings(event.currentTarget, cellAt(event))}
      onMouseLeave={(event) => markHeadings(event.currentTarget, null)}
      onFocusIn={(event) => {
        makeTabStop(event.currentTarget, cellAt(event));
        if (cellAt(event)?.matches(":focus-visible")) uncover(event.currentTarget, cellAt(event));
        markHeadings(event.currentTarget, cellAt(event));
      }}
    >
      {table}
    </div>
  );
}

export function Key({ matrix }: { matrix: Matrix }): VNode {
  return (
    <ul class="legend">
      <li>
        0 <span class="swatch scale" style={{ background: efficiencyGradient }} /> 1
      </li>
      <li>
        <span class="swatch failed" /> failed, counts as 0
      </li>
      <li>
        <span class="swatch missing" /> not run, left out
      </li>
      {matrix.cells.some(isNoisy) && (
        <li>
          <span class="swatch noisy">0.90</span> noisy
        </li>
      )}
    </ul>
  );
}
