import { hostname } from 'node:os';

/** The process that runs a write, so that a crash is noticed before the call's deadline. */
export interface Runner {
  readonly host: string;
  readonly pid: number;
  readonly started: number;
}

let self: Runner | undefined;

/** The writes that ran for this process and whose outcome the store would not take, by call id, each with the cause. */
export const unrecordedWrites = new Map<string, string>();

export function thisRunner(): Runner {
  self ??= { host: hostname(), pid: process.pid, started: Math.round(performance.timeOrigin) };
  return self;
}

export function isThisRunner(runner: Runner | undefined): boolean {
  const { host, pid, started } = thisRunner();
  return runner?.host === host && runner.pid === pid && runner.started === started;
}

/** Known only for a process on this host. A wrong "yes" is safe: the call shows as uncertain until it reports. */
export function hasDied(runner: Runner): boolean {
  const { host, pid } = thisRunner();
  if (runner.host !== host) return false;
  if (runner.pid === pid) return !isThisRunner(runner);
  try {
    process.kill(runner.pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'ESRCH';
  }
}
