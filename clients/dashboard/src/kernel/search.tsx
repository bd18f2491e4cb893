// What the space looks like, and how soon the search found its good part.
import { Plot } from "../parts/plot";
import type { VNode } from "preact";
import type { PlatformSummary } from "../api/types";
import { contrast, efficiencyFill, legendOf, neutral, seriesColours } from "../colours";
import { countText, efficiencyText, plural, sum, timeText } from "../format";
import { Card } from "../parts/card";
import { Chart, type Drawing, countScale, logScale } from "../parts/chart";
import { type FocusProps, type PlatformsProps, fastestText } from "./bests";

function speedLabel(focus: PlatformSummary): string {
  return `Speed, as a share of the ${fastestText(focus)}`;
}

export function fastestNs({ improvements }: PlatformSummary): number {
  return improvements.at(-1)?.time_ns ?? NaN;
}

function wholeTicks(value: number): string {
  return Number.isInteger(value) ? countText(value) : "";
}

export function Distribution({ focus }: FocusProps): VNode {
  const { histogram, best } = focus;
  const title = "Distribution of the space";
  const correct = sum(histogram);
  if (correct === 0) return <Card title={title} note="No point ran correctly here." />;
  const bins = histogram.map((points, bin) => ({
    from: bin / histogram.length,
    to: (bin + 1) / histogram.length,
    points,
  }));
  type Bin = (typeof bins)[0];
  const near = sum(bins.filter(({ from }) => from >= 0.9).map(({ points }) => points));
  const baseline = best?.default_time_ns
    ? [Math.min(fastestNs(focus) / best.default_time_ns, 1)]
    : [];
  const draw: Drawing = () => ({
    height: 260,
    x: { label: speedLabel(focus), domain: [0, 1] },
    y: { label: "Points", grid: true, nice: true, ticks: 5, tickFormat: wholeTicks },
    color: { type: "identity" },
    marks: [
      Plot.rectY(bins, {
        x1: "from",
        x2: "to",
        y: "points",
        inset: 0.5,
        fill: ({ from, to }: Bin) => efficiencyFill((from + to) / 2).background,
        stroke: neutral,
        strokeWidth: 0.5,
        title: ({ from, to, points }: Bin) =>
          `${efficiencyText(from)} to ${efficiencyText(to)}\n${plural(points, "point")}`,
        tip: true,
      }),
      Plot.ruleY([0]),
      Plot.ruleX(baseline, { stroke: contrast, strokeWidth: 2, strokeDasharray: "4 3" }),
      Plot.textX(baseline, { text: () => "default", frameAnchor: "top", dy: -14 }),
    ],
  });
  const note =
    `${countText(near)} of the ${plural(correct, "correct point")} measured on ` +
    `${focus.platform} came within 10% of the ${fastestText(focus)}.`;
  return <Chart title={title} note={note} draw={draw} csv={() => bins} />;
}

export function BestSoFar({ platforms, focus }: PlatformsProps): VNode {
  const names = platforms.map(({ platform }) => platform);
  const colour = seriesColours(names, focus.platform);
  // The platform in focus is drawn last, over the others.
  const steps = [...platforms.filter((other) => other !== focus), focus].flatMap((summary) => {
    const { platform, improvements, points } = summary;
    const end = improvements.slice(-1).map(({ time_ns }) => ({ evaluation: points, time_ns }));
    return [...improvements, ...end].map((step) => ({
      platform,
      ...step,
      speed: fastestNs(summary) / step.time_ns,
    }));
  });
  type Step = (typeof steps)[0];
  const longest = Math.max(...platforms.map(({ points }) => points), 2);
  const draw: Drawing = () => ({
    height: 236,
    x:
      longest > 300
        ? logScale("Points measured", 1, longest)
        : countScale("Points measured", longest),
    y: { label: speedLabel(focus), domain: [0, 1], grid: true, ticks: 5 },
    color: { type: "identity" },
    marks: [
      Plot.line(steps, {
        x: "evaluation",
        y: "speed",
        z: "platform",
        curve: "step-after",
        stroke: ({ platform }: Step) => colour(platform),
        strokeWidth: ({ platform }: Step) => (platform === focus.platform ? 3 : 1.25),
        title: (step: Step) =>
          `${step.platform}\n${timeText(step.time_ns)} after ${plural(step.evaluation, "point")}`,
        tip: true,
      }),
    ],
  });
  return (
    <Chart
      title="Best so far"
      note="In the order of measuring, which for imported results is that of the file."
      legend={legendOf(names, colour)}
      draw={draw}
      csv={() => steps}
    />
  );
}
