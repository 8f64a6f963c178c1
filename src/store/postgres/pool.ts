import pg from 'pg';
import { messageOf } from '../../base/errors.js';
import { connectionsTo } from './tls.js';

const NO_MATCHING_RULE = '28000';

/** The server is there, and wants TLS switched the other way. */
const refusesTransport = (error: unknown): boolean =>
  (error as pg.DatabaseError).code === NO_MATCHING_RULE || /does not support SSL|SSL required/.test(messageOf(error));

/** Connections to one `postgres://` URL, for the store and for the database tools. It connects on demand. */
export class Pool {
  private readonly pools: pg.Pool[];
  /** The way that worked last. */
  private current = 0;

  constructor(url: string, config: pg.PoolConfig) {
    this.pools = connectionsTo(url).map((way) => {
      const pool = new pg.Pool({ ...config, ...way, allowExitOnIdle: true });
      // A broken connection fails its query and leaves the pool. Without a listener, its error would also end the process.
      pool.on('error', () => {});
      return pool.on('connect', (connection) => connection.on('error', () => {}));
    });
  }

  async connect(): Promise<pg.PoolClient> {
    const first = this.current;
    try {
      return await (this.pools[first] as pg.Pool).connect();
    } catch (error) {
      const other = this.pools[1 - first];
      if (!other || !refusesTransport(error)) throw error;
      const connection = await other.connect();
      this.current = 1 - first;
      return connection;
    }
  }

  async end(): Promise<void> {
    await Promise.all(this.pools.map((pool) => pool.end()));
  }
}
