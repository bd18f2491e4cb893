import type { Interval, Problem, Settings, Value } from "./api/types";

type Figure = number | null | undefined;

export const absent = "–";

function shown(value: Figure, format: (value: number) => string): string {
  return value === null || value === undefined ? absent : format(value);
}

export function roundedText(value: number, digits = 3): string {
  return Math.abs(value) >= 999.5 ? countText(Math.round(value)) : value.toPrecision(digits);
}

export function countText(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: value % 1 === 0 ? 21 : 4 });
}

export function plural(count: number, noun: string): string {
  return `${countText(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** Beside a threshold, it has as many digits as it takes to show on which side it is. */
export function efficiencyText(value: Figure, threshold?: number): string {
  return shown(value, (share) => {
    const reaches = (figure: number): boolean => figure >= (threshold ?? -Infinity);
    const digits = [2, 3, 4, 6].find((n) => reaches(Number(share.toFixed(n))) === reaches(share));
    return share.toFixed(digits ?? 17);
  });
}

export function thresholdText(threshold: number): string {
  return Number(threshold.toFixed(2)) === threshold ? threshold.toFixed(2) : String(threshold);
}

export function percentText(value: Figure): string {
  return shown(value, (share) => {
    if (share > 0 && share < 0.005) return "<1%";
    return share < 1 && share >= 0.995 ? ">99%" : `${(100 * share).toFixed(0)}%`;
  });
}

export function gainText(value: Figure): string {
  return shown(value, (gain) => `${gain.toFixed(2)}×`);
}

export function intervalText({ low, high }: Interval): string {
  return `${low.toFixed(2)} to ${high.toFixed(2)}`;
}

export function timeUnit(timeNs: number): [name: string, nanoseconds: number] {
  if (timeNs >= 999.5e6) return ["s", 1e9];
  if (timeNs >= 999.5e3) return ["ms", 1e6];
  return timeNs >= 999.5 ? ["µs", 1e3] : ["ns", 1];
}

export function timeText(timeNs: Figure, digits = 3): string {
  return shown(timeNs, (time) => {
    const [name, nanoseconds] = timeUnit(time);
    return `${roundedText(time / nanoseconds, digits)} ${name}`;
  });
}

export function dateText(timestamp: string): string {
  return new Date(timestamp).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
}

export function valueText(value: Value | null | undefined): string {
  return value === null || value === undefined ? absent : String(value);
}

export function settingsText(settings: Settings, separator = " "): string {
  return Object.entries(settings)
    .map(([name, value]) => `${name}=${value}`)
    .join(separator);
}

export function problemText(problem: Problem): string {
  return settingsText(problem, ",");
}

export function statusText(status: string): string {
  return status.replaceAll("_", " ");
}

/** Cuts the middle, since names of platforms often differ only at the end. */
export function shortened(text: string, length: number): string {
  const letters = [...text];
  if (letters.length <= length) return text;
  const tail = Math.floor(length / 2);
  return `${letters.slice(0, length - tail - 1).join("")}…${letters.slice(-tail).join("")}`;
}

export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** A name may be `constructor`, which every object inherits. */
export function own<T>(record: Record<string, T>, name: string): T | undefined {
  return Object.hasOwn(record, name) ? record[name] : undefined;
}

export function sum(values: number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

const collator = new Intl.Collator("en", { numeric: true });

/** "device 2" comes before "device 10". */
export function byName(a: string, b: string): number {
  return collator.compare(a, b);
}
