// What a view is about: a kernel, a problem and some platforms.
import type { Query } from "./api/client";
import type { Kernel, KernelsReport } from "./api/types";
import { problemText } from "./format";
import type { Options } from "./address";

export interface Selection {
  /** NAME or NAME@HASH. */
  kernel: string;
  entry: Kernel | undefined;
  /** Empty for the kernel's default. */
  problem: string;
  /** The problems to choose from. */
  problems: string[];
  /** Empty for all. */
  platforms: string[];
}

export function selectionOf(options: URLSearchParams, { kernels }: KernelsReport): Selection {
  const [largest] = [...kernels].sort((a, b) => b.measurements - a.measurements);
  const kernel = options.get("kernel") ?? largest?.name ?? "";
  const [name, version = ""] = kernel.split("@");
  const entry = kernels.find((candidate) => candidate.name === name);
  const known = entry?.problems.map((problem) => problemText(problem) || "none") ?? [];
  // Only the latest version's problems are listed, and an older one may have others.
  const problems = entry?.version.startsWith(version) ? known : ["", ...known];
  return {
    kernel,
    entry,
    problem: options.get("problem") ?? problems[0] ?? "",
    problems,
    platforms: options.getAll("platform"),
  };
}

export function queryOf({ kernel, problem, platforms }: Selection): Query {
  return { kernel, problem, platforms: platforms.join(",") };
}

export function optionsOf({ kernel, problem, platforms }: Selection): Options {
  return { kernel, problem, platform: platforms };
}
