import { HOUR_MS } from '../base/time.js';
import { DEFAULT_TENANT } from '../base/types.js';
import { recordKind } from '../store/types.js';
import { calls } from './call/records.js';
import { lookUp } from './call/settle.js';
import { expireOverdue } from './operator/approvals.js';
import { everyRecord } from './operator/find.js';
import { closeCutOff } from './operator/uncertain.js';
import type { Runtime } from './runtime.js';

const ROUND_MS = 5000;
const LOOK_UP_MS = 60_000;
const SWEEP_MS = HOUR_MS;

/** When some process last did each job. */
const lastRuns = recordKind<number>('chore');

async function claimIfDue({ store }: Runtime, job: string, everyMs: number): Promise<boolean> {
  if (await store.read(DEFAULT_TENANT, (view) => view.now - (view.get(lastRuns, job) ?? 0) < everyMs)) return false;
  return store.transact(DEFAULT_TENANT, (tx) => {
    const isDue = tx.now - (tx.get(lastRuns, job) ?? 0) >= everyMs;
    if (isDue) tx.put(lastRuns, job, tx.now);
    return isDue;
  });
}

async function closeOverdue(runtime: Runtime): Promise<void> {
  await expireOverdue(runtime.store);
  // Also for the answers that another process has recorded.
  runtime.policy.notifier?.wake();
  await closeCutOff(runtime);
}

/** For a process that ends too soon to keep a timer. Most find that nothing is due. */
export async function sweepIfDue(runtime: Runtime): Promise<void> {
  if (!(await claimIfDue(runtime, 'sweep', SWEEP_MS))) return;
  await closeOverdue(runtime);
  await runtime.store.sweep();
  // A folder that cannot be swept must not fail a command. The next snapshot reports it.
  await (await runtime.policy.snapshots()).sweep().catch(() => {});
}

async function lookUpUncertain(runtime: Runtime): Promise<void> {
  const tools = [...runtime.policy.registry.own.values()];
  if (!tools.some(({ labels }) => labels.lookUp) || !(await claimIfDue(runtime, 'look-up', LOOK_UP_MS))) return;
  for await (const { tenant, key } of everyRecord(runtime.store, calls, { status: 'uncertain' })) {
    if (!runtime.closing.aborted) await lookUp(runtime, tenant, key);
  }
}

/** Expires requests, notices crashed writes, asks status look-ups and clears old records, until the gate closes. */
export function startPeriodicJobs(runtime: Runtime): void {
  const round = async (): Promise<void> => {
    await closeOverdue(runtime);
    await sweepIfDue(runtime);
    await lookUpUncertain(runtime);
  };
  const timer = setTimeout(async () => {
    // Nothing depends on one round: whatever it misses is closed when next touched, or by the next round.
    await runtime.track(round()).catch(() => {});
    if (!runtime.closing.aborted) timer.refresh();
  }, ROUND_MS).unref();
  runtime.closing.addEventListener('abort', () => clearTimeout(timer));
}
