import { sep } from 'node:path';

const overlap = (a: string, b: string): boolean => a === b || a.startsWith(b + sep) || b.startsWith(a + sep);

/** Makes this process's calls on one file take turns, so that each snapshot holds what the call before it left. */
export class PathLocks {
  readonly #held = new Set<{ readonly paths: readonly string[]; readonly done: Promise<unknown> }>();

  /** Runs `work` once all earlier work on these paths has ended. */
  hold<T>(paths: readonly string[], work: () => Promise<T>): Promise<T> {
    if (paths.length === 0) return work();
    const ahead = [...this.#held].filter((lock) =>
      lock.paths.some((held) => paths.some((path) => overlap(held, path))),
    );
    const lock = { paths, done: Promise.allSettled(ahead.map(({ done }) => done)).then(work) };
    this.#held.add(lock);
    return lock.done.finally(() => this.#held.delete(lock));
  }
}
