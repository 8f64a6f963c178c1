import type { Effect, Risk, Verdict } from '../../base/types.js';
import type { DecisionReason } from '../../decide/types.js';
import type { AuditEntry, AuditQuery, Store } from '../../store/types.js';
import { type CallFacts, undoRecords } from '../call/records.js';
import { sessions } from '../session-record.js';

const PAGE = 1000;

export type RecordedCall = AuditEntry &
  CallFacts & {
    readonly verdict: Verdict;
    readonly effect: Effect;
    readonly risk: Risk;
    readonly reasons: readonly Partial<DecisionReason>[];
  };

const standsForCall = ({ event, verdict, approvalId }: AuditEntry): boolean =>
  verdict !== undefined && (event === 'call.pending' || (event !== 'call.started' && !approvalId));

export type History = ReturnType<typeof historyApi>;

export const historyApi = (store: Store) => ({
  /** One entry for each call, newest first within each tenant. */
  async *calls(filters: AuditQuery): AsyncIterable<RecordedCall> {
    const tenants = filters.tenant ? [filters.tenant] : (await store.heads()).map(({ tenant }) => tenant);
    for (const tenant of tenants) {
      let page: AuditEntry[] = [];
      do {
        page = await store.entries({ ...filters, tenant, category: 'tool', before: page.at(-1)?.seq, limit: PAGE });
        yield* page.filter(standsForCall) as RecordedCall[];
      } while (page.length === PAGE);
    }
  },
  /** Nothing once the session has been cleared. */
  sessionContext: (tenant: string, session: string) =>
    store.read(tenant, (view) => view.get(sessions, session)?.context),
  /** Adds `undoable: true` to the entries of calls that can be undone. */
  markUndoable: (tenant: string, entries: readonly AuditEntry[]): Promise<AuditEntry[]> =>
    store.read(tenant, (view) =>
      entries.map((entry) => {
        const record = typeof entry.callId === 'string' ? view.get(undoRecords, entry.callId) : undefined;
        return record && !record.undone ? { ...entry, undoable: true } : entry;
      }),
    ),
});
