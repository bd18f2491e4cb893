// The matrix as files.
import * as Plot from "@observablehq/plot";
import type { Cell, Matrix } from "../api/types";
import { type Fill, efficiencyFill } from "../colours";
import { type CsvRow, saveSvg } from "../download";
import { byName, efficiencyText, own, settingsText } from "../format";
import { nameAxis, render } from "../parts/chart";

export function csvOf(matrix: Matrix): CsvRow[] {
  return matrix.cells.map((cell) => ({
    source: cell.source,
    destination: cell.destination,
    status: cell.status,
    efficiency: cell.efficiency,
    low: cell.interval?.low,
    high: cell.interval?.high,
    settings: settingsText(cell.settings),
    reason: cell.reason,
  }));
}

interface Tile extends Fill {
  source: string;
  destination: string;
  text: string;
}

const unfilled: Fill = { background: "none", color: "currentColor" };

function tileOf({ source, destination, status, efficiency }: Cell): Tile {
  const looks = {
    measured: { ...efficiencyFill(efficiency ?? 0), text: efficiencyText(efficiency) },
    failed: { background: "#2b2f38", color: "#fff", text: "failed" },
    missing: { ...unfilled, text: "not run" },
  };
  return { source, destination, ...looks[status] };
}

export function savePicture(title: string, matrix: Matrix): void {
  const names = [...matrix.platforms].sort(byName);
  // The space keeps it apart from a platform of that name.
  const margin = "Mean ";
  const mean = (source: string, destination: string, value: number | null | undefined): Tile => ({
    source,
    destination,
    text: efficiencyText(value),
    ...unfilled,
  });
  const tiles = [
    ...matrix.cells.map(tileOf),
    ...names.map((name) => mean(name, margin, own(matrix.by_source, name))),
    ...names.map((name) => mean(margin, name, own(matrix.by_destination, name))),
    mean(margin, margin, matrix.score),
  ];
  const axis = nameAxis([...names, margin], 320);
  const slant = 0.75 * axis.margin;
  const at = { x: "destination", y: "source" };
  const chart = render(title, {
    marginLeft: axis.margin + 20,
    marginTop: slant + 30,
    marginRight: Math.max(slant - 56, 0),
    marginBottom: 0,
    width: axis.margin + 20 + 56 * (names.length + 1) + Math.max(slant - 56, 0),
    height: slant + 30 + 34 * (names.length + 1),
    x: { ...axis.scale, axis: "top", tickRotate: -45, label: "run on", padding: 0.04 },
    y: { ...axis.scale, label: "tuned on", padding: 0.06 },
    color: { type: "identity" },
    marks: [
      Plot.cell(tiles, { ...at, fill: "background", rx: 3 }),
      Plot.text(tiles, { ...at, text: "text", fill: "color" }),
    ],
  });
  saveSvg(title, chart, []);
}
