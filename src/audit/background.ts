// What a gate does to its log unasked: it signs, pushes to a collector and drops old entries.

import { messageOf } from '../base/errors.js';
import { DAY_MS, HOUR_MS } from '../base/time.js';
import { DEFAULT_TENANT } from '../base/types.js';
import { visible } from '../base/visible.js';
import type { AuditSettings } from '../policy/schema/audit.js';
import { recordKind, type Store } from '../store/types.js';
import type { PruneLimits } from './prune.js';
import type { Signer } from './signer.js';
import type { CheckpointRound, PruneOptions, Pruning } from './types.js';

const DEFAULT_INTERVAL = 60;
const PUSH_INTERVAL_MS = 2000;
/** Milliseconds that closing may spend on a backlog of entries or on a receiver. */
const CLOSING_TIME = { shortLived: 1000, ordinary: 5000 };
/** A hook's host is waiting, so a backlog is dropped over several hours. */
const DROPPED_BY_SHORT_LIVED = 10_000;

const lastPruned = recordKind<number>('pruned');

export interface Background {
  readonly store: Store;
  readonly signer: Signer;
  readonly settings: AuditSettings | undefined;
  readonly shortLived: boolean | undefined;
  readonly sinceLastRound: () => number;
  readonly prune: (options: PruneOptions & PruneLimits) => Promise<Pruning>;
}

const firstProblem = ({ problems: [first] }: Pick<CheckpointRound, 'problems'>): string =>
  first ? `tenant \`${first.tenant}\`: ${first.problem}; see \`gatelatch audit verify\`` : '';

/** Nobody awaits a job on a timer, so its problems become warnings, each once until it changes. */
class Job {
  running: Promise<void> | undefined;
  private lastWarning = '';

  /** @param work Gives its problem, if it had one. */
  constructor(private readonly work: () => Promise<unknown>) {}

  run(): Promise<void> {
    this.running ??= this.work()
      .catch(messageOf)
      .then((result) => {
        const problem = typeof result === 'string' ? result : '';
        if (problem && problem !== this.lastWarning) {
          process.emitWarning(visible(`audit log: ${problem}`), 'GatelatchWarning');
        }
        this.lastWarning = problem;
        this.running = undefined;
      });
    return this.running;
  }
}

/** One process looks each hour. It drops whole days, so that there is work, and an export, once a day. */
async function retain({ store, shortLived, prune }: Background, days: number, signal: AbortSignal): Promise<string> {
  // Where nodes use the runtime role, the owner runs `gatelatch audit prune`.
  if (!(await store.upkeep.isPermitted())) return '';
  const now = await store.transact(DEFAULT_TENANT, (transaction) => {
    if (transaction.now - (transaction.get(lastPruned, 'log') ?? 0) < HOUR_MS) return undefined;
    transaction.put(lastPruned, 'log', transaction.now);
    return transaction.now;
  });
  if (now === undefined) return '';
  const before = Math.floor((now - days * DAY_MS) / DAY_MS) * DAY_MS;
  const limits = shortLived ? { most: DROPPED_BY_SHORT_LIVED } : { signal };
  return prune({ by: 'audit.retainDays', before, ...limits }).then(firstProblem, (error) =>
    limits.signal?.aborted ? '' : Promise.reject(error),
  );
}

/** Starts the jobs. Returns the function that stops them, and signs and pushes a last time. */
export function startBackground(background: Background): () => Promise<void> {
  const { store, signer, settings: { interval: seconds, otlp, retainDays } = {}, shortLived } = background;
  const interval = (seconds || DEFAULT_INTERVAL) * 1000;
  const closing = new AbortController();
  const timeLeft = (): number => signer.deadline - performance.now();
  const signing = new Job(() => signer.round().then(firstProblem));
  const pushing = new Job(async () => otlp && (await import('./otlp.js')).pushLog(store, otlp, timeLeft));
  const pruning = new Job(async () => retainDays && retain(background, retainDays, closing.signal));

  const every = (ms: number, job: Job) => setInterval(() => job.run(), ms).unref();
  const timers = shortLived ? [] : [every(interval, signing), every(interval, pruning)];
  if (otlp && !shortLived) timers.push(every(Math.min(interval, PUSH_INTERVAL_MS), pushing));

  return async () => {
    for (const timer of timers) clearInterval(timer);
    if (shortLived && background.sinceLastRound() < interval) return;
    // A program that never runs for a whole interval must prune too.
    await (pruning.running ? closing.abort() : pruning.run());
    signer.deadline = performance.now() + CLOSING_TIME[shortLived ? 'shortLived' : 'ordinary'];
    await Promise.all([pruning.running, signing.running, pushing.running]);
    await Promise.all([signing.run(), pushing.run()]);
  };
}
