import { join } from 'node:path';
import { GateError } from '../base/errors.js';
import { isPostgres } from '../base/postgres-url.js';
import { privateFolder } from '../base/state-folder.js';
import { storeOver } from './sql-store.js';
import type { Store } from './types.js';

/** The store that was named, by an option or the environment. */
export const namedStore = (given: string | undefined): string | undefined =>
  given || process.env.GATELATCH_STORE || undefined;

export const storeLocation = (given: string | undefined, home: string): string =>
  namedStore(given) ?? join(privateFolder(home), 'gate.db');

/**
 * Opens a SQLite file, `:memory:` or a `postgres://` URL, and brings its schema up to date.
 * A `shortLived` process handles one event and ends, so opening and closing must cost next to nothing.
 * With `mustExist`, nothing is created: a misspelt location would become an empty store, where every command succeeds.
 */
export async function openStore(location: string, { shortLived = false, mustExist = false } = {}): Promise<Store> {
  if (isPostgres(location)) {
    const { openPostgres } = await import('./postgres/driver.js');
    return storeOver(await openPostgres(location, mustExist));
  }
  if (location === '' || /^[a-z][\w+.-]+:\/\//i.test(location)) {
    throw new GateError('store_invalid', 'a store is the path of a file, a `postgres://` URL or `:memory:`');
  }
  const { openSqlite } = await import('./sqlite/driver.js');
  return storeOver(await openSqlite(location, shortLived, mustExist));
}

/** Brings a store's schema up to date. On PostgreSQL, `location` names the role that owns the tables. */
export async function migrateStore(
  location: string,
  options: { runtimeRole?: string } = {},
): Promise<{ location: string }> {
  const { runtimeRole } = options;
  if (runtimeRole !== undefined && !isPostgres(location)) {
    throw new GateError('store_invalid', 'only a `postgres://` store has roles');
  }
  const store = await openStore(location);
  await store.close();
  if (runtimeRole !== undefined) {
    // The role gets what a running gate needs, and no more.
    const { grantRuntime } = await import('./postgres/migrations.js');
    await grantRuntime(location, runtimeRole);
  }
  return { location: store.location };
}
