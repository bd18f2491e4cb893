// Plot is most of the page's code, and the matrix needs none of it, so the first chart loads it.
import type * as Marks from "./plot_marks";
import { Store, useStore } from "../store";

/** Only a chart's drawing may use it. */
export let Plot: typeof Marks;

const loaded = new Store(false);
let loading: Promise<void> | undefined;

export function loadPlot(): void {
  loading ??= import("./plot_marks").then((marks) => {
    Plot = marks;
    loaded.set(true);
  });
}

export function usePlot(): boolean {
  loadPlot();
  return useStore(loaded);
}
