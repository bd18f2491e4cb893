import type { Plot as Scaled, PlotOptions, ScaleOptions } from "@observablehq/plot";
import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { type CsvRow, type LegendEntry, saveSvg } from "../download";
import { countText, shortened } from "../format";
import { Card, type CardProps } from "./card";

import { Plot, usePlot } from "./plot";

export type Picture = Element & Scaled;
export type Drawing = (width: number) => PlotOptions;

/** About the width of a letter in a chart. */
export const letterWidth = 7;

/** An axis of names, and the margin that it needs, which is at most `room`. */
export function nameAxis(names: string[], room: number): { margin: number; scale: ScaleOptions } {
  const longest = Math.max(...names.map((name) => name.length), 1);
  const letters = Math.min(longest, Math.floor(room / letterWidth));
  const tickFormat = (name: string): string => shortened(name, letters);
  return {
    margin: letters * (letterWidth + 1) + 24,
    scale: { type: "band", domain: names, tickFormat, tickSize: 0, label: null },
  };
}

/** With ticks at 1, 3, 10, 30 and so on, where Plot would draw too many. */
export function logScale(label: string, low: number, high: number): ScaleOptions {
  const ticks = Array.from({ length: 40 }, (_, i) =>
    Number(`${i % 2 ? 3 : 1}e${(i >> 1) - 6}`),
  ).filter((tick) => tick >= low && tick <= high);
  return { type: "log", label, domain: [low, high], grid: true, ticks, tickFormat: countText };
}

/** From 1 to `most`, with ticks at whole numbers only. */
export function countScale(label: string, most: number): ScaleOptions {
  const ticks = most <= 12 ? Array.from({ length: most }, (_, i) => i + 1) : 8;
  return { label, domain: [1, Math.max(most, 2)], inset: 8, ticks, tickFormat: countText };
}

function render(label: string, options: PlotOptions): Picture {
  const svg = Plot.plot({ marginTop: 28, marginBottom: 42, marginLeft: 52, ...options });
  // The content security policy forbids Plot's inline style sheet; ours has the rules instead.
  svg.querySelector("style")?.remove();
  // To a screen reader it is one picture, and its data is in the CSV file.
  for (const part of svg.querySelectorAll("[aria-label]")) part.removeAttribute("aria-label");
  // A picture may hold no links. What they do can be done with the keys too, elsewhere.
  for (const link of svg.querySelectorAll("a")) {
    link.firstElementChild?.setAttribute("data-link", link.getAttribute("href") ?? "");
    link.replaceWith(...link.childNodes);
  }
  svg.setAttribute("font-size", "12");
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", label);
  return svg;
}

function followLink({ target }: Event): void {
  const link = (target as Element).closest("[data-link]")?.getAttribute("data-link");
  if (link) location.hash = link;
}

interface ChartProps extends CardProps {
  /** Called with each picture that goes on the page. */
  onDrawn?: (picture: Picture) => void;
  draw: Drawing;
  csv: () => CsvRow[];
  legend?: LegendEntry[];
}

export function Chart({ draw, onDrawn, legend = [], children, ...card }: ChartProps): VNode {
  const hasPlot = usePlot();
  const frame = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const measure = (): void => setWidth(frame.current?.clientWidth ?? 0);
    const observer = new ResizeObserver(() => requestAnimationFrame(measure));
    if (frame.current) observer.observe(frame.current);
    measure();
    return () => observer.disconnect();
  }, []);
  useLayoutEffect(() => {
    if (width === 0 || !hasPlot || frame.current?.closest(".loaded[aria-busy]")) return;
    // After the page has shown its tables and figures, and only once if it changes again by then.
    frame.current?.setAttribute("aria-busy", "true");
    const timer = setTimeout(() => {
      const picture = render(card.title, { width, ...draw(width) });
      onDrawn?.(picture);
      frame.current?.replaceChildren(picture);
      frame.current?.removeAttribute("aria-busy");
    });
    return () => clearTimeout(timer);
  }, [card.title, draw, onDrawn, width, hasPlot]);
  const save = (title: string): void => {
    const wide = Math.max(width, 720);
    saveSvg(title, render(title, { width: wide, ...draw(wide) }), legend);
  };
  return (
    <Card onSaveSvg={save} {...card}>
      {legend.length > 0 && (
        <ul class="legend">
          {legend.map(({ label, colour }) => (
            <li key={label}>
              {colour && <span class="swatch" style={{ background: colour }} />}
              {label}
            </li>
          ))}
        </ul>
      )}
      <div class="chart scrolls" ref={frame} tabIndex={0} aria-busy="true" onClick={followLink} />
      {children}
    </Card>
  );
}
