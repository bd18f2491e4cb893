// A table and not a chart, so that headings stay in view, and keys and screen readers work.
import type { VNode } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Cell, Matrix } from "../api/types";
import { efficiencyGradient } from "../colours";
import { byName, own } from "../format";
import { change } from "../address";
import { type Density, describeCell, headingText, isNoisy, numberText, rowsOf } from "./cells";

function densityOf(platforms: number): Density {
  if (platforms <= 7) return "roomy";
  return platforms <= 20 ? "close" : "dense";
}

/** With no rows. */
function tableOf(matrix: Matrix, names: string[]): VNode {
  const density = densityOf(names.length);
  const mean = (value: number | null | undefined): VNode => (
    <td class="mean">{numberText(value, density)}</td>
  );
  return (
    <table class={`matrix ${density}`} role="grid" aria-label="Sources by destinations">
      <thead>
        <tr>
          <td class="corner">
            <span>run on →</span>
            <span>tuned on ↓</span>
          </td>
          {names.map((name) => (
            <th key={name} scope="col" title={name}>
              <span>{headingText(name, density)}</span>
            </th>
          ))}
          <th scope="col" class="mean">
            <span>Mean</span>
          </th>
        </tr>
      </thead>
      <tbody />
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
  if (cell) describeCell(cell);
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
  const names = useMemo(() => [...matrix.platforms].sort(byName), [matrix]);
  // Thousands of cells are drawn once for each answer. The open cell and the focus are set after.
  useLayoutEffect(() => {
    const body = frame.current?.querySelector("tbody");
    const focused = body?.querySelector<HTMLTableCellElement>(":focus");
    const row = focused?.closest("tr")?.sectionRowIndex ?? -1;
    const column = focused?.cellIndex ?? -1;
    body?.replaceChildren(...rowsOf(matrix, names, densityOf(names.length)));
    body?.rows[row]?.cells[column]?.focus();
  }, [matrix, names]);
  useLayoutEffect(() => {
    if (!frame.current) return;
    const row = open && frame.current.querySelector("tbody")?.rows[names.indexOf(open.source)];
    const chosen = open && row?.cells[1 + names.indexOf(open.destination)];
    const first = frame.current.querySelector<HTMLElement>("td[data-source]");
    const stop = frame.current.querySelector<HTMLElement>("td[tabindex='0']");
    makeTabStop(frame.current, chosen ?? stop ?? first);
    chosen?.setAttribute("aria-selected", "true");
    return () => chosen?.removeAttribute("aria-selected");
  }, [names, open]);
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
      {tableOf(matrix, names)}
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
