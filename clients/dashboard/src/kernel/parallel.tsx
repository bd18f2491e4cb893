import type { Markish } from "@observablehq/plot";
import type { VNode } from "preact";
import type { PlatformSummary, SampledPoint, SummaryReport } from "../api/types";
import {
  type Level,
  type Limits,
  allows,
  limitOptions,
  limitTo,
  useLimits,
  useValueLink,
} from "../limits";
import { Plot } from "../parts/plot";
import { addBrush } from "./brush";
import { failure, lineColour, neutral } from "../colours";
import {
  byName,
  countText,
  efficiencyText,
  own,
  plural,
  shortened,
  statusText,
  timeText,
  valueText,
} from "../format";
import { Card } from "../parts/card";
import { Chart, type Drawing, type Picture, letterWidth } from "../parts/chart";
import { Select } from "../parts/fields";
import { change, useAddress } from "../address";
import type { FocusProps } from "./bests";
import { fastestNs } from "./search";

interface Axis {
  name: string;
  /** In a point's `values`. */
  position: number;
  /** Where each value stands, from 0 to 1. */
  heights: Map<Level, number>;
}

interface Line {
  point: SampledPoint;
  speed: number;
  rank: number;
}

/** Of one parameter's values, by the server. */
const mostListed = 200;

const highlights: Record<string, [label: string, test: (line: Line) => boolean]> = {
  "": ["All points", () => true],
  "0.75": ["Within 25% of the fastest", ({ speed }) => speed >= 0.75],
  "0.9": ["Within 10% of the fastest", ({ speed }) => speed >= 0.9],
  failed: ["Failures", ({ speed }) => speed === 0],
};

function byValue(a: Level, b: Level): number {
  return typeof a === "number" && typeof b === "number" ? a - b : byName(String(a), String(b));
}

/** They hold the values outside the limits too, so that a limit can be dragged wider again. */
function axesOf({ parameters, values: all }: SummaryReport, focus: PlatformSummary): Axis[] {
  return parameters
    .map((name, position) => {
      const sampled = focus.sample.map((point) => point.values[position] ?? null);
      const values = [...new Set([...(own(all, name) ?? []), ...sampled])];
      const last = values.length - 1;
      return {
        name,
        position,
        heights: new Map(values.sort(byValue).map((v, i) => [v, i / last])),
      };
    })
    .filter(({ name, heights }) => focus.varied.includes(name) && heights.size > 1);
}

/** Slowest first, so that the fastest lie on top. */
function linesOf(focus: PlatformSummary): Line[] {
  const speed = ({ time_ns }: SampledPoint): number => (time_ns ? fastestNs(focus) / time_ns : 0);
  return focus.sample.map((point, rank) => ({ point, rank, speed: speed(point) })).reverse();
}

function lineMark(
  axes: Axis[],
  lines: Line[],
  style: (line: Line) => string,
  opacity: number,
  width: number,
): Markish {
  const vertices = lines.flatMap((line) => {
    // Lines with the same two values would hide each other, so each is set a little aside.
    const aside = line.rank === 0 ? 0 : 0.04 * (((line.rank * 0.618) % 1) - 0.5);
    const heights = axes.map(
      (a) => (a.heights.get(line.point.values[a.position] ?? null) ?? 0) + aside,
    );
    return [...heights, line.speed].map((y, x) => ({ x, y, z: line.rank, colour: style(line) }));
  });
  const look = { strokeOpacity: opacity, strokeWidth: width, curve: "monotone-x" } as const;
  return Plot.line(vertices, { x: "x", y: "y", z: "z", stroke: "colour", ...look });
}

interface Tick {
  x: number;
  y: number;
  text: string;
  name: string;
  value: Level;
}

/** The stretches of the axes that the limits leave. */
function bandsOf(axes: Axis[], limits: Limits): { x: number; y1: number; y2: number }[] {
  return axes.flatMap(({ name, heights }, x) => {
    const limit = limits.get(name);
    const half = Math.min(0.5 / (heights.size - 1), 0.03);
    const allowed = [...heights].filter(([value]) => limit && allows(limit, value));
    const ends = allowed.map(([, y]) => ({ x, y1: y - half, y2: y + half }));
    const [first, last] = [ends[0], ends.at(-1)];
    return first && last && limit?.values.length === 0 ? [{ ...first, y2: last.y2 }] : ends;
  });
}

function ticksOf(axes: Axis[]): Tick[] {
  return axes.flatMap(({ name, heights }, x) =>
    [...heights]
      .filter((_, index) => index % Math.ceil(heights.size / 16) === 0)
      .map(([value, y]) => ({ x, y, name, value, text: shortened(valueText(value), 16) })),
  );
}

function describe(axes: Axis[], { point }: Line): string {
  const outcome = point.time_ns ? timeText(point.time_ns) : statusText(point.status);
  return [outcome, ...axes.map((a) => `${a.name} = ${valueText(point.values[a.position])}`)].join(
    "\n",
  );
}

