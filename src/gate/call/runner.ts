import { hostname } from 'node:os';

/** The process that runs a write, so that a crash is noticed before the call's deadline. */
export interface Runner {
  readonly host: string;
  readonly pid: number;
  readonly started: number;
}

let self: Runner | undefined;

export function thisRunner(): Runner {
  self ??= { host: hostname(), pid: process.pid, started: Math.round(performance.timeOrigin) };
  return self;
}

/** Known only for a process on this host. A wrong "yes" is safe: the call shows as uncertain until it reports. */
export function hasDied(runner: Runner): boolean {
  const { host, pid, started } = thisRunner();
  if (runner.host !== host) return false;
  if (runner.pid === pid) return runner.started !== started;
  try {
    process.kill(runner.pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
