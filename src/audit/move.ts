import { GateError } from '../base/errors.js';
import { isPostgres } from '../base/postgres-url.js';
import { DEFAULT_TENANT } from '../base/types.js';
import { moveRows } from '../store/move.js';
import { migrateStore, openStore } from '../store/open.js';
import type { Store } from '../store/types.js';
import type { OpenAuditLog } from './index.js';
import { checkPermitted } from './replaced-rows.js';
import type { AuditLog, Checkpoint, Verification } from './types.js';

export interface MoveOptions {
  /** A `postgres://` URL with the role that is to own the tables. */
  readonly to: string;
  readonly by: string;
  readonly runtimeRole?: string | undefined;
  readonly onProgress: (stage: 'verifying' | 'copying' | 'comparing', rows: number) => void;
}

export interface Moved extends Pick<Verification, 'entries'> {
  readonly from: string;
  readonly to: string;
}

/** Moves a SQLite store to PostgreSQL. The copy must satisfy the source's checkpoints, and then gets its own. */
export async function moveStore(
  source: Store,
  openLog: (store: Store) => OpenAuditLog,
  { to, by, runtimeRole, onProgress }: MoveOptions,
): Promise<Moved> {
  const from = source.location;
  if (isPostgres(from) || !isPostgres(to)) {
    throw new GateError('invalid_input', 'a move goes from a SQLite file to a `postgres://` URL');
  }
  if ((await source.heads()).length === 0) throw new GateError('not_found', `\`${from}\` is empty: nothing to move`);
  const verified = async (name: string, log: AuditLog, checkpoints?: Checkpoint[]): Promise<number> => {
    const result = await log.verify({ checkpoints, onProgress: (count) => onProgress('verifying', count) });
    if (result.ok) return result.entries;
    throw new GateError('audit_broken', `the log of \`${name}\` does not verify: ${result.problem}`);
  };
  const old = openLog(source);
  await verified(from, old);

  const { location } = await migrateStore(to, { runtimeRole });
  const target = await openStore(to);
  try {
    await checkPermitted(target, 'receive a store');
    const log = openLog(target);
    if (log.ownCheckpoints().length > 0 && (await target.heads()).length === 0) {
      const advice = 'if it was emptied on purpose, name a new database';
      throw new GateError(
        'audit_broken',
        `this host holds checkpoints of an earlier log in \`${location}\`: ${advice}`,
      );
    }
    await moveRows(from, { url: to, location, onProgress });
    const entries = await verified(location, log, old.ownCheckpoints());
    const [last] = await log.query({ tenant: DEFAULT_TENANT, event: 'store.moved', limit: 1 });
    if (!last) {
      await target.transact(DEFAULT_TENANT, (transaction) =>
        transaction.append({ category: 'ops', event: 'store.moved', subject: by, from, to: location }),
      );
    }
    await log.checkpoint();
    return { from, to: location, entries };
  } finally {
    await target.close();
  }
}
