// The rows of the matrix. Thousands of cells are copied from a few that look alike, which is
// several times faster than rendering each, and lets the browser share their styles.
import type { Cell, Matrix } from "../api/types";
import { efficiencyFill } from "../colours";
import { absent, efficiencyText, own, shortened, timeText } from "../format";

export type Density = "roomy" | "close" | "dense";

export function numberText(value: number | null | undefined, density: Density): string {
  const text = efficiencyText(value);
  return density === "dense" ? text.replace(/^0|(?<=^1\.0)0/, "") : text;
}

export function headingText(name: string, density: Density): string {
  return shortened(name, density === "roomy" ? 48 : 26);
}

/** As `crosstune matrix` judges it. */
export function isNoisy({ interval }: Cell): boolean {
  return interval !== null && interval.high - interval.low >= 0.1;
}

function made<Tag extends "td" | "th" | "span">(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), properties);
}

function cellLike(cell: Cell, density: Density): HTMLElement {
  const { status, efficiency } = cell;
  const words = {
    measured: numberText(efficiency, density),
    failed: density === "roomy" ? "✕ failed" : "✕",
    missing: "?",
  };
  const element = made("td", { className: status, tabIndex: -1, textContent: words[status] });
  element.toggleAttribute("data-noisy", isNoisy(cell));
  if (status === "measured") Object.assign(element.style, efficiencyFill(Number(words.measured)));
  else element.setAttribute("aria-label", status);
  return element;
}

/** What pointing at a cell shows. */
export function describeCell(cell: HTMLElement): void {
  const { source, destination, noisy } = cell.dataset;
  const outcome = cell.getAttribute("aria-label") ?? efficiencyText(Number(cell.textContent));
  if (source !== undefined) {
    cell.title = `${source} → ${destination}: ${outcome}${noisy === undefined ? "" : ", noisy"}`;
  }
}

export function rowsOf(matrix: Matrix, names: string[], density: Density): HTMLElement[] {
  const cells = new Map(names.map((name) => [name, new Map<string, Cell>()]));
  for (const cell of matrix.cells) cells.get(cell.source)?.set(cell.destination, cell);
  const originals = new Map<string, HTMLElement>();
  const copy = (cell: Cell): HTMLElement => {
    const look = `${cell.status} ${cell.efficiency?.toFixed(2)} ${isNoisy(cell)}`;
    const original = originals.get(look) ?? cellLike(cell, density);
    originals.set(look, original);
    const element = original.cloneNode(true) as HTMLElement;
    element.setAttribute("data-source", cell.source);
    element.setAttribute("data-destination", cell.destination);
    return element;
  };
  const diagonal = (name: string): HTMLElement => {
    const time = timeText(own(matrix.best_time_ns, name)).replace(absent, "");
    const textContent = density === "roomy" ? time : "";
    const title = `${name}, with its own best`;
    return made("td", { className: "own", tabIndex: -1, title, textContent });
  };
  return names.map((source) => {
    const row = document.createElement("tr");
    const heading = made("th", { scope: "row", title: source });
    heading.append(made("span", { textContent: headingText(source, density) }));
    const mean = numberText(own(matrix.by_source, source), density);
    row.append(
      heading,
      ...names.map((destination) => {
        const cell = cells.get(source)?.get(destination);
        return cell ? copy(cell) : diagonal(source);
      }),
      made("td", { className: "mean", textContent: mean }),
    );
    return row;
  });
}
