import { diffHunks } from '../../base/diff.js';
import { GateError } from '../../base/errors.js';
import type { Principal } from '../../base/types.js';
import type { Store, Transaction } from '../../store/types.js';
import { CHANGES, DEFINITIONS, type PendingToolChange, type PinnedDefinition, SERVER_PINS } from './records.js';

/** A tool keeps this many accepted forms, since clients of two eras, or two versions of a server, may share its pin. */
const MOST_FORMS = 4;
const DIFF_MS = 200;

/** A waiting tool as a person sees it. Its texts are written by the server: show them as text. */
export interface PinChange extends Omit<PendingToolChange, 'before' | 'after' | 'audience' | 'declined'> {
  readonly tenant: string;
  /** A unified diff of the accepted definition and the offered one. */
  readonly diff: string;
  readonly cursor: string;
}

export interface PinQuery {
  /** Default: every tenant's. */
  readonly tenant?: string;
  readonly after?: string;
  /** Default 100, at most 1,000. */
  readonly limit?: number;
}

/** Oldest first. */
export async function listPinChanges(store: Store, query: PinQuery = {}): Promise<PinChange[]> {
  const listed = await store.list(CHANGES, { ...query, limit: Math.min(query.limit ?? 100, 1000) });
  const changes = listed.map(async ({ tenant, cursor, value: { before, after, audience: _, ...change } }) => {
    const diff = await diffHunks(linesOf(before), linesOf(after), { timeout: DIFF_MS, context: 4 });
    return { ...change, tenant, diff, cursor };
  });
  return Promise.all(changes);
}

type Answered = Pick<PinChange, 'id' | 'tenant' | 'server' | 'tool'>;
/** With a `tenant`, `by` reaches only that tenant. */
type Answerer = { readonly by: Principal };

/** Runs `work` on the very definition that `id` names. Throws `not_found`. */
async function answer(
  store: Store,
  id: string,
  by: Principal,
  work: (transaction: Transaction, toolKey: string, change: PendingToolChange) => void,
): Promise<Answered> {
  const [toolKey = ''] = id.split('-');
  const candidates = toolKey ? await store.list(CHANGES, { tenant: by.tenant, key: toolKey, limit: 1000 }) : [];
  const tenant = candidates.find(({ value }) => value.id === id)?.tenant;
  const answered =
    tenant !== undefined &&
    (await store.transact(tenant, (transaction) => {
      const change = transaction.get(CHANGES, toolKey);
      if (change?.id !== id) return undefined;
      work(transaction, toolKey, change);
      return { id, tenant, server: change.server, tool: change.tool };
    }));
  if (answered) return answered;
  throw new GateError(
    'not_found',
    `no tool change \`${id}\` is waiting; it was accepted or withdrawn, or the tool changed again`,
  );
}

/** Pins the definition, also one that was declined. */
export const acceptPinChange = (store: Store, id: string, { by }: Answerer): Promise<Answered> =>
  answer(store, id, by, (transaction, toolKey, { server, source, tool, digest, after }) => {
    const pins = transaction.get(SERVER_PINS, source) ?? { audiences: [], accepted: {} };
    const forms = [digest, ...(pins.accepted[toolKey] ?? [])].slice(0, MOST_FORMS);
    transaction.put(SERVER_PINS, source, { ...pins, accepted: { ...pins.accepted, [toolKey]: forms } });
    transaction.put(DEFINITIONS, toolKey, after);
    transaction.delete(CHANGES, toolKey);
    transaction.append({ category: 'ops', event: 'pin.accepted', subject: by.subject, tool, server, source, digest });
    transaction.emit('pin.accepted', { changeId: id, server, tool });
  });

/** Takes the change off the list. The tool stays hidden for as long as its server offers this definition. */
export const declinePinChange = (store: Store, id: string, { by }: Answerer): Promise<Answered> =>
  answer(store, id, by, (transaction, toolKey, change) => {
    const { server, source, tool, digest } = change;
    transaction.put(CHANGES, toolKey, { ...change, declined: true });
    transaction.append({
      category: 'ops',
      event: 'pin.declined',
      subject: by.subject,
      tool,
      server,
      source,
      digest,
      changeId: id,
    });
    transaction.emit('pin.dropped', { changeId: id, server, tool });
  });

const linesOf = (definition: PinnedDefinition | undefined): string =>
  definition ? `${JSON.stringify(definition, null, 2)}\n` : '';
