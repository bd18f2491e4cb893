// The limits on parameters that the kernel view shows the points of. In the URL they are written
// `is.NAME=VALUE`, once for each value, `from.NAME=LOW` and `to.NAME=HIGH`.
import { type Options, linkTo, useAddress } from "./address";
import type { Value } from "./api/types";
import { plural, valueText } from "./format";

/** Null stands for settings that lack the parameter. */
export type Level = Value | null;

export interface Limit {
  values: Level[];
  low?: number;
  high?: number;
}

export type Limits = Map<string, Limit>;

function readLevel(text: string): Level {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === "object" && value !== null ? text : (value as Level);
  } catch {
    return text;
  }
}

/** A text has quotes only where it would be read as something else. */
function levelText(level: Level): string {
  return typeof level === "string" && level && readLevel(level) === level
    ? level
    : JSON.stringify(level);
}

export function limitsOf(options: URLSearchParams): Limits {
  const limits: Limits = new Map();
  for (const [key, text] of options) {
    const [, kind, name] = /^(is|from|to)\.(.*)$/s.exec(key) ?? [];
    if (name === undefined || (kind !== "is" && !Number.isFinite(Number(text || NaN)))) continue;
    const limit = limits.get(name) ?? { values: [] };
    if (kind === "is") limit.values.push(readLevel(text));
    else limit[kind === "from" ? "low" : "high"] = Number(text);
    limits.set(name, limit);
  }
  return limits;
}

export function useLimits(): Limits {
  return limitsOf(useAddress().options);
}

/** For the `where` of a query. */
export function whereOf(limits: Limits): string {
  return limits.size > 0 ? JSON.stringify(Object.fromEntries(limits)) : "";
}

export function allows({ values, low, high }: Limit, level: Level): boolean {
  const number = typeof level === "number" ? level : NaN;
  return (
    (values.length === 0 || values.includes(level)) &&
    (low === undefined || number >= low) &&
    (high === undefined || number <= high)
  );
}

/** The options that put this limit in place of the parameter's own, or with none remove that. */
export function limitOptions(name: string, limit: Partial<Limit> = {}): Options {
  return {
    [`is.${name}`]: limit.values?.map(levelText),
    [`from.${name}`]: limit.low?.toString(),
    [`to.${name}`]: limit.high?.toString(),
    page: undefined,
  };
}

/** Neighbouring values, as one value, a range of numbers or a list. */
export function limitTo(levels: Level[]): Partial<Limit> {
  const [low, high] = [levels[0], levels.at(-1)];
  return levels.length > 1 && typeof low === "number" && typeof high === "number"
    ? { low, high }
    : { values: levels };
}

export function limitText(name: string, { values, low, high }: Limit): string {
  return [
    name,
    values.length > 8
      ? `among ${plural(values.length, "value")}`
      : values.length > 0 && `= ${values.map(valueText).join(" or ")}`,
    low !== undefined && `from ${low}`,
    high !== undefined && `up to ${high}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Gives the link to the kernel view with a parameter fixed, or freed if it is fixed so already. */
export function useValueLink(): (name: string, level: Level, focus?: string) => string {
  const { view, options } = useAddress();
  const limits = limitsOf(options);
  const kept = new URLSearchParams(
    [...options].filter(([key]) => view === "kernel" || /^(kernel|problem|platform)$/.test(key)),
  );
  return (name, level, focus) => {
    const { values = [] } = limits.get(name) ?? {};
    const isFixed = values.length === 1 && values[0] === level;
    const changes = limitOptions(name, isFixed ? {} : { values: [level] });
    return linkTo("kernel", { ...changes, ...(focus && { focus }) }, kept);
  };
}
