import { setTimeout as sleep } from 'node:timers/promises';
import { REBUILT_UNASKED } from '../sql.js';
import { whenUnlocked } from './busy-retry.js';
import type { Connection } from './connection.js';

const PAGES_IN_STEP = 500;

const bytesIn = (connection: Connection, pages: string): number =>
  Number(connection.value(`PRAGMA ${pages}`)) * Number(connection.value('PRAGMA page_size'));

export const sizeOf = (connection: Connection): number => bytesIn(connection, 'page_count');

/** The write-ahead log holds earlier versions of pages until it is emptied. */
function emptyWriteAheadLog(connection: Connection): void {
  if (connection.value('PRAGMA wal_checkpoint(TRUNCATE)') === 0) return;
  throw Object.assign(new Error('a long read keeps the write-ahead log from being emptied'), { code: 'SQLITE_BUSY' });
}

const freeBytes = (connection: Connection): Promise<number> =>
  whenUnlocked(() => bytesIn(connection, 'freelist_count'));

/** Other processes poll for the lock, and would never find it free between two steps. */
export const letOthersWrite = (): Promise<void> => sleep(5);

/**
 * Shortens the file by its free pages. SQLite searches the list of free pages for each one, so the time grows with the
 * square of their number: call this after each step of a long deletion.
 */
export async function releaseFreePages(connection: Connection): Promise<void> {
  let [before, left] = [Number.POSITIVE_INFINITY, await freeBytes(connection)];
  // A file that the first release made gives back nothing until it has been rebuilt once.
  while (left > 0 && left < before) {
    await whenUnlocked(() => connection.exec(`PRAGMA incremental_vacuum(${PAGES_IN_STEP})`));
    await letOthersWrite();
    [before, left] = [left, await freeBytes(connection)];
  }
}

/** Says whether the file was rebuilt. A large one only gives back its free pages, in steps. */
export async function compact(connection: Connection, always: boolean): Promise<boolean> {
  const used = (await whenUnlocked(() => sizeOf(connection))) - (await freeBytes(connection));
  const rebuilds = always || used <= REBUILT_UNASKED;
  if (rebuilds) await whenUnlocked(() => connection.exec('PRAGMA auto_vacuum = INCREMENTAL; VACUUM'));
  await releaseFreePages(connection);
  await whenUnlocked(() => emptyWriteAheadLog(connection));
  return rebuilds;
}
