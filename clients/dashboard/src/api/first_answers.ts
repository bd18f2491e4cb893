// What the first view needs is asked for before the rest of the script runs, and before the list of
// kernels has come.
import { readAddress } from "../address";
import { send, target, token } from "./client";

function firstPaths(): string[] {
  const { view, options } = readAddress();
  const [kernel, problem] = ["kernel", "problem"].map((name) => options.get(name) ?? "");
  const query = { kernel, problem, platforms: options.getAll("platform").join(",") };
  return [...(view === "matrix" && kernel ? [target("matrix", query)] : []), target("kernels")];
}

const asked = new Map(firstPaths().map((path) => [path, send(path)]));
// One that the first view did not take would be out of date for a later one.
setTimeout(() => asked.clear(), 2000);
token.subscribe(() => asked.clear());
for (const answer of asked.values()) answer.catch(() => undefined);

/** Each answer is given once. */
export function takeFirstAnswer(path: string): Promise<Response> | undefined {
  const answer = asked.get(path);
  asked.delete(path);
  return answer;
}
