import pg from 'pg';
import { unquoted } from '../text.js';
import { CHANNEL } from './schema.js';
import { clientConfig } from './server.js';

const POLL_INTERVAL = 1000;

/**
 * Calls `wake` with the tenant of each notice, and with none at each poll: a notice is lost while the connection is
 * down, and never comes through a transaction pooler. Returns the function that stops it.
 */
export function listen(url: string, wake: (tenant?: string) => void): () => void {
  let current: pg.Client | undefined;

  async function connect(): Promise<void> {
    const client = new pg.Client(clientConfig(url));
    const drop = (): void => {
      if (current === client) current = undefined;
      void client.end();
    };
    current = client;
    client.on('error', drop);
    client.on('notification', ({ payload = '' }) => wake(unquoted(payload)));
    try {
      await client.connect();
      await client.query(`LISTEN ${CHANNEL}`);
      wake();
    } catch {
      drop();
    }
  }

  void connect();
  const timer = setInterval(() => {
    if (!current) void connect();
    wake();
  }, POLL_INTERVAL);
  return () => {
    clearInterval(timer);
    void current?.end();
  };
}
