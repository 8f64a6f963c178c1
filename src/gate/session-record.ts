import { randomUUID } from 'node:crypto';
import { grantLists, sessionGrantsKey } from '../approvals/grants.js';
import { GateError } from '../base/errors.js';
import { mapStrings } from '../base/json.js';
import { suggest } from '../base/suggest.js';
import { DAY_SECONDS } from '../base/time.js';
import type { Args, Principal } from '../base/types.js';
import { isKnownAgent } from '../decide/admit.js';
import { meters } from '../limits/meter.js';
import type { PolicyDocument } from '../policy/schema/index.js';
import type { Screen } from '../screen/types.js';
import { recordKind, type Transaction, type View } from '../store/types.js';
import { checkedAmount, optionalName } from './inputs.js';
import type { Runtime } from './runtime.js';
import type { SessionOptions } from './session-api.js';

const IDLE_DAYS = 30;
const MOST_ANCESTORS = 32;
const TOUCH_MS = 60_000;

export interface SessionRecord {
  readonly id: string;
  readonly subject: string;
  readonly agent?: string;
  /** Nearest first. */
  readonly ancestors: readonly string[];
  /** Without its secrets. */
  readonly context: Args;
  /** The key of the exposure that it shares. */
  readonly exposure: string;
  readonly idleMs: number;
  readonly createdAt: number;
  readonly lastAt: number;
}

export const sessions = recordKind<SessionRecord>('session', ({ id, createdAt, lastAt, idleMs }) => ({
  at: createdAt,
  session: id,
  keepUntil: lastAt + idleMs + TOUCH_MS,
}));

export const defaultIdleSeconds = ({ sessions }: PolicyDocument): number =>
  (sessions?.idleDays || IDLE_DAYS) * DAY_SECONDS;

const isIdle = (record: SessionRecord, now: number): boolean => now - record.lastAt > record.idleMs + TOUCH_MS;

/** Notes that the session is in use. One that was cleared, or has lain idle, starts afresh. */
export function keepAlive(tx: Transaction, record: SessionRecord): void {
  const stored = tx.get(sessions, record.id);
  if (stored && stored.subject !== record.subject) throw forbidden(record.id);
  if (stored && tx.now - stored.lastAt < TOUCH_MS) return;
  if (stored && !isIdle(stored, tx.now)) {
    tx.put(sessions, record.id, { ...stored, lastAt: tx.now });
    return;
  }
  const { id, subject, agent, ancestors } = record;
  tx.put(sessions, id, { ...record, createdAt: tx.now, lastAt: tx.now });
  tx.delete(meters, id);
  tx.delete(grantLists, sessionGrantsKey(id));
  tx.append({ category: 'session', event: 'session.opened', session: id, subject, agent, parent: ancestors[0] });
}

/** Opens a session, or resumes the one of that id. */
export function openSessionRecord(
  { store, policy }: Runtime,
  principal: Required<Principal>,
  options: SessionOptions,
): Promise<SessionRecord> {
  const { document } = policy;
  const { subject } = principal;
  const id = optionalName('id', options.id) ?? randomUUID();
  const agent = optionalName('agent', options.agent);
  const parentId = optionalName('parent', options.parent);
  const shared = optionalName('exposure', options.exposure);
  const context = options.context && withoutSecrets(options.context, policy.screen);
  const idleSeconds = checkedAmount('idle', options.idle ?? 0) || defaultIdleSeconds(document);

  const resumable = (view: View): SessionRecord | undefined => {
    const stored = view.get(sessions, id);
    if (!stored && options.mustExist) throw new GateError('not_found', `there is no session \`${id}\``);
    const isOther = (given: unknown, kept: unknown): boolean => given !== undefined && given !== kept;
    if (
      stored &&
      (stored.subject !== subject || isOther(agent, stored.agent) || isOther(parentId, stored.ancestors[0]))
    ) {
      throw forbidden(id);
    }
    checkAgent(document, stored ? stored.agent : agent);
    return stored;
  };

  const open = (tx: Transaction): SessionRecord => {
    const stored = resumable(tx);
    if (stored) {
      const record = { ...stored, context: context ?? stored.context };
      tx.put(sessions, id, record);
      return record;
    }
    const parent = parentId === undefined ? undefined : parentOf(tx, parentId, subject);
    const record: SessionRecord = {
      id,
      subject,
      agent,
      ancestors: parent ? [parent.id, ...parent.ancestors] : [],
      context: context ?? {},
      exposure: parent?.exposure ?? JSON.stringify(shared === undefined ? [subject, id] : [subject, 'shared', shared]),
      idleMs: Math.ceil(idleSeconds * 1000),
      createdAt: tx.now,
      lastAt: tx.now,
    };
    keepAlive(tx, record);
    return record;
  };

  if (options.id === undefined || context) return store.transact(principal.tenant, open);
  return store.read(principal.tenant, resumable).then((stored) => stored ?? store.transact(principal.tenant, open));
}

/** Leaves every other string whole, since rules read them. */
const withoutSecrets = (context: Args, screen: Screen): Args =>
  mapStrings(context, (text, path) => {
    const field = { [path.findLast((key) => !/^\d+$/.test(key)) ?? '']: text };
    const isSecret = screen.holdsSecret(text) || screen.holdsSecret(JSON.stringify(field));
    return isSecret ? Object.values(screen.forLog(field) as Args)[0] : text;
  }) as Args;

function parentOf(view: View, id: string, subject: string): SessionRecord {
  const parent = view.get(sessions, id);
  if (!parent) throw new GateError('not_found', `there is no parent session \`${id}\``);
  if (parent.subject !== subject) throw forbidden(id);
  if (parent.ancestors.length >= MOST_ANCESTORS) {
    throw new GateError('invalid_input', `sessions nest at most ${MOST_ANCESTORS} deep`);
  }
  return parent;
}

function checkAgent(document: PolicyDocument, agent: string | undefined): void {
  if (isKnownAgent(document, agent)) return;
  const problem =
    agent === undefined ? 'the policy has `agents`, so a session must name one' : `there is no agent \`${agent}\``;
  throw new GateError('unknown_agent', `${problem}; ${suggest(agent ?? '', Object.keys(document.agents ?? {}))}`);
}

const forbidden = (id: string): GateError =>
  new GateError('session_forbidden', `session \`${id}\` belongs to another principal, agent or parent`);
