import { distinct } from '../../base/lists.js';
import type { Effect, Risk, Verdict } from '../../base/types.js';
import type { DecisionReason } from '../../decide/types.js';
import type { AuditEntry, AuditQuery } from '../../store/types.js';
import { type CallFacts, undoRecords } from '../call/records.js';
import type { Runtime } from '../runtime.js';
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

export const historyApi = (runtime: Runtime) => ({
  /** One entry for each call, newest first within each tenant. */
  async *calls(filters: AuditQuery): AsyncIterable<RecordedCall> {
    const tenants = filters.tenant ? [filters.tenant] : (await runtime.store.heads()).map(({ tenant }) => tenant);
    for (const tenant of tenants) {
      let page: AuditEntry[] = [];
      do {
        page = await runtime.store.entries({
          ...filters,
          tenant,
          category: 'tool',
          before: page.at(-1)?.seq,
          limit: PAGE,
        });
        yield* page.filter(standsForCall) as RecordedCall[];
      } while (page.length === PAGE);
    }
  },
  /** Nothing once the session has been cleared. */
  sessionContext: (tenant: string, session: string) =>
    runtime.store.read(tenant, (view) => view.get(sessions, session)?.context),
  /** Adds `undoable: true` to the entries of calls that can be undone, and `undone: true` to those that have been. */
  async markUndoable(tenant: string, entries: readonly AuditEntry[]): Promise<AuditEntry[]> {
    const ids = distinct(entries.flatMap(({ callId }) => (typeof callId === 'string' ? callId : [])));
    const records = await runtime.store.read(tenant, (view) =>
      ids.map((id) => [id, view.get(undoRecords, id)] as const),
    );
    const restorable = (await runtime.policy.snapshots()).restorable();
    const marks = new Map<unknown, object>();
    for (const [id, record] of records) {
      if (!record || record.unreported || record.undoing) continue;
      if (record.undone) marks.set(id, { undone: true });
      else if ((await restorable(record.manifest)).length > 0) marks.set(id, { undoable: true });
    }
    return entries.map((entry) => ({ ...entry, ...marks.get(entry.callId) }));
  },
});
