// Every URL is relative, so the page works under any path that a proxy gives it.
import { Store, storedText } from "../store";

export type Query = Record<string, string | number | undefined>;

export const serverUrl = new URL(".", location.href).href;

/** Kept for this tab only, since it lets its holder run code on every agent. */
export const token = storedText("sessionStorage", `crosstune token ${serverUrl}`);

/** The server lets this browser read only with a token, and has not been given a valid one. */
export const locked = new Store(false);

/** The server answered, and said no. Any other fault means that it did not answer. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    detail: string,
  ) {
    super(detail);
  }
}

export function target(route: string, query: Query = {}): string {
  const pairs = Object.entries(query)
    .filter(([, value]) => value !== undefined && value !== "")
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`);
  return `v1/${route}${pairs.length > 0 ? "?" : ""}${pairs.join("&")}`;
}

export async function send(path: string, options: RequestInit = {}): Promise<Response> {
  const response = await fetch(path, {
    ...options,
    headers: token.value ? { Authorization: `Bearer ${token.value}` } : {},
  });
  if (response.ok) return response;
  if (!response.headers.get("Content-Type")?.startsWith("application/problem+json")) {
    throw new Error(`a proxy answered with HTTP status ${response.status}`);
  }
  if (response.status === 401 && options.method !== "POST") locked.set(true);
  const { detail } = (await response.json()) as { detail: string };
  throw new Refusal(response.status, detail.replace(/\(--(\w+)\)/g, fieldFor));
}

/** The server's messages end in the command's option, and here there is a field for it. */
function fieldFor(option: string, name: string): string {
  return { work: "(under Work of one call)", peak: "(under Peaks)" }[name] ?? option;
}

export const noAnswer = "The server did not answer.";

/** Returns what went wrong, in words, or "" if nothing did. */
export async function post(route: string, body?: object): Promise<string> {
  try {
    await send(target(route), { method: "POST", body: JSON.stringify(body) });
    return "";
  } catch (error) {
    if (!(error instanceof Refusal)) return noAnswer;
    if (error.status !== 401) return error.message;
    token.set("");
    return "The server refused this token.";
  }
}

export function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
