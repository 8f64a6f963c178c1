import { setImmediate } from 'node:timers';
import { byTenant, type Job } from '../batch.js';
import { recordCache } from '../cache.js';
import { Attempt, type Versioned } from './attempt.js';
import type { Clock } from './clock.js';
import { commitLocked, commitRound } from './commit.js';
import { type Server, sqlState, TIMEOUT_MS } from './server.js';

const MOST_GROUPS = 4;
const TENANTS_IN_GROUP = 32;
const JOBS_IN_ATTEMPT = 256;
const OPTIMISTIC_ROUNDS = 2;
/** The server rolled back because of what it was sent: bad data, a constraint, a limit or a trigger. */
const REJECTED_DATA = /^(22|23|54|P0)/;

export interface QueueParts {
  readonly server: Server;
  /** Connections that wait for a tenant's lock, so that they take none from other tenants. */
  readonly lockWaitPool: Server;
  readonly clock: Clock;
  readonly failure: (cause: unknown) => Error;
  readonly emitted: (tenant: string) => void;
}

/**
 * Group commit. Each tenant has at most one attempt under way, and tenants that are ready share a round trip.
 * Nothing is sent again unless the server said that it was not applied.
 */
export class CommitQueue {
  private readonly cache = recordCache<Versioned>();
  private readonly underWay = new Set<string>();
  private waiting: Job[] = [];
  private groups = 0;
  private scheduled = false;
  private onIdle: (() => void) | undefined;

  constructor(private readonly parts: QueueParts) {}

  add(job: Job): void {
    this.waiting.push(job);
    this.schedule();
  }

  drained(): Promise<void> {
    return new Promise((resolve) => {
      this.onIdle = resolve;
      this.schedule();
    });
  }

  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setImmediate(() => {
      this.scheduled = false;
      this.dispatch();
      if (this.underWay.size === 0) this.onIdle?.();
    });
  }

  private dispatch(): void {
    const room = (MOST_GROUPS - this.groups) * TENANTS_IN_GROUP;
    if (room === 0) return;
    const ready: Attempt[] = [];
    const queues = byTenant(this.waiting);
    for (const [tenant, jobs] of queues) {
      if (this.underWay.has(tenant) || ready.length === room) continue;
      this.underWay.add(tenant);
      ready.push(new Attempt(tenant, jobs.splice(0, JOBS_IN_ATTEMPT), this.cache));
    }
    this.waiting = [...queues.values()].flat().sort((a, b) => a.queuedAt - b.queuedAt);
    while (ready.length > 0) void this.sendGroup(ready.splice(0, TENANTS_IN_GROUP));
  }

  private async sendGroup(group: readonly Attempt[]): Promise<void> {
    const { server, clock } = this.parts;
    let left = group;
    this.groups++;
    try {
      for (let round = 0; round < OPTIMISTIC_ROUNDS && left.length > 0; round++) {
        const { version, refused } = await server.use((connection) => commitRound(connection, clock, left, 'try'));
        for (const attempt of left) {
          if (refused.has(attempt.name)) continue;
          this.settle(attempt, version);
          this.release(attempt);
        }
        left = left.filter((attempt) => refused.has(attempt.name));
      }
    } catch (error) {
      if (!REJECTED_DATA.test(sqlState(error))) {
        for (const attempt of left) {
          this.fail(attempt, error);
          this.release(attempt);
        }
        left = [];
      }
    }
    this.groups--;
    this.schedule();
    for (const attempt of left) void this.sendAlone(attempt).then(() => this.release(attempt));
  }

  private async sendAlone(attempt: Attempt): Promise<void> {
    const { lockWaitPool, clock } = this.parts;
    try {
      this.settle(attempt, await lockWaitPool.use((connection) => commitLocked(connection, clock, attempt)));
    } catch (error) {
      const { tenant, jobs } = attempt;
      if (jobs.length === 1 || !REJECTED_DATA.test(sqlState(error))) return this.fail(attempt, error);
      // Halving finds the transaction at fault, and lets the others through.
      const middle = jobs.length >> 1;
      await this.sendAlone(new Attempt(tenant, jobs.slice(0, middle), this.cache));
      await this.sendAlone(new Attempt(tenant, jobs.slice(middle), this.cache));
    }
  }

  private settle(attempt: Attempt, version: number): void {
    attempt.settle(version);
    if (attempt.batch?.events.length) this.parts.emitted(attempt.tenant);
  }

  /** Jobs that have queued for long fail too, so that a dead server builds up no backlog. */
  private fail({ tenant, jobs }: Attempt, cause: unknown): void {
    const oldestKept = performance.now() - TIMEOUT_MS / 2;
    const isOverdue = (job: Job): boolean => job.queuedAt < oldestKept && (job.tenant === tenant || !sqlState(cause));
    for (const job of [...jobs, ...this.waiting.filter(isOverdue)]) job.reject(this.parts.failure(cause));
    this.waiting = this.waiting.filter((job) => !isOverdue(job));
  }

  private release({ tenant }: Attempt): void {
    this.underWay.delete(tenant);
    this.schedule();
  }
}
