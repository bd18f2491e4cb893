import { Plot } from "../parts/plot";
import type { VNode } from "preact";
import { neutral } from "../colours";
import { efficiencyText } from "../format";
import type { CardProps } from "../parts/card";
import { Chart, type Drawing, countScale } from "../parts/chart";

export interface Series {
  name: string;
  colour: string;
  /** By platform. Null where it is not supported. */
  efficiency: Record<string, number | null>;
  isBold?: boolean;
}

interface CascadeProps extends CardProps {
  series: Series[];
}

/** Each line visits its own platforms from its best to its worst. */
export function Cascade({ series, ...card }: CascadeProps): VNode {
  const points = series.flatMap(({ efficiency, ...line }) =>
    Object.entries(efficiency)
      .map(([platform, value]) => ({ ...line, platform, efficiency: value ?? 0 }))
      .sort((a, b) => b.efficiency - a.efficiency)
      .map((point, index) => ({ ...point, rank: index + 1 })),
  );
  type Point = (typeof points)[0];
  const platforms = Math.max(...points.map(({ rank }) => rank));
  const at = { x: "rank", y: "efficiency" };
  const draw: Drawing = () => ({
    height: 280,
    x: countScale("Platforms, from best to worst", platforms),
    y: {
      label: "Efficiency",
      grid: true,
      ticks: 5,
      domain: [0, Math.max(1, ...points.map((p) => p.efficiency))],
    },
    color: { type: "identity" },
    marks: [
      Plot.line(points, {
        ...at,
        z: "name",
        stroke: "colour",
        strokeWidth: ({ isBold }: Point) => (isBold ? 4 : 1.5),
        strokeOpacity: ({ colour }: Point) => (colour === neutral ? 0.35 : 1),
        title: (p: Point) => `${p.name}\n${efficiencyText(p.efficiency)} on ${p.platform}`,
        tip: true,
      }),
      platforms <= 16 ? Plot.dot(points, { ...at, fill: "colour", r: 3.5 }) : null,
    ],
  });
  return (
    <Chart
      {...card}
      draw={draw}
      legend={series
        .filter(({ colour }) => colour !== neutral)
        .map(({ name, colour }) => ({ label: name, colour }))}
      csv={() =>
        points.map(({ name, rank, platform, efficiency }) => ({ name, rank, platform, efficiency }))
      }
    />
  );
}
