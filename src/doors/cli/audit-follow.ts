import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { AuditEntry, AuditLog, AuditQuery } from '../../audit/types.js';
import { writeAtomically } from '../../base/atomic-write.js';
import { GateError } from '../../base/errors.js';

const POLL_MS = 250;
const PAGE = 1000;
const SHOWN_FIRST = 10;

interface Following {
  readonly filters: AuditQuery;
  /** The file that keeps the place from one run to the next. */
  readonly cursorFile: string | undefined;
  readonly lineOf: (entry: AuditEntry) => string;
}

/** Prints entries as they are committed, until the process is stopped or its reader goes away. */
export async function follow(log: AuditLog, { filters, cursorFile, lineOf }: Following): Promise<void> {
  const { limit = SHOWN_FIRST, ...only } = filters;
  process.stdout.on('error', () => {});
  /** Says whether the lines were taken. */
  const write = (entries: readonly AuditEntry[]): Promise<boolean> =>
    new Promise((done) =>
      process.stdout.write(entries.map((entry) => `${lineOf(entry)}\n`).join(''), (error) => done(!error)),
    );

  let after = cursorFile && existsSync(cursorFile) ? readFileSync(cursorFile, 'utf8').trim() : undefined;
  const shown = new Set<string>();
  if (!cursorFile) {
    after = (await log.feed({ ...only, after: 'now' })).cursor;
    const latest = (await log.query({ ...only, limit })).reverse();
    for (const { hash } of latest) shown.add(hash);
    await write(latest);
  }
  for (let isDown = false; ; ) {
    const page = await log.feed({ ...only, after, limit: PAGE }).catch((error) => {
      if (!(error instanceof GateError) || error.code !== 'store_unavailable') throw error;
      if (!isDown) console.error(`gatelatch: ${error.message}; trying again`);
    });
    isDown = !page;
    if (page && page.cursor !== after) {
      if (!(await write(page.entries.filter(({ hash }) => !shown.has(hash))))) return;
      after = page.cursor;
      if (cursorFile) writeAtomically(resolve(cursorFile), `${after}\n`);
    }
    if (!page?.more) await sleep(POLL_MS);
  }
}
