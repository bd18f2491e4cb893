import { type Query, send, target } from "./api/client";
import type { Value } from "./api/types";

export type CsvRow = Record<string, Value | null | undefined>;

export interface LegendEntry {
  label: string;
  /** Empty for a heading. */
  colour: string;
}

export function save(title: string, extension: string, type: string, content: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type }));
  const words =
    title
      .toLowerCase()
      .slice(0, 150)
      .match(/[a-z0-9]+/g) ?? [];
  link.download = `${words.join("-")}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** The figure that the server draws of a route's answer, which is the command line's too. */
export async function saveFigure(route: string, query: Query): Promise<void> {
  const svg = await (await send(target(route, { ...query, format: "svg" }))).text();
  const title = /<title>(.*)<\/title>/s.exec(svg)?.[1]?.replace(/&#\d+;/g, " ");
  save(title ?? route, "svg", "image/svg+xml", svg);
}

function csvCell(value: CsvRow[string]): string {
  // A spreadsheet would run text that starts like a formula.
  const text = typeof value === "string" ? value.replace(/^[=+\-@\t\r]/, "'$&") : `${value ?? ""}`;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

export function saveCsv(title: string, rows: CsvRow[]): void {
  const columns = [...new Set(rows.flatMap((row) => Object.keys(row)))];
  const lines = [columns, ...rows.map((row) => columns.map((column) => row[column]))];
  save(title, "csv", "text/csv", lines.map((line) => `${line.map(csvCell).join(",")}\n`).join(""));
}

function element(name: string, attributes: Record<string, string | number>, text = ""): Element {
  const made = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.textContent = text;
  return made;
}

/** The file stands alone: it has the title, the legend and a white ground. */
export function saveSvg(title: string, chart: Element, legend: LegendEntry[]): void {
  const [color, backgroundColor] = ["#1b2230", "#fff"];
  const width = Math.max(Number(chart.getAttribute("width")), 9.5 * title.length) + 32;
  const top = 44 + 18 * legend.length;
  const height = top + Number(chart.getAttribute("height")) + 16;
  const font = {
    "font-family": "Helvetica, Arial, sans-serif",
    "font-size": 12,
    fill: color,
    color,
  };
  const picture = element("svg", { width, height, viewBox: `0 0 ${width} ${height}`, ...font });
  const placed = element("g", { transform: `translate(16 ${top})` });
  chart.removeAttribute("font-family");
  for (const haloed of chart.querySelectorAll("[stroke^=var]")) {
    haloed.setAttribute("stroke", backgroundColor);
  }
  for (const link of chart.querySelectorAll("[data-link]")) link.removeAttribute("data-link");
  placed.append(chart);
  picture.append(
    element("rect", { width, height, fill: backgroundColor }),
    element("text", { x: 16, y: 26, "font-size": 15, "font-weight": 600 }, title),
    ...legend.flatMap(({ label, colour }, line) => [
      element("rect", { x: 16, y: 38 + 18 * line, width: 10, height: 10, fill: colour || "none" }),
      element("text", { x: 32, y: 47 + 18 * line }, label),
    ]),
    placed,
  );
  // XML has no way to write most control characters, which a name may hold.
  const text = new XMLSerializer().serializeToString(picture).replace(/[^\P{Cc}\t\n\r]/gu, "?");
  save(title, "svg", "image/svg+xml", text);
}
