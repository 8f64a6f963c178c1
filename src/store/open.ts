import { storeOver } from './sql-store.js';
import type { Store } from './types.js';

export interface StoreOptions {
  /** The process handles one event and ends, so opening and closing must cost next to nothing. */
  readonly brief?: boolean;
}

/** Opens a SQLite file, `:memory:` or a `postgres://` URL, and brings its schema up to date. */
export async function openStore(location: string, options: StoreOptions = {}): Promise<Store> {
  const { openSqlite } = await import('./sqlite/driver.js');
  return storeOver(await openSqlite(location, options.brief ?? false));
}
