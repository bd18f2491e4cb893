import { Plot } from "../parts/plot";
import type { VNode } from "preact";
import type { Rate, RooflineReport } from "../api/types";
import { useReport } from "../api/use_report";
import { legendOf, seriesColours } from "../colours";
import { saveFigure } from "../download";
import { absent, byName, own, percentText, problemText, roundedText } from "../format";
import { Card, Loaded } from "../parts/card";
import { Chart, type Drawing, logScale } from "../parts/chart";
import { CopyLine, Select } from "../parts/fields";
import { Table } from "../parts/table";
import { change, useAddress } from "../address";
import type { Selection } from "../selection";
import { useCommand } from "../welcome";

/** Work per nanosecond is gigabytes or GFLOP per second. */
function pointOf({
  kernel,
  problem,
  platform,
  time_ns,
  bytes,
  flops,
  roofline_time_ns: bound,
}: Rate): Point {
  return {
    kernel,
    problem: problemText(problem),
    platform,
    flops_per_byte: bytes && flops ? flops / bytes : null,
    gb_per_second: bytes ? bytes / time_ns : null,
    gflop_per_second: flops ? flops / time_ns : null,
    share_of_roof: bound && bound / time_ns,
  };
}

type Point = Record<"kernel" | "problem" | "platform", string> &
  Record<"flops_per_byte" | "gb_per_second" | "gflop_per_second" | "share_of_roof", number | null>;

function drawing(
  roofs: Record<string, number>,
  points: Point[],
  colour: (kernel: string) => string,
): Drawing {
  const bandwidth = (roofs.bandwidth ?? NaN) / 1e9;
  const ceilings = (["fp32", "fp64"] as const).flatMap((name) => {
    const rate = roofs[name];
    return rate
      ? [{ rate: rate / 1e9, text: `${name.toUpperCase()} ${roundedText(rate / 1e9)} GFLOP/s` }]
      : [];
  });
  type Ceiling = (typeof ceilings)[0];
  const placed = points.filter((point) => point.flops_per_byte);
  const intensities = placed.map((point) => point.flops_per_byte ?? 1);
  const top = Math.max(...ceilings.map(({ rate }) => rate), 1);
  const ridge = top / bandwidth || 1;
  const left = Math.min(ridge / 100, ...intensities) / 2;
  const right = Math.max(ridge * 5, ...intensities) * 2;
  const slope = bandwidth ? [left, ridge].map((x) => ({ x, y: x * bandwidth })) : [];
  const rates = [
    top,
    left * bandwidth || top / 100,
    ...placed.map((p) => p.gflop_per_second ?? top),
  ];
  const describe = (point: Point): string =>
    `${point.kernel} ${point.problem}\n${point.platform}\n${percentText(point.share_of_roof)} of the roof`;
  return () => ({
    height: 340,
    x: logScale("FLOP per byte", left, right),
    y: logScale("GFLOP/s", Math.min(...rates) / 1.5, Math.max(...rates) * 2),
    color: { type: "identity" },
    marks: [
      Plot.line(slope, { x: "x", y: "y", strokeWidth: 2 }),
      Plot.ruleY(ceilings, {
        y: "rate",
        x1: (c: Ceiling) => Math.max(c.rate / bandwidth || left, left),
        x2: right,
        strokeWidth: 2,
      }),
      Plot.text(ceilings, { y: "rate", text: "text", frameAnchor: "right", dy: -9, dx: -4 }),
      Plot.text(slope.slice(1), {
        x: ({ x }: { x: number }) => x / 1.8,
        y: ({ y }: { y: number }) => y / 1.8,
        text: () => `${roundedText(bandwidth)} GB/s`,
        textAnchor: "end",
        dx: -8,
        dy: -6,
      }),
      Plot.dot(placed, {
        x: "flops_per_byte",
        y: "gflop_per_second",
        fill: ({ kernel }: Point) => colour(kernel),
        fillOpacity: 0.85,
        r: 5.5,
        title: describe,
        tip: true,
      }),
    ],
  });
}

function Rates({ points, kernel }: { points: Point[]; kernel: string | undefined }): VNode {
  const text = (value: number | null): string => (value ? roundedText(value) : absent);
  return (
    <Card
      title="Rates reached"
      note="The work that each kernel declares, over its best time."
      csv={() => points}
    >
      <Table
        rows={points}
        isMarked={(point) => point.kernel === kernel}
        columns={[
          {
            heading: "Kernel",
            kind: "prose",
            cell: (p) => (
              <>
                {p.kernel} <span class="note">{p.problem}</span>
              </>
            ),
          },
          { heading: "Platform", kind: "prose", cell: (p) => p.platform },
          { heading: "GB/s", kind: "number", cell: (p) => text(p.gb_per_second) },
          { heading: "GFLOP/s", kind: "number", cell: (p) => text(p.gflop_per_second) },
          { heading: "Of the roof", kind: "number", cell: (p) => percentText(p.share_of_roof) },
        ]}
      />
    </Card>
  );
}

interface BodyProps {
  devices: RooflineReport["devices"];
  rates: Rate[];
  kernel: string | undefined;
}

function Body({ devices, rates, kernel }: BodyProps): VNode {
  const command = useCommand();
  const wanted = useAddress().options.get("device");
  const names = Object.keys(devices).sort(byName);
  const device =
    names.find((name) => name === wanted) ??
    names.find((name) => rates.some((rate) => rate.device === name && rate.kernel === kernel)) ??
    names[0];
  if (device === undefined) {
    return (
      <Card title="Roofline" note="No device's roofs have been measured. To measure them:">
        <CopyLine text={command("roofline")} />
      </Card>
    );
  }
  const points = rates.filter((rate) => rate.device === device).map(pointOf);
  const kernels = [...new Set(points.filter((p) => p.flops_per_byte).map((p) => p.kernel))];
  const colour = seriesColours(kernels, kernel);
  const roofs = own(devices, device) ?? {};
  return (
    <div class="columns">
      <Chart
        title="Roofline"
        note="Each kernel's best on each platform of the device. A problem that fits in cache can pass the roof."
        controls={
          <Select
            label="Device"
            value={device}
            choices={names}
            onChange={(name) => change({ device: name }, true)}
          />
        }
        legend={legendOf(kernels, colour)}
        draw={drawing(roofs, points, colour)}
        onSaveSvg={() => saveFigure("roofline", { device })}
        csv={() => [
          ...Object.entries(roofs).map(([roof, per_second]) => ({ roof, per_second })),
          ...points,
        ]}
      />
      {points.length > 0 && <Rates points={points} kernel={kernel} />}
    </div>
  );
}

export function Roofline({ selection }: { selection: Selection }): VNode {
  const roofs = useReport("roofline");
  const rates = useReport("rates");
  const data = roofs.data && rates.data && { ...roofs.data, ...rates.data };
  return (
    <Loaded report={{ data, error: roofs.error ?? rates.error }}>
      {(both) => <Body {...both} kernel={selection.entry?.name} />}
    </Loaded>
  );
}
