import type { VNode } from "preact";
import { change, linkWith, useAddress } from "../address";
import type { Query } from "../api/client";
import type { HeatMap, HeatMapBand, HeatMapCell } from "../api/types";
import { useReport } from "../api/use_report";
import { efficiencyFill, failedFill } from "../colours";
import { efficiencyText, plural, timeText, valueText } from "../format";
import { limitOptions, limitTo } from "../limits";
import { Card, Loaded } from "../parts/card";
import { Chart, type Drawing, letterWidth, nameAxis } from "../parts/chart";
import { type Choice, Select } from "../parts/fields";
import { Plot } from "../parts/plot";
import { type PlatformsProps, fastestText } from "./bests";

function bandText({ first, last }: HeatMapBand): string {
  return first === last ? valueText(first) : `${valueText(first)} to ${valueText(last)}`;
}

interface Shown {
  x: string;
  y: string;
  platforms: string[];
}

/** Fixes both parameters. Of texts in one band only the ends are known, so those stay free. */
function linkOf(map: HeatMap, shown: Shown, cell: HeatMapCell): string {
  const options = (["x", "y"] as const).flatMap((axis) => {
    const { first = null, last = null } = map[axis][cell[axis]] ?? {};
    if (first !== last && typeof first !== "number") return [];
    return Object.entries(
      limitOptions(shown[axis], limitTo(first === last ? [first] : [first, last])),
    );
  });
  return linkWith(Object.fromEntries(options));
}

function drawing(map: HeatMap, shown: Shown): Drawing {
  const [columns, rows] = [map.x.map(bandText), map.y.map(bandText)];
  const hasFailed = ({ failed, points }: HeatMapCell): boolean => failed === points;
  const fill = (cell: HeatMapCell): typeof failedFill =>
    hasFailed(cell) ? failedFill : efficiencyFill(cell.efficiency);
  const describe = (cell: HeatMapCell): string =>
    `${shown.x} = ${columns[cell.x]}\n${shown.y} = ${rows[cell.y]}\n` +
    `fastest ${timeText(cell.time_ns)}\n${cell.failed} of ${plural(cell.points, "point")} failed`;
  const longest = Math.min(Math.max(...columns.map(({ length }) => length)), 18);
  return (room) => {
    const marginLeft = nameAxis(rows, 130).margin + 24;
    const count = columns.length * shown.platforms.length;
    const cellWidth = Math.min(Math.max((room - marginLeft - 8) / count, 16), 110);
    const cellHeight = rows.length > 16 ? 18 : 34;
    const slanted = longest * letterWidth + 6 > cellWidth;
    const marginBottom = slanted ? 44 + 5 * longest : 44;
    const at = { x: "x", y: "y", fx: "platform" };
    const axis = (label: string, texts: string[]): object => ({
      ...{ type: "band", label, padding: 0.05, tickSize: 0, domain: [...texts.keys()] },
      tickFormat: (index: number) => texts[index]?.slice(0, 18),
    });
    return {
      ...{ marginLeft, marginBottom, marginRight: 8 },
      width: marginLeft + 8 + cellWidth * count,
      height: 28 + marginBottom + cellHeight * rows.length,
      x: { ...axis(shown.x, columns), tickRotate: slanted ? -45 : 0 },
      y: { ...axis(shown.y, rows), reverse: true },
      fx: { ...nameAxis(shown.platforms, cellWidth * columns.length).scale, padding: 0.04 },
      color: { type: "identity" },
      marks: [
        Plot.cell(map.cells, {
          ...at,
          fill: (cell: HeatMapCell) => fill(cell).background,
          href: (cell: HeatMapCell) => linkOf(map, shown, cell),
          title: describe,
          rx: 2,
        }),
        Plot.text(map.cells, {
          ...at,
          text: (cell: HeatMapCell) =>
            hasFailed(cell) ? "✕" : cellWidth < 36 ? "" : efficiencyText(cell.efficiency),
          fill: (cell: HeatMapCell) => fill(cell).color,
          pointerEvents: "none",
        }),
      ],
    };
  };
}

export function HeatMapCard({ platforms, focus, query }: PlatformsProps & { query: Query }): VNode {
  const { options } = useAddress();
  const { varied } = focus;
  const x = varied.find((name) => name === options.get("x")) ?? varied[0];
  const rest = varied.filter((name) => name !== x);
  const y = rest.find((name) => name === options.get("y")) ?? rest[0];
  const others = platforms.map(({ platform }) => platform).filter((one) => one !== focus.platform);
  const beside = others.find((name) => name === options.get("beside")) ?? "";
  const names = [focus.platform, beside].filter(Boolean);
  const question = y === undefined ? null : { ...query, platforms: names.join(","), x, y };
  const report = useReport("heatmap", question, { keeps: true });
  const title = "Heat map";
  if (x === undefined || y === undefined) {
    return <Card title={title} note="This needs two parameters that vary." />;
  }
  const select = (label: string, key: string, value: string, choices: Choice[]): VNode => (
    <Select
      {...{ label, value, choices }}
      onChange={(name) => change({ x, y, [key]: name }, true)}
    />
  );
  // Until the answer comes, the chart is that of the question before.
  const asked = report.query ?? {};
  const shown = {
    x: `${asked.x}`,
    y: `${asked.y}`,
    platforms: `${asked.platforms}`.split(","),
  };
  return (
    <Loaded report={report}>
      {(map) => (
        <Chart
          title={title}
          note="The fastest point with each pair of values. Click a cell to fix both."
          controls={
            <>
              {select("Across", "x", x, varied)}
              {select("Up", "y", y, rest)}
              {others.length > 0 && select("Beside", "beside", beside, [["", "None"], ...others])}
            </>
          }
          legend={[
            { label: `Speed, as a share of the platform's ${fastestText(focus)}:`, colour: "" },
            ...[0, 0.25, 0.5, 0.7, 0.85, 1].map((share) => ({
              label: efficiencyText(share),
              colour: efficiencyFill(share).background,
            })),
            { label: "all failed", colour: failedFill.background },
          ]}
          draw={drawing(map, shown)}
          csv={() =>
            map.cells.map(({ platform, x: column, y: row, ...outcome }) => ({
              platform,
              [`param:${shown.x}`]: map.x.map(bandText)[column],
              [`param:${shown.y}`]: map.y.map(bandText)[row],
              ...outcome,
            }))
          }
        />
      )}
    </Loaded>
  );
}
