// Scales that read alike with any kind of colour blindness, on light and on dark.

import type { LegendEntry } from "./download";

type Rgb = [red: number, green: number, blue: number];

export interface Fill {
  background: string;
  color: string;
}

/** From brown through orange, where a move costs much, to blue, where it costs nothing. */
const efficiencyStops: [number, Rgb][] = [
  [0, [122, 52, 8]],
  [0.25, [200, 100, 27]],
  [0.5, [243, 178, 98]],
  [0.7, [244, 236, 220]],
  [0.85, [160, 199, 227]],
  [1, [42, 104, 176]],
];

const importanceStops: [number, Rgb][] = [
  [0, [238, 236, 246]],
  [0.15, [188, 178, 222]],
  [0.5, [112, 84, 176]],
  [1, [58, 24, 116]],
];

/** For thin lines, which would vanish in the pale middle of the efficiency scale. */
const lineStops: [number, Rgb][] = [
  [0, [214, 120, 36]],
  [0.3, [226, 170, 104]],
  [0.55, [150, 160, 175]],
  [0.8, [59, 130, 208]],
];

function luminance(colour: Rgb): number {
  const linear = (byte: number): number => ((byte / 255 + 0.055) / 1.055) ** 2.4;
  return 0.2126 * linear(colour[0]) + 0.7152 * linear(colour[1]) + 0.0722 * linear(colour[2]);
}

function fillAt(stops: [number, Rgb][], value: number): Fill {
  let colour: Rgb = [0, 0, 0];
  let from = -Infinity;
  for (const [to, next] of stops) {
    const share = from === -Infinity ? 1 : Math.min(Math.max((value - from) / (to - from), 0), 1);
    const mix = (i: 0 | 1 | 2): number => Math.round(colour[i] + share * (next[i] - colour[i]));
    colour = [mix(0), mix(1), mix(2)];
    from = to;
  }
  // At this luminance black and white have the same contrast, 4.58.
  return {
    background: `rgb(${colour.join(",")})`,
    color: luminance(colour) > 0.179 ? "#000" : "#fff",
  };
}

export function efficiencyFill(efficiency: number): Fill {
  return fillAt(efficiencyStops, efficiency);
}

export const failedFill: Fill = { background: "#2b2f38", color: "#fff" };

export function lineColour(efficiency: number): string {
  return fillAt(lineStops, efficiency).background;
}

export function importanceFill(importance: number): Fill {
  return fillAt(importanceStops, importance);
}

export const efficiencyGradient = `linear-gradient(to right, ${efficiencyStops
  .map(([at, colour]) => `rgb(${colour.join(",")}) ${100 * at}%`)
  .join(", ")})`;

export const accent = "#3b82d0";
export const contrast = "#e08a1e";
export const failure = "#cc4f8a";
export const neutral = "#8a93a1";

/** After Okabe and Ito. */
const series = [accent, contrast, "#10a37f", "#cc79a7", "#63bdf0", "#d5541c", "#b8a818", "#8d6fd1"];

/** Of the series that have a colour of their own. */
export function legendOf(names: string[], colour: (name: string) => string): LegendEntry[] {
  return names
    .map((label) => ({ label, colour: colour(label) }))
    .filter((entry) => entry.colour !== neutral);
}

/** Colours tell eight series apart at most. Of more, only `marked` gets one. */
export function seriesColours(names: string[], marked?: string): (name: string) => string {
  if (names.length > series.length) return (name) => (name === marked ? accent : neutral);
  return (name) => series[names.indexOf(name)] ?? neutral;
}
