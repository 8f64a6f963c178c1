import { unquoted } from '../text.js';
import { Pool } from './pool.js';
import { CHANNEL } from './schema.js';
import { type Connection, POOL_CONFIG } from './server.js';

const POLL_INTERVAL = 1000;

/**
 * Calls `wake` with the tenant of each notice, and with none at each poll: a notice is lost while the connection is
 * down, and never comes through a transaction pooler. Returns the function that stops it.
 */
export function listen(url: string, wake: (tenant?: string) => void): () => void {
  const pool = new Pool(url, POOL_CONFIG);
  let drop: (() => void) | undefined;

  async function connect(): Promise<void> {
    let connection: Connection | undefined;
    const own = (): void => {
      if (drop === own) drop = undefined;
      connection?.release(true);
      connection = undefined;
    };
    drop = own;
    try {
      connection = await pool.connect();
      if (drop !== own) return own();
      connection.on('error', own);
      connection.on('notification', ({ payload = '' }) => wake(unquoted(payload)));
      await connection.query(`LISTEN ${CHANNEL}`);
      wake();
    } catch {
      own();
    }
  }

  void connect();
  const timer = setInterval(() => {
    if (!drop) void connect();
    wake();
  }, POLL_INTERVAL);
  return () => {
    clearInterval(timer);
    drop?.();
    void pool.end();
  };
}
