import { expect, onTestFinished, vi } from 'vitest';
import { channelStatus, createNotifier } from '../../src/approvals/notify/index.js';
import { notify } from '../../src/policy/schema/notify.js';
import { openStore } from '../../src/store/open.js';

export const noticeOf = (more = {}) => ({
  approvalId: 'ap1',
  tenant: 'acme',
  subject: 'alice',
  agent: 'desk',
  tool: 'issue_refund',
  args: { amount: 12.5 },
  risk: 'high',
  reasons: ['the tool asks each time'],
  approverRoles: ['REFUND_APPROVER'],
  expiresAt: Date.now() + 300_000,
  ...more,
});

export const eventually = (check) => vi.waitFor(check, { timeout: 10_000, interval: 10 });

/** A notifier on a store of its own connection, as in one process. */
export async function node(channels, { location = ':memory:', start = true } = {}) {
  const store = await openStore(location);
  const notifier = createNotifier(store, notify.parse({ consoleUrl: 'https://console.test/', channels }));
  if (start) notifier.wake();
  onTestFinished(() => notifier.close().then(() => store.close()));
  return {
    store,
    notifier,
    async file(more) {
      const notice = noticeOf(more);
      await store.transact(notice.tenant, (tx) => notifier.enqueue(tx, notice));
      if (start) notifier.wake();
    },
    reaches: (status) => eventually(async () => expect(await channelStatus(store)).toMatchObject([status])),
  };
}
