// Pushes the log to an OpenTelemetry collector, as OTLP/HTTP with JSON.
import { sha256 } from '../base/digest.js';
import { DEFAULT_TENANT } from '../base/types.js';
import { VERSION } from '../base/version.js';
import { type AuditEntry, recordKind, type Store } from '../store/types.js';
import { feed } from './feed.js';
import { post, type Receiver } from './post.js';

const BATCH = 500;
const LONGEST_POST = 10_000;
const LEASE_MS = 2 * LONGEST_POST;
const SEVERITY = { INFO: 9, WARN: 13 };
const ATTRIBUTES = ['tenant', 'seq', 'hash', 'category', 'session', 'subject', 'agent', 'tool', 'verdict', 'risk'];

/** How far a collector has the log, and until when some process is sending the next batch. */
interface Push {
  readonly cursor: string | undefined;
  readonly leasedUntil: number;
}

const pushes = recordKind<Push>('otlp-push');

const attribute = (key: string, value: unknown) => ({
  key,
  value: typeof value === 'number' ? { intValue: String(value) } : { stringValue: String(value).toWellFormed() },
});

function logRecord(entry: AuditEntry): object {
  const isWarning = entry.category === 'security' || entry.event === 'call.denied' || entry.event === 'call.uncertain';
  const severityText = isWarning ? 'WARN' : 'INFO';
  const present = ATTRIBUTES.filter((name) => entry[name] !== undefined);
  return {
    timeUnixNano: `${entry.at}000000`,
    severityNumber: SEVERITY[severityText],
    severityText,
    eventName: `gatelatch.${entry.event}`,
    body: { stringValue: JSON.stringify(entry) },
    attributes: [
      attribute('log.record.uid', entry.hash),
      ...present.map((name) => attribute(`gatelatch.${name}`, entry[name])),
    ],
  };
}

const request = (entries: readonly AuditEntry[]): object => ({
  resourceLogs: [
    {
      resource: { attributes: [attribute('service.name', 'gatelatch'), attribute('service.version', VERSION)] },
      scopeLogs: [{ scope: { name: 'gatelatch.audit' }, logRecords: entries.map(logRecord) }],
    },
  ],
});

/**
 * Sends what the collector lacks, until `timeLeft` runs out. The cursor moves only after a batch was accepted, so each
 * entry arrives at least once. The lease only keeps several nodes from all sending it.
 */
export async function pushLog(store: Store, collector: Receiver, timeLeft: () => number): Promise<void> {
  const key = sha256(collector.url);
  /** Stores `next`, unless another process has moved the cursor or, with `mustBeFree`, is sending. */
  const update = (from: string | undefined, next: (now: number) => Push, mustBeFree = false): Promise<boolean> =>
    store.transact(DEFAULT_TENANT, (transaction) => {
      const push = transaction.get(pushes, key);
      if (push?.cursor !== from || (mustBeFree && push && push.leasedUntil > transaction.now)) return false;
      transaction.put(pushes, key, next(transaction.now));
      return true;
    });

  for (let more = true; more && timeLeft() > 0; ) {
    const after = await store.read(DEFAULT_TENANT, (view) => view.get(pushes, key)?.cursor);
    const page = await feed(store, { after, limit: BATCH });
    if (page.entries.length === 0) return;
    if (!(await update(after, (now) => ({ cursor: after, leasedUntil: now + LEASE_MS }), true))) return;
    let cursor = after;
    try {
      await post('the OTLP collector', collector, request(page.entries), Math.min(LONGEST_POST, timeLeft()));
      ({ cursor, more } = page);
    } finally {
      await update(after, () => ({ cursor, leasedUntil: 0 }));
    }
  }
}
