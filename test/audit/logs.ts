import { onTestFinished } from 'vitest';
import { openAuditLog } from '../../src/audit/index.js';
import { entry, open } from '../store/backends.js';
import { tempFolder } from '../support/folders.js';

/** A store with its audit log, and ways to add to it and to go behind its back. */
export async function openLog(backend, options = {}) {
  const location = options.location ?? (await backend.create());
  const home = options.home ?? tempFolder();
  const store = await open(location);
  const audit = openAuditLog(store, { folder: home, ...options, home });
  onTestFinished(() => audit.close());
  return {
    location,
    home,
    store,
    audit,
    append: (count, more = {}, tenant = 't') =>
      store.transact(tenant, (transaction) => {
        for (let n = 1; n <= count; n++) transaction.append(entry({ session: 's', tool: `tool${n % 2}`, n, ...more }));
      }),
    tamper: (text) => backend.administer(location, `${backend.unguard}; ${text}`),
  };
}

export async function collect(lines) {
  const all = [];
  for await (const line of lines) all.push(line);
  return all;
}
