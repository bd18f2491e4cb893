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
  const [, earlier] =
    Object.entries(entry?.earlier_problems ?? {}).find(([hash]) => hash.startsWith(version)) ?? [];
  const listed = entry?.version.startsWith(version) ? entry.problems : earlier;
  const problems = listed?.map((problem) => problemText(problem) || "none") ?? [];
  return {
    kernel,
    entry,
    problem: options.get("problem") ?? problems[0] ?? "",
    problems,
    platforms: options.getAll("platform"),
  };
}

/** For the titles and names of files. */
export function subjectOf({ kernel, problem }: Selection): string {
  return problem && problem !== "none" ? `${kernel} (${problem})` : kernel;
}

/** A default problem is left out, as it is in what is asked before the kernels are known. */
export function queryOf({ kernel, entry, problem, platforms }: Selection): Query {
  const isDefault = kernel === entry?.name && problem === (problemText(entry.problem) || "none");
  return { kernel, problem: isDefault ? "" : problem, platforms: platforms.join(",") };
}

export function optionsOf({ kernel, problem, platforms }: Selection): Options {
  return { kernel, problem, platform: platforms };
}
