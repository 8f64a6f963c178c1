import { statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const fileOf = (home: string, host: string): string => join(home, 'hooks', `${host}.seen`);

export const noteEvent = (home: string, host: string): void => writeFileSync(fileOf(home, host), '');

/** When the host's hook last got an event, in milliseconds since 1970. */
export const lastEventAt = (home: string, host: string): number | undefined =>
  statSync(fileOf(home, host), { throwIfNoEntry: false })?.mtime.getTime();
