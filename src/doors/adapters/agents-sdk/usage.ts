import type { Usage } from '@openai/agents';
import type { Door } from '../common/door.js';

/** How much of each run's running total has been reported. A resumed run and a sub-agent carry that total on. */
const reported = new WeakMap<Usage, number>();

/** Counts a run's tokens from here on. */
export function meter(usage: Usage): void {
  reported.set(usage, usage.totalTokens);
}

/** Whether a guarded `run` drives this run, and so has read its history. */
export const isMetered = (usage: Usage): boolean => reported.has(usage);

export async function reportUsage(door: Door, usage: Usage): Promise<void> {
  const before = reported.get(usage);
  if (before === undefined) return;
  meter(usage);
  await door.usage(usage.totalTokens - before);
}
