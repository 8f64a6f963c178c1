// A coding agent's hook clears a call of an MCP tool, and the same call then reaches the gateway in another process.
import { fingerprintOf } from '../base/digest.js';
import { DEFAULT_TENANT } from '../base/types.js';
import { ANSWERED } from '../decide/answers.js';
import { recordKind } from '../store/types.js';
import { type CallRecord, callIdOf, calls } from './call/records.js';
import type { Runtime } from './runtime.js';

const MOST_RUNNING = 1000;

/** By call id, the calls that a gateway has found. */
const joined = recordKind<{ session: string }>('joined', ({ session }) => ({
  owner: { kind: 'session', key: session },
}));

/** A call as the gateway received it, with what its host tells: the call's id, the session's, or only its own name. */
export interface HostedCallQuery {
  readonly id?: string;
  readonly session?: string;
  readonly agent?: string;
  /** Without the host's prefix. */
  readonly tool: string;
  readonly args: unknown;
}

export interface HostedCall {
  readonly session: string;
  /** A person said yes to the hook's question. It is true only for the first who finds the call. */
  readonly hostAsked: boolean;
}

/** Hosts replace the characters that a model's API does not take in a tool's name. */
const plainName = (name: string): string => name.replace(/\W/g, '_');

export async function findHostedCall({ store }: Runtime, query: HostedCallQuery): Promise<HostedCall | undefined> {
  const { id, session, agent } = query;
  if ((id ?? session ?? agent) === undefined) return undefined;
  const tenant = DEFAULT_TENANT;
  const digest = fingerprintOf(query.args ?? {});
  const isSame = ({ facts, run, approver }: CallRecord): boolean =>
    run?.mayDrop === true &&
    (agent === undefined || facts.agent === agent) &&
    // A call that the user declined at the host's prompt also stays running, and only its id tells it apart.
    (id !== undefined || approver !== 'host') &&
    (id === undefined ||
      facts.callId === callIdOf({ tenant, record: { subject: facts.subject, id: facts.session } }, id)) &&
    plainName(facts.tool).endsWith(`__${plainName(query.tool)}`) &&
    fingerprintOf(run.call?.args ?? {}) === digest;
  const running = await store.list(calls, { tenant, session, status: 'running', order: 'newest', limit: MOST_RUNNING });
  const found = running.find(({ value }) => isSame(value));
  if (!found) return undefined;

  return store.transact(tenant, (tx) => {
    const record = tx.get(calls, found.key);
    if (!record?.run) return undefined;
    const { run, approver, facts } = record;
    const isFirst = !tx.get(joined, found.key);
    tx.put(joined, found.key, { session: facts.session });
    const isApproved = approver !== undefined || run.decision.reasons[0]?.code === ANSWERED.code;
    return { session: facts.session, hostAsked: isApproved && isFirst };
  });
}
