import { useLayoutEffect, useState } from "preact/hooks";

/** A value that outlives components, and tells them when it changes. */
export class Store<T> {
  private readonly listeners = new Set<() => void>();

  constructor(private held: T) {}

  get value(): T {
    return this.held;
  }

  set(value: T): void {
    if (value !== this.held) {
      this.held = value;
      for (const listener of [...this.listeners]) listener();
    }
  }

  /** Returns the function that unsubscribes. */
  subscribe(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Resolves at the next change, or on abort. */
  changed(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        unsubscribe();
        signal?.removeEventListener("abort", done);
        resolve();
      };
      const unsubscribe = this.subscribe(done);
      signal?.addEventListener("abort", done);
    });
  }
}

export function useStore<T>(store: Store<T>): T {
  const [, setValue] = useState(store.value);
  useLayoutEffect(() => {
    setValue(store.value);
    return store.subscribe(() => setValue(store.value));
  }, [store]);
  return store.value;
}

/** Where the browser forbids storage, the text lasts as long as the page. */
export function storedText(storage: "localStorage" | "sessionStorage", key: string): Store<string> {
  const store = new Store("");
  try {
    store.set(window[storage].getItem(key) ?? "");
    store.subscribe(() => window[storage].setItem(key, store.value));
  } catch {
    // Nothing was stored.
  }
  return store;
}
