import pg from 'pg';
import { GateError } from '../../base/errors.js';
import { Pool } from './pool.js';
import { connectionsTo } from './tls.js';

/** How long an operation waits for a connection or for its turn, in milliseconds. */
export const TIMEOUT_MS = 5000;
const LONGEST_QUERY = 20_000;
const POOL_SIZE = 6;

export type Connection = pg.PoolClient;

const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** No setting here outlives a transaction or is sent at start-up, so a transaction pooler may stand in between. */
export const POOL_CONFIG: pg.PoolConfig = {
  max: POOL_SIZE,
  idleTimeoutMillis: 60_000,
  fallback_application_name: 'gatelatch',
  connectionTimeoutMillis: TIMEOUT_MS,
  query_timeout: LONGEST_QUERY,
  keepAlive: true,
  types,
};

/** The URL without its credentials and options, spelt the same however it was given. */
export function locationOf(url: string): string {
  try {
    const { host, port, database = '' } = new pg.Client(connectionsTo(url)[0]);
    return `postgres://${encodeURIComponent(host)}:${port}/${encodeURIComponent(database)}`;
  } catch (error) {
    const isExplained = error instanceof RangeError || (error as NodeJS.ErrnoException).path;
    const reason = isExplained ? (error as Error).message : 'percent-encode its password';
    throw new GateError('store_invalid', `the store's \`postgres://\` URL cannot be used: ${reason}`);
  }
}

export const sqlState = (error: unknown): string => (error instanceof pg.DatabaseError && error.code) || '';

/** A pool that connects on demand, so it is back as soon as the server is. */
export class Server {
  private readonly pool: Pool;

  constructor(url: string, config: pg.PoolConfig = {}) {
    this.pool = new Pool(url, { ...POOL_CONFIG, ...config });
  }

  /** A connection on which anything failed is closed, which also rolls back what it had begun. */
  async use<T>(task: (connection: Connection) => Promise<T>): Promise<T> {
    const connection = await this.pool.connect();
    try {
      const result = await task(connection);
      connection.release();
      return result;
    } catch (error) {
      connection.release(true);
      throw error;
    }
  }

  close(): Promise<void> {
    return this.pool.end();
  }
}
