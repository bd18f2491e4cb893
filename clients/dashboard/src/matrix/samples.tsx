import { Plot } from "../parts/plot";
import type { VNode } from "preact";
import type { Query } from "../api/client";
import type { Cell, Matrix, Measurement, Settings } from "../api/types";
import { useReport } from "../api/use_report";
import { accent, contrast } from "../colours";
import { own, timeText, timeUnit } from "../format";
import { Loaded } from "../parts/card";
import { Chart, type Drawing, countScale } from "../parts/chart";
import { type Selection, queryOf } from "../selection";

interface SamplesProps {
  matrix: Matrix;
  selection: Selection;
  cell: Cell;
}

/** The two behind the cell: from the latest round that has both, or else the fastest of each. */
function pairOf(carried: Measurement[], native: Measurement[]): Measurement[] {
  for (const one of carried) {
    const other = native.find(({ round }) => round !== null && round === one.round);
    if (other) return [one, other];
  }
  const fastest = (all: Measurement[]): Measurement[] =>
    [...all].sort((a, b) => (a.time_ns ?? 0) - (b.time_ns ?? 0)).slice(0, 1);
  return [...fastest(carried), ...fastest(native)];
}

function SamplesChart({ cell, pair }: { cell: Cell; pair: Measurement[] }): VNode {
  const sides = pair.map((measurement, side) => ({
    ...measurement,
    label: `Tuned on ${side === 0 ? cell.source : cell.destination}`,
    colour: side === 0 ? contrast : accent,
  }));
  const samples = sides.flatMap(({ samples_ns, label, colour }) =>
    samples_ns.map((time_ns, index) => ({ label, colour, sample: index + 1, time_ns })),
  );
  const [unit, nanoseconds] = timeUnit(Math.max(...sides.map((side) => side.time_ns ?? 0)));
  const y = ({ time_ns }: { time_ns: number | null }): number => (time_ns ?? 0) / nanoseconds;
  const draw: Drawing = () => ({
    height: 200,
    x: countScale("Sample", Math.max(...pair.map((side) => side.samples_ns.length))),
    y: { label: `Time (${unit})`, zero: true, grid: true, nice: true },
    color: { type: "identity" },
    marks: [
      Plot.ruleY(sides, { y, stroke: "colour", strokeDasharray: "4 3" }),
      Plot.dot(samples, {
        x: "sample",
        y,
        fill: "colour",
        r: 3,
        title: (sample: (typeof samples)[0]) => `${sample.label}\n${timeText(sample.time_ns)}`,
        tip: true,
      }),
    ],
  });
  const interleaved = pair[0]?.round !== null && pair[0]?.round === pair[1]?.round;
  const origin = interleaved ? "From one interleaved round." : "Timed apart.";
  return (
    <Chart
      title={`Samples on ${cell.destination}`}
      note={samples.length > 0 ? origin : "The imported file has times, and no samples."}
      legend={sides.map((s) => ({ label: `${s.label}: ${timeText(s.time_ns)}`, colour: s.colour }))}
      draw={draw}
      csv={() => samples.map(({ label, sample, time_ns }) => ({ label, sample, time_ns }))}
    />
  );
}

export function Samples({ matrix, selection, cell }: SamplesProps): VNode {
  const question = (settings: Settings | undefined): Query => ({
    ...queryOf(selection),
    platforms: cell.destination,
    settings: JSON.stringify(settings),
    status: "ok",
    order: "newest",
  });
  const carried = useReport("measurements", question(cell.settings));
  const native = useReport("measurements", question(own(matrix.bests, cell.destination)));
  const pair =
    carried.data && native.data && pairOf(carried.data.measurements, native.data.measurements);
  return (
    <Loaded report={{ data: pair, error: carried.error ?? native.error }}>
      {(data) => <SamplesChart cell={cell} pair={data} />}
    </Loaded>
  );
}
