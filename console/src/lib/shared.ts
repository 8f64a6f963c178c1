import { useLayoutEffect, useState } from 'preact/hooks';

/** A value that lives outside any component. Those that `use` it are drawn again when it changes. */
export class Shared<T> {
  readonly #listeners = new Set<(value: T) => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set(value: T): void {
    this.#value = value;
    for (const listener of this.#listeners) listener(value);
  }

  subscribe(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useShared<T>(shared: Shared<T>): T {
  const [, redraw] = useState(shared.value);
  useLayoutEffect(() => {
    redraw(shared.value);
    return shared.subscribe(redraw);
  }, [shared]);
  return shared.value;
}
