// Work on a store with no gate around it, so that nothing is logged, cleared or signed unasked.
import { existsSync } from 'node:fs';
import { type AuditLog, openAuditLog } from '../../audit/index.js';
import { GateError } from '../../base/errors.js';
import { stateFolder } from '../../base/state-folder.js';
import type { LoadedPolicy } from '../../policy/types.js';
import { namedStore, openStore, storeLocation } from '../../store/open.js';
import type { Store } from '../../store/types.js';

export { migrateStore } from '../../store/open.js';

/** Opening a misspelt file would make a new store, whose empty log passes every check. */
export function checkStoreExists(given: string | undefined): void {
  const location = storeLocation(given, stateFolder());
  if (!location.includes('://') && !existsSync(location))
    throw new GateError('invalid_input', `there is no store \`${location}\``);
}

export async function withStore<T>(given: string | undefined, use: (store: Store) => Promise<T>): Promise<T> {
  const store = await openStore(storeLocation(given, stateFolder()), { shortLived: true });
  return use(store).finally(store.close);
}

export function withAuditLog<T>(
  given: string | undefined,
  policy: LoadedPolicy | undefined,
  use: (log: AuditLog) => Promise<T>,
): Promise<T> {
  const named = namedStore(given);
  if (named && named !== ':memory:') checkStoreExists(named);
  const options = {
    home: stateFolder(),
    folder: policy?.folder ?? '.',
    settings: policy?.document.audit,
    shortLived: true,
  };
  return withStore(given, async (store) => use(openAuditLog(store, options)));
}
