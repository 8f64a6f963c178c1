// Work on a store with no gate around it, so that nothing is logged, cleared or signed unasked.
import { type AuditLog, type OpenAuditLog, openAuditLog } from '../../audit/index.js';
import type { Moved, MoveOptions } from '../../audit/move.js';
import { checkPermitted } from '../../audit/replaced-rows.js';
import { stateFolder } from '../../base/state-folder.js';
import type { LoadedPolicy } from '../../policy/types.js';
import { namedStore, openStore, storeLocation } from '../../store/open.js';
import type { Store } from '../../store/types.js';

export { migrateStore } from '../../store/open.js';

export async function withStore<T>(
  given: string | undefined,
  use: (store: Store) => Promise<T>,
  mustExist = false,
): Promise<T> {
  const store = await openStore(storeLocation(given, stateFolder()), { shortLived: true, mustExist });
  return use(store).finally(store.close);
}

const logOf = (store: Store, policy: LoadedPolicy | undefined): OpenAuditLog =>
  openAuditLog(store, {
    home: stateFolder(),
    folder: policy?.folder ?? '.',
    settings: policy?.document.audit,
    shortLived: true,
  });

export function withAuditLog<T>(
  given: string | undefined,
  policy: LoadedPolicy | undefined,
  use: (log: AuditLog) => Promise<T>,
): Promise<T> {
  return withStore(given, (store) => use(logOf(store, policy)), namedStore(given) !== undefined);
}

export async function moveStore(
  given: string | undefined,
  policy: LoadedPolicy | undefined,
  options: MoveOptions,
): Promise<Moved> {
  const move = await import('../../audit/move.js');
  return withStore(given, (source) => move.moveStore(source, (store) => logOf(store, policy), options), true);
}

/** Gives the store's size in bytes. */
export function compactStore(given: string | undefined): Promise<{ before: number; after: number }> {
  const compact = async (store: Store) => {
    await checkPermitted(store, 'compact the store');
    const before = await store.upkeep.size();
    await store.upkeep.compact(true);
    return { before, after: await store.upkeep.size() };
  };
  return withStore(given, compact, true);
}
