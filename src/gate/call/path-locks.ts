import { sep } from 'node:path';

const overlap = (a: string, b: string): boolean => a === b || a.startsWith(b + sep) || b.startsWith(a + sep);

/** Makes this process's calls on one file take turns, so that each snapshot holds what the call before it left. */
export class PathLocks {
  readonly #held = new Set<{ readonly paths: readonly string[]; readonly released: Promise<void> }>();

  /** Resolves, in order of arrival, with the function that releases the paths. */
  async take(paths: readonly string[]): Promise<() => void> {
    const ahead = [...this.#held].filter((lock) =>
      lock.paths.some((held) => paths.some((path) => overlap(held, path))),
    );
    let release = (): void => {};
    const released = new Promise<void>((resolve) => {
      release = resolve;
    });
    const lock = { paths, released };
    this.#held.add(lock);
    await Promise.all(ahead.map((earlier) => earlier.released));
    return () => {
      this.#held.delete(lock);
      release();
    };
  }
}
