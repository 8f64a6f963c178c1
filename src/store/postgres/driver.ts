import pg from 'pg';
import type { Job } from '../batch.js';
import { unavailable } from '../errors.js';
import type { Parameter, Statement } from '../sql.js';
import type { Driver } from '../sql-store.js';
import { TABLES } from '../table-walk.js';
import { Watchers } from '../watchers.js';
import { Clock } from './clock.js';
import { compact } from './compact.js';
import { listen } from './listener.js';
import { migrate } from './migrations.js';
import { CommitQueue } from './queue.js';
import { CLOCK, lockOf, REWRITE_LOG, SHOW_ALL, showTenants } from './schema.js';
import { locationOf, Server } from './server.js';

const literal = (value: Parameter | undefined): string =>
  typeof value === 'number' ? `(${value})` : pg.escapeLiteral(value ?? '');

/** The protocol binds parameters only in a lone statement, and a query must travel with the one that sets its tenant. */
export function filledIn(sql: string, parameters: readonly Parameter[]): string {
  let next = 0;
  return sql.replaceAll('?', () => literal(parameters[next++]));
}

class PostgresDriver implements Driver {
  readonly versionsRecords = true;
  private readonly clock = new Clock();
  private readonly lockWaitPool: Server;
  readonly watchers: Watchers;
  private readonly queue: CommitQueue;

  constructor(
    private readonly url: string,
    readonly location: string,
    private readonly server: Server,
  ) {
    this.lockWaitPool = new Server(url);
    this.watchers = new Watchers(() => listen(url, (tenant) => this.watchers.wake(tenant)));
    this.queue = new CommitQueue({
      server,
      lockWaitPool: this.lockWaitPool,
      clock: this.clock,
      failure: (cause) => unavailable(location, cause),
      emitted: (tenant) => this.watchers.wake(tenant),
    });
  }

  enqueue(job: Job): void {
    this.queue.add(job);
  }

  select<Row>(tenant: string | undefined, sql: string, parameters: readonly Parameter[]): Promise<Row[]> {
    const scope = tenant === undefined ? SHOW_ALL : showTenants(literal(tenant));
    return this.send(this.server, `SET LOCAL jit = off; SELECT ${scope}; ${filledIn(sql, parameters)}`);
  }

  change(tenant: string, sql: string, parameters: readonly Parameter[]): Promise<unknown[]> {
    const name = literal(tenant);
    const lock = `SET LOCAL lock_timeout = '5s'; SELECT ${showTenants(name)}, pg_advisory_xact_lock(${lockOf(name)})`;
    return this.send(this.lockWaitPool, `${lock}; ${filledIn(sql, parameters)}`);
  }

  async mayRewriteLog(): Promise<boolean> {
    const sql = "SELECT FROM pg_class WHERE oid = 'audit_log'::regclass AND pg_has_role(relowner, 'USAGE')";
    return (await this.send(this.server, sql)).length > 0;
  }

  async rewriteLog(statements: readonly Statement[]): Promise<void> {
    const all = statements.map(([sql, parameters]) => filledIn(sql, parameters));
    await this.send(this.lockWaitPool, `SELECT ${REWRITE_LOG}; ${all.join(';')}`);
  }

  async size(): Promise<number> {
    const sizes = Object.keys(TABLES).map((table) => `pg_total_relation_size('${table}')`);
    const [row] = await this.send<{ bytes: number }>(this.server, `SELECT ${sizes.join(' + ')} AS bytes`);
    return row?.bytes ?? 0;
  }

  compact(always: boolean): Promise<boolean> {
    return compact(this.url, always).catch((error) => {
      throw unavailable(this.location, error);
    });
  }

  async now(): Promise<number> {
    const sentAt = performance.now();
    for (const { clock } of await this.select<{ clock: number }>(undefined, `SELECT ${CLOCK} AS clock`, [])) {
      this.clock.observe(clock, sentAt);
    }
    return this.clock.now();
  }

  async close(): Promise<void> {
    await this.queue.drained();
    this.watchers.clear();
    await Promise.all([this.server.close(), this.lockWaitPool.close()]);
  }

  /** Several statements in one message are one transaction and one round trip. Gives the rows of the last. */
  private async send<Row>(server: Server, statements: string): Promise<Row[]> {
    try {
      const results = await server.use((connection) => connection.query(statements));
      return [results].flat().at(-1)?.rows ?? [];
    } catch (error) {
      throw unavailable(this.location, error);
    }
  }
}

export async function openPostgres(url: string, mustExist: boolean): Promise<Driver> {
  const database = locationOf(url);
  const server = new Server(url);
  try {
    const schema = await migrate(server, database, mustExist);
    const location = schema === 'public' ? database : `${database}#${encodeURIComponent(schema)}`;
    const driver = new PostgresDriver(url, location, server);
    await driver.now();
    return driver;
  } catch (error) {
    await server.close();
    throw error;
  }
}
