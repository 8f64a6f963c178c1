import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Batch, byTenant, type Job } from '../batch.js';
import { unavailable } from '../errors.js';
import type { Parameter, Statement } from '../sql.js';
import type { Driver } from '../sql-store.js';
import type { View } from '../types.js';
import { Watchers } from '../watchers.js';
import { BUSY_TIMEOUT_MS, isLocked, pause, whenUnlocked } from './busy-retry.js';
import { compact, letOthersWrite, releaseFreePages, sizeOf } from './compact.js';
import { Connection } from './connection.js';
import { INDEX_STEP } from './migrations.js';
import { Tables } from './tables.js';

const POLL_INTERVAL = 25;
const LARGEST_COMMIT = 512;

class SqliteDriver implements Driver {
  readonly location: string;
  readonly indexStep = INDEX_STEP;
  private readonly tables: Tables;
  readonly watchers = new Watchers(() => this.poll());
  private queue: Job[] = [];
  private draining: Promise<void> | undefined;
  private flushing: Promise<void> | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly shortLived: boolean,
  ) {
    this.location = connection.location;
    this.tables = new Tables(connection);
  }

  enqueue(job: Job): void {
    this.queue.push(job);
    this.draining ??= this.drain();
  }

  async read<T>(tenant: string, reader: (view: View) => T): Promise<T> {
    const answer = await this.retryWhileLocked(() => this.tables.read(tenant, reader));
    return answer();
  }

  /** Takes a turn of the event loop, as a query to a server does. A loop of queries would otherwise hold up every commit. */
  async select<Row>(_tenant: string | undefined, sql: string, parameters: readonly Parameter[]): Promise<Row[]> {
    const rows = await this.retryWhileLocked(() => this.connection.statement(sql).all(parameters) as Row[]);
    await nextTurn();
    return rows;
  }

  change(_tenant: string, sql: string, parameters: readonly Parameter[]): Promise<unknown[]> {
    return this.retryWhileLocked(() => {
      const statement = this.connection.statement(sql);
      this.tables.forget();
      if (statement.reader) return statement.all(parameters);
      statement.run(parameters);
      return [];
    });
  }

  async mayRewriteLog(): Promise<boolean> {
    return true;
  }

  async rewriteLog(statements: readonly Statement[]): Promise<void> {
    const { connection } = this;
    await this.retryWhileLocked(() =>
      connection.transaction('BEGIN IMMEDIATE', () => {
        connection.statement('INSERT INTO log_rewrite VALUES (1)').run();
        for (const [sql, parameters] of statements) connection.statement(sql).run(parameters);
        connection.statement('DELETE FROM log_rewrite').run();
      }),
    );
    await letOthersWrite();
    await this.orUnavailable(releaseFreePages(connection));
  }

  size(): Promise<number> {
    return this.retryWhileLocked(() => sizeOf(this.connection));
  }

  compact(always: boolean): Promise<boolean> {
    return this.orUnavailable(compact(this.connection, always));
  }

  async now(): Promise<number> {
    return Date.now();
  }

  async close(): Promise<void> {
    await this.draining;
    await this.flushing?.catch(() => {});
    this.watchers.clear();
    this.connection.close(this.shortLived);
  }

  private retryWhileLocked<T>(attempt: () => T): Promise<T> {
    return this.orUnavailable(whenUnlocked(attempt));
  }

  private orUnavailable<T>(work: Promise<T>): Promise<T> {
    return work.catch((error) => {
      throw unavailable(this.location, error);
    });
  }

  private async drain(): Promise<void> {
    // Every request that arrived in this turn of the event loop joins this commit.
    await nextTurn();
    while (this.queue.length > 0) {
      const jobs = this.queue.splice(0, LARGEST_COMMIT);
      try {
        for (const [tenant, batch] of this.tables.commit(byTenant(jobs))) this.finish(tenant, batch, jobs);
      } catch (error) {
        const oldestKept = isLocked(error) ? performance.now() - BUSY_TIMEOUT_MS : Number.POSITIVE_INFINITY;
        for (const job of jobs) if (job.queuedAt < oldestKept) job.reject(unavailable(this.location, error));
        this.queue = jobs.filter((job) => job.queuedAt >= oldestKept).concat(this.queue);
        if (this.queue.length > 0) await pause();
      }
    }
    this.draining = undefined;
  }

  private finish(tenant: string, batch: Batch, jobs: readonly Job[]): void {
    if (batch.events.length > 0) this.watchers.wake(tenant);
    if (!batch.flush) {
      batch.settle();
      return;
    }
    // Every commit in this turn of the event loop shares one flush.
    this.flushing ??= nextTurn().then(() => {
      this.flushing = undefined;
      this.connection.flush();
    });
    this.flushing.then(batch.settle, (error) => {
      for (const job of jobs) if (job.tenant === tenant) job.reject(unavailable(this.location, error));
    });
  }

  /** Events are inserted at the end of their table, and the last one is never swept, so its rowid only rises. */
  private poll(): () => void {
    const latest = (): unknown => {
      try {
        return this.connection.value('SELECT max(rowid) FROM events');
      } catch {
        return undefined;
      }
    };
    let seen = latest();
    const timer = setInterval(() => {
      const before = seen;
      seen = latest();
      if (seen !== before) this.watchers.wake();
    }, POLL_INTERVAL);
    return () => clearInterval(timer);
  }
}

export const openSqlite = async (location: string, shortLived: boolean, mustExist: boolean): Promise<Driver> =>
  new SqliteDriver(await Connection.open(location, mustExist), shortLived);
