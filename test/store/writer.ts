// Counts up in a shared store, records each step and signs as it goes. With `leaveOpen` it closes nothing.
import { openAuditLog } from '../../src/audit/index.js';
import { openStore } from '../../src/store/open.js';
import { recordKind } from '../../src/store/types.js';

const { location, home, name, times, leaveOpen } = JSON.parse(process.argv[2]);
const counter = recordKind('counter');
const store = await openStore(location);
const audit = openAuditLog(store, { home, folder: home, settings: { interval: 0.02 } });

for (let step = 0; step < times; step++) {
  await store.transact('t', (transaction) => {
    const count = (transaction.get(counter, 'n') ?? 0) + 1;
    transaction.put(counter, 'n', count);
    transaction.append({ category: 'ops', event: 'counted', subject: name, count });
  });
  if (step % 5 === 0) await new Promise((resolve) => setTimeout(resolve, 1));
}
if (!leaveOpen) {
  await audit.close();
  await store.close();
}
