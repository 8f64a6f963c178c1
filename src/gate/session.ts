import { sha256 } from '../base/digest.js';
import { GateError } from '../base/errors.js';
import { best } from '../decide/rank.js';
import { spend, startTurn } from '../limits/budget.js';
import { limitStatus, updateMeter } from '../limits/meter.js';
import { recordKind, type Transaction } from '../store/types.js';
import { Passage } from './call/clear.js';
import { closeSilent } from './call/cut-off.js';
import { takeIn } from './call/finish.js';
import { after, before, call, check } from './call/index.js';
import { callIdOf, calls, newCallId } from './call/records.js';
import { request } from './call/request.js';
import { checkedAmount, checkedName, checkedPrincipal, checkKeys, optionalName } from './inputs.js';
import { notesOf } from './notes.js';
import type { Runtime } from './runtime.js';
import type { ListedTool, Observation, Session, SessionOptions } from './session-api.js';
import { SessionContext } from './session-context.js';
import { openSessionRecord } from './session-record.js';

const LOCAL_USER = { subject: 'local' };
const OPTIONS: readonly (keyof SessionOptions)[] = [
  'id',
  'agent',
  'principal',
  'context',
  'parent',
  'exposure',
  'idle',
  'credential',
  'limits',
  'mustExist',
];
const RANKED_CHARACTERS = 8000;

const ownedBySession = ({ session }: { session: string }) => ({ owner: { kind: 'session', key: session } });
/** The ids of turns, usage reports and observations that have been counted. */
const counted = recordKind<{ session: string }>('counted', ownedBySession);
/** The current turn's text, kept only for top-K. */
const topics = recordKind<{ session: string; text: string }>('topic', ownedBySession);

export async function openSession(runtime: Runtime, options: SessionOptions): Promise<Session> {
  checkKeys('option', options, OPTIONS);
  const principal = checkedPrincipal('principal', options.principal ?? LOCAL_USER);
  const record = await openSessionRecord(runtime, principal, options);
  const seat = new SessionContext(
    runtime,
    record,
    principal,
    optionalName('credential', options.credential),
    options.limits,
  );
  const { id, agent } = record;
  return {
    id,
    agent,
    principal,
    turn: (text, { id: turnId, fromUser = true } = {}) => turn(seat, text, turnId, fromUser),
    tools: ({ all } = {}) => listTools(seat, all),
    async useTools(tools) {
      (await import('../policy/definitions.js')).checkDefinitions(tools);
      seat.useTools(tools);
    },
    check: (proposal, checkOptions = {}) => check(seat, proposal, checkOptions),
    call: async (proposal, callOptions = {}) => runtime.track(call(seat, proposal, callOptions)),
    request: async (proposal, checkOptions = {}) =>
      runtime.track(request(new Passage(seat, proposal, 'request', checkOptions))),
    before: async (proposal, beforeOptions = {}) => runtime.track(before(seat, proposal, beforeOptions)),
    after: (report) => runtime.track(after(seat, report)),
    observe: (observation) => runtime.track(observe(seat, observation)),
    usage: ({ tokens, id: usageId }) => addUsage(seat, tokens, usageId),
    notes: notesOf(seat),
    limits: () => runtime.store.read(seat.tenant, (view) => limitStatus(view, id, seat.terms.limits)),
  };
}

/** Whether this is the first time that the session hears of the id. Something with no id is always new. */
function isNews(tx: Transaction, seat: SessionContext, what: string, id: string | undefined): boolean {
  if (id === undefined) return true;
  const key = `${what}:${callIdOf(seat, checkedName('id', id))}`;
  if (tx.get(counted, key)) return false;
  tx.put(counted, key, { session: seat.record.id });
  return true;
}

async function turn(seat: SessionContext, text: string, id: string | undefined, fromUser: boolean): Promise<void> {
  if (typeof text !== 'string') throw new GateError('invalid_input', "a turn's text must be a string");
  const { runtime, record, tenant } = seat;
  const { id: session, subject, agent } = record;
  const { screen } = seat.terms.policy;
  const vouches = fromUser && record.ancestors.length === 0;
  const words = { sha256: sha256(text), bytes: Buffer.byteLength(text) };
  const running = await runtime.store.list(calls, { tenant, session, status: 'running', limit: 1000 });

  await seat.transact((tx) => {
    if (!isNews(tx, seat, 'turn', id)) return;
    for (const { key } of running) {
      const open = tx.get(calls, key);
      if (open?.run?.mayDrop) closeSilent(tx, open);
    }
    updateMeter(tx, session, ({ budget }) => ({ budget: startTurn(budget, tx.now), failures: [] }));
    if (vouches) runtime.exposure.heard(tx, seat.scope, text);
    if (seat.terms.policy.document.topK)
      tx.put(topics, session, { session, text: String(screen.forLog(text.slice(0, RANKED_CHARACTERS))) });
    tx.append({ category: 'session', event: 'turn.started', session, subject, agent, words, fromUser: vouches });
  });
}

async function addUsage(seat: SessionContext, amount: number, id: string | undefined): Promise<void> {
  const tokens = checkedAmount('tokens', amount);
  const { id: session, subject, agent } = seat.record;
  await seat.transact((tx) => {
    if (!isNews(tx, seat, 'usage', id)) return;
    updateMeter(tx, session, ({ budget }) => ({ budget: spend(budget, seat.terms.limits, tx.now, { tokens }) }));
    tx.append({ category: 'billing', event: 'usage.reported', session, subject, agent, tokens });
  });
}

async function listTools(seat: SessionContext, all = false): Promise<ListedTool[]> {
  const tools = seat.allAdmitted().map(({ name, labels, visibleInput }) => {
    return { name, description: labels.description ?? '', input: visibleInput };
  });
  const { topK } = seat.terms.policy.document;
  if (all || !topK || tools.length <= topK) return tools;
  const topic = await seat.runtime.store.read(seat.tenant, (view) => view.get(topics, seat.record.id));
  if (!topic?.text) return tools;
  const documents = tools.map(({ name, description }) => `${name} ${description}`);
  return best(tools, await seat.runtime.relevance(topic.text, documents), topK);
}

async function observe(
  seat: SessionContext,
  { source, value, id, present }: Observation,
): ReturnType<Session['observe']> {
  const { screen } = seat.terms.policy;
  const screened = await screen.screen(value, { trusted: false }, present);
  const callId = id === undefined ? newCallId() : callIdOf(seat, checkedName('id', id));
  const tool = String(screen.forLog(String(source).slice(0, 200)));
  const { id: session, subject } = seat.record;
  await seat.transact((tx) => {
    const own = tx.get(calls, callId)?.state;
    if (own === 'read' || own === 'finished' || own === 'uncertain' || !isNews(tx, seat, 'observed', id)) return;
    takeIn(tx, seat, screened, { callId, tool });
    tx.append({ category: 'data', event: 'content.observed', session, subject, tool, callId });
  });
  return { text: screened.text, value: screened.value, findings: screened.findings, withheld: screened.withheld };
}
