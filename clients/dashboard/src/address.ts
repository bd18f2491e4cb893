// All that a view shows is in the URL's fragment, so that any of it can be bookmarked or sent.
import { Store, useStore } from "./store";

export const views = ["matrix", "kernel", "portability", "fleet"] as const;
export type View = (typeof views)[number];

export interface Address {
  view: View;
  options: URLSearchParams;
}

/** An option that is undefined or empty is left out. */
export type Options = Record<string, string | string[] | undefined>;

export function readAddress(): Address {
  const [, name, query] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return {
    view: views.find((view) => view === name) ?? "matrix",
    options: new URLSearchParams(query),
  };
}

const address = new Store(readAddress());
addEventListener("hashchange", () => address.set(readAddress()));

export function useAddress(): Address {
  return useStore(address);
}

export function linkTo(view: View, changes: Options, kept?: URLSearchParams): string {
  const options = new URLSearchParams(kept);
  for (const [name, value] of Object.entries(changes)) {
    options.delete(name);
    for (const item of [value ?? []].flat()) if (item) options.append(name, item);
  }
  const query = options.toString();
  return `#/${view}${query && "?"}${query}`;
}

/** This view, with some options changed. */
export function linkWith(changes: Options): string {
  return linkTo(address.value.view, changes, address.value.options);
}

/** With `replace`, the Back button skips the change. */
export function change(changes: Options, replace = false): void {
  history[replace ? "replaceState" : "pushState"](null, "", linkWith(changes));
  address.set(readAddress());
}
