import { distinct } from '../../base/lists.js';
import type { Effect, Risk, Verdict } from '../../base/types.js';
import type { ToolDefinition } from '../../decide/definition.js';
import type { DecisionReason } from '../../decide/types.js';
import type { AuditEntry, AuditQuery, Store } from '../../store/types.js';
import { askedTools } from '../call/asked-tools.js';
import { type CallFacts, undoRecords } from '../call/records.js';
import type { Runtime } from '../runtime.js';
import { sessions } from '../session-record.js';

const PAGE = 1000;

export type RecordedCall = AuditEntry &
  CallFacts & {
    readonly verdict: Verdict;
    readonly effect: Effect;
    readonly risk: Risk;
    readonly approverRoles?: readonly string[];
    readonly quorum?: number;
    readonly reasons: readonly Partial<DecisionReason>[];
  };

/** A call has these entries as well as that of its outcome. */
const BESIDE_OUTCOME = ['call.started', 'call.settled'];

/** A corrected call is counted once, as the model proposed it. */
const standsForCall = ({ event, verdict, approvalId, proposed }: AuditEntry): boolean =>
  verdict !== undefined && !proposed && (event === 'call.pending' || (!BESIDE_OUTCOME.includes(event) && !approvalId));

export type History = ReturnType<typeof historyApi>;

/** Newest first within each tenant. */
async function* entriesOf(store: Store, filters: AuditQuery): AsyncIterable<AuditEntry[]> {
  const tenants = filters.tenant ? [filters.tenant] : (await store.heads()).map(({ tenant }) => tenant);
  for (const tenant of tenants) {
    let page: AuditEntry[] = [];
    do {
      page = await store.entries({ ...filters, tenant, before: page.at(-1)?.seq, limit: PAGE });
      yield page;
    } while (page.length === PAGE);
  }
}

type Answer = 'approved' | 'rejected' | 'corrected';
const ANSWERS: Readonly<Record<string, Answer>> = { 'approval.approved': 'approved', 'approval.rejected': 'rejected' };

export const historyApi = (runtime: Runtime) => ({
  /** One entry for each call, newest first within each tenant. */
  async *calls(filters: AuditQuery): AsyncIterable<RecordedCall> {
    for await (const page of entriesOf(runtime.store, { ...filters, category: 'tool' }))
      yield* page.filter(standsForCall) as RecordedCall[];
  },
  /** How people answered the latest requests, by the request's id. */
  async answers(tenant: string | undefined, most: number): Promise<Map<string, Answer>> {
    const answers = new Map<string, Answer>();
    for await (const page of entriesOf(runtime.store, { tenant, category: 'auth' })) {
      for (const { event, approvalId, replacedBy } of page) {
        const answer = replacedBy ? 'corrected' : ANSWERS[event];
        if (answer) answers.set(String(approvalId), answer);
      }
      if (answers.size >= most) break;
    }
    return answers;
  },
  /** The definitions of the tools that sessions declared and that asked lately, oldest first. */
  async askedTools(tenant: string | undefined): Promise<[name: string, definition: ToolDefinition][]> {
    const latest = await runtime.store.list(askedTools, { tenant, order: 'newest', limit: PAGE });
    return latest.toReversed().map(({ key, value }) => [key, value.definition]);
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
