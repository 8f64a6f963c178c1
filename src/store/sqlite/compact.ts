import { setTimeout as sleep } from 'node:timers/promises';
import { REBUILT_UNASKED } from '../sql.js';
import { whenUnlocked } from './busy-retry.js';
import type { Connection } from './connection.js';

const PAGES_IN_STEP = 2000;

const bytesIn = (connection: Connection, pages: string): number =>
  Number(connection.value(`PRAGMA ${pages}`)) * Number(connection.value('PRAGMA page_size'));

export const sizeOf = (connection: Connection): number => bytesIn(connection, 'page_count');

/** The write-ahead log holds earlier versions of pages until it is emptied. */
function emptyWriteAheadLog(connection: Connection): void {
  if (connection.value('PRAGMA wal_checkpoint(TRUNCATE)') === 0) return;
  throw Object.assign(new Error('a long read keeps the write-ahead log from being emptied'), { code: 'SQLITE_BUSY' });
}

/** Says whether the file was rebuilt. A large one only gives back its free pages, in steps. */
export async function compact(connection: Connection, always: boolean): Promise<boolean> {
  const free = (): Promise<number> => whenUnlocked(() => bytesIn(connection, 'freelist_count'));
  const rebuilds = always || (await whenUnlocked(() => sizeOf(connection))) - (await free()) <= REBUILT_UNASKED;
  if (rebuilds) await whenUnlocked(() => connection.exec('PRAGMA auto_vacuum = INCREMENTAL; VACUUM'));
  // A file that the first release made gives back nothing until it has been rebuilt once.
  for (let before = Number.POSITIVE_INFINITY, left = await free(); left > 0 && left < before; left = await free()) {
    before = left;
    await whenUnlocked(() => connection.exec(`PRAGMA incremental_vacuum(${PAGES_IN_STEP})`));
    await sleep(5);
  }
  await whenUnlocked(() => emptyWriteAheadLog(connection));
  return rebuilds;
}