function drawing(
  axes: Axis[],
  lines: Line[],
  isHighlighted: (line: Line) => boolean,
  limits: Limits,
  link: (name: string, value: Level) => string,
): Drawing {
  const names = [...axes.map(({ name }) => name), "speed"];
  const colour = ({ speed }: Line): string => (speed ? lineColour(speed) : failure);
  const firstLabels = ticksOf(axes.slice(0, 1)).map(({ text }) => text.length);
  const lit = lines.filter(isHighlighted);
  const halo = { fill: "currentColor", stroke: "var(--plot-background, none)", strokeWidth: 4 };
  return (room) => {
    const width = Math.max(room, 84 * names.length);
    const letters = Math.floor((width - 120) / axes.length / letterWidth);
    return {
      width,
      height: 380,
      marginLeft: Math.max(64, 16 + letterWidth * Math.max(...firstLabels)),
      marginRight: 56,
      marginBottom: 12,
      marginTop: 34,
      x: { axis: null, domain: [0, axes.length] },
      y: { axis: null, domain: [-0.03, 1.03] },
      color: { type: "identity" },
      marks: [
        lineMark(
          axes,
          lines.filter((line) => !isHighlighted(line)),
          () => neutral,
          0.08,
          1,
        ),
        lineMark(axes, lit, colour, lit.length > 100 ? 0.4 : 0.75, 1.25),
        lineMark(
          axes,
          lit.filter(({ rank, speed }) => rank === 0 && speed > 0),
          () => "currentColor",
          1,
          2.5,
        ),
        Plot.ruleX(names.keys(), { strokeOpacity: 0.5 }),
        Plot.ruleX(bandsOf(axes, limits), {
          x: "x",
          y1: "y1",
          y2: "y2",
          strokeWidth: 12,
          strokeOpacity: 0.3,
        }),
        Plot.text(names, {
          x: (_: string, index: number) => index,
          text: (name: string) => shortened(name, Math.min(letters, 17)),
          frameAnchor: "top",
          dy: -22,
          fontWeight: 600,
        }),
        Plot.text(ticksOf(axes), {
          x: "x",
          y: "y",
          text: "text",
          href: ({ name, value }: Tick) => link(name, value),
          dx: -8,
          textAnchor: "end",
          fontSize: 11,
          ...halo,
        }),
        Plot.text([0, 0.25, 0.5, 0.75, 1], {
          x: () => axes.length,
          y: Plot.identity,
          text: efficiencyText,
          dx: 6,
          textAnchor: "start",
          fontSize: 11,
        }),
        Plot.tip(
          lit,
          Plot.pointer({
            x: () => axes.length,
            y: "speed",
            title: (line: Line) => describe(axes, line),
          }),
        ),
      ],
    };
  };
}

export function ParallelCoordinates({
  summary,
  focus,
}: FocusProps & { summary: SummaryReport }): VNode {
  const { parameters } = summary;
  const wanted = useAddress().options.get("highlight") ?? "";
  const chosen = Object.hasOwn(highlights, wanted) ? wanted : "";
  const limits = useLimits();
  const link = useValueLink();
  const title = "Parallel coordinates";
  const axes = axesOf(summary, focus);
  if (axes.length === 0) return <Card title={title} note="No parameter has two values yet." />;
  const lines = linesOf(focus);
  const isHighlighted = highlights[chosen]?.[1] ?? (() => true);
  const onDrawn = (picture: Picture): void =>
    addBrush(picture, axes.length, (position, low, high) => {
      const { name = "", heights = [] } = axes[position] ?? {};
      const levels = [...heights].filter(([, y]) => y >= low && y <= high).map(([level]) => level);
      const limit = limitTo(levels);
      // Of many values only some are listed, and a list of those would leave the others out.
      if ((limit.values?.length ?? 0) <= 1 || [...heights].length < mostListed) {
        change(limitOptions(name, limit));
      }
    });
  const drawn =
    lines.length < focus.points
      ? `${lines.length} of the ${countText(focus.points)} points on ${focus.platform}: the fastest, and the rest evenly by rank`
      : `The ${plural(lines.length, "point")} on ${focus.platform}`;
  return (
    <Chart
      title={title}
      note={`${drawn}. Drag along a parameter's axis to limit it. Point at the speed axis for a line's settings.`}
      onDrawn={onDrawn}
      controls={
        <Select
          label="Show"
          value={chosen}
          choices={Object.entries(highlights).map(([value, [label]]) => [value, label])}
          onChange={(highlight) => change({ highlight }, true)}
        />
      }
      legend={[
        { label: "fastest", colour: "currentColor" },
        { label: "fast", colour: lineColour(1) },
        { label: "slow", colour: lineColour(0) },
        { label: "failed", colour: failure },
      ]}
      draw={drawing(axes, lines, isHighlighted, limits, link)}
      csv={() =>
        focus.sample.map(({ values, status, time_ns }) => ({
          ...Object.fromEntries(parameters.map((name, i) => [`param:${name}`, values[i]])),
          status,
          time_ns,
        }))
      }
    />
  );
}
