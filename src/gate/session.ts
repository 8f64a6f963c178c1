import { sha256 } from '../base/digest.js';
import { GateError } from '../base/errors.js';
import { best } from '../decide/rank.js';
import { allowance, spend, startTurn } from '../limits/budget.js';
import { limitStatus, NO_LOOPS, updateMeter } from '../limits/meter.js';
import { recordKind, type Transaction } from '../store/types.js';
import { closeSilent } from './call/cut-off.js';
import { callIdOf, calls, newCallId } from './call/records.js';
import { connectOf } from './connections.js';
import { entryPoints } from './entry-points.js';
import { checkedAmount, checkedContext, checkedName, checkedPrincipal, checkKeys, optionalName } from './inputs.js';
import { notesOf } from './notes.js';
import { learnProjectSecrets } from './project-secrets.js';
import type { Runtime } from './runtime.js';
import type { ListedTool, Observation, Session, SessionOptions } from './session-api.js';
import { SessionContext } from './session-context.js';
import { openSessionRecord, type SessionRecord, sessions } from './session-record.js';
import { noteContent } from './steps/screen.js';
import { addTokens, spentTokens } from './token-totals.js';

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
  'connection',
  'door',
  'mustExist',
  'joins',
];
const RANKED_CHARACTERS = 8000;

const ownedBySession = ({ session }: { session: string }) => ({ owner: { kind: 'session', key: session } });
/** The ids of turns, usage reports and observations that have been counted. */
const counted = recordKind<{ session: string }>('counted', ownedBySession);
/** The current turn's text, kept only for top-K. */
const topics = recordKind<{ session: string; text: string }>('topic', ownedBySession);

async function joinedRecord({ store }: Runtime, tenant: string, id: string, agent?: string): Promise<SessionRecord> {
  const record = await store.read(tenant, (view) => view.get(sessions, checkedName('joins', id)));
  if (!record) throw new GateError('not_found', `there is no session \`${id}\``);
  return { ...record, agent: optionalName('agent', agent) };
}

export async function openSession(runtime: Runtime, options: SessionOptions): Promise<Session> {
  checkKeys('option', options, OPTIONS);
  const principal = checkedPrincipal('principal', options.principal ?? LOCAL_USER);
  const given = options.context && checkedContext(options.context);
  const record = await (options.joins === undefined
    ? openSessionRecord(runtime, principal, { ...options, context: given })
    : joinedRecord(runtime, principal.tenant, options.joins, options.agent));
  const credential = optionalName('credential', options.credential);
  const context = new SessionContext(runtime, record, principal, credential, options, given);
  const { id, agent } = record;
  return {
    id,
    agent,
    principal,
    turn: (text, { id: turnId, fromUser = true } = {}) => turn(context, text, turnId, fromUser),
    tools: ({ all } = {}) => listTools(context, all),
    async useTools(tools) {
      (await import('../policy/definitions.js')).checkDefinitions(tools);
      context.useTools(tools);
    },
    ...entryPoints(context),
    observe: (observation) => runtime.track(observe(context, observation)),
    usage: ({ tokens, id: usageId }) => addUsage(context, tokens, usageId),
    connect: connectOf(context),
    notes: notesOf(context),
    limits: () =>
      context.read((view) => {
        const spent = spentTokens(view, context);
        return { ...limitStatus(view, id, context.policy.limits), ...(spent && { spent }) };
      }),
  };
}

/** Whether this id is reported for the first time. Something with no id always counts. */
function isFirstReport(tx: Transaction, context: SessionContext, what: string, id: string | undefined): boolean {
  if (id === undefined) return true;
  const key = `${what}:${callIdOf(context, checkedName('id', id))}`;
  if (tx.get(counted, key)) return false;
  tx.put(counted, key, { session: context.record.id });
  return true;
}

async function turn(context: SessionContext, text: string, id: string | undefined, fromUser: boolean): Promise<void> {
  if (typeof text !== 'string') throw new GateError('invalid_input', "a turn's text must be a string");
  const { runtime, record, tenant } = context;
  const { id: session, subject, agent } = record;
  const { screen } = context.policy;
  const vouches = fromUser && record.ancestors.length === 0;
  const words = { sha256: sha256(text), bytes: Buffer.byteLength(text) };
  const running = await runtime.store.list(calls, { tenant, session, status: 'running', limit: 1000 });

  await context.transact((tx) => {
    if (!isFirstReport(tx, context, 'turn', id)) return;
    for (const { key } of running) {
      const open = tx.get(calls, key);
      if (open?.run?.mayDrop) closeSilent(tx, open);
    }
    updateMeter(tx, session, ({ budget }) => ({
      budget: startTurn(budget, tx.now),
      ...NO_LOOPS,
      limits: allowance(context.policy.limits),
    }));
    if (vouches) runtime.exposure.noteUserText(tx, context.exposure, text);
    if (context.policy.document.topK)
      tx.put(topics, session, { session, text: String(screen.forLog(text.slice(0, RANKED_CHARACTERS))) });
    tx.append({ category: 'session', event: 'turn.started', session, subject, agent, words, fromUser: vouches });
  });
}

async function addUsage(context: SessionContext, amount: number, id: string | undefined): Promise<void> {
  const tokens = checkedAmount('tokens', amount);
  const { id: session, subject, agent } = context.record;
  await context.transact((tx) => {
    if (!isFirstReport(tx, context, 'usage', id)) return;
    updateMeter(tx, session, ({ budget }) => ({
      budget: spend(budget, context.policy.limits, tx.now, { tokens }),
      limits: allowance(context.policy.limits),
    }));
    addTokens(tx, context, tokens);
    tx.append({ category: 'billing', event: 'usage.reported', session, subject, agent, tokens });
  });
}

async function listTools(context: SessionContext, all = false): Promise<ListedTool[]> {
  const tools = context.allAdmitted().map(({ name, labels, visibleInput }) => {
    return { name, description: labels.description ?? '', input: visibleInput };
  });
  const { topK } = context.policy.document;
  if (all || !topK || tools.length <= topK) return tools;
  const topic = await context.read((view) => view.get(topics, context.record.id));
  if (!topic?.text) return tools;
  const documents = tools.map(({ name, description }) => `${name} ${description}`);
  return best(tools, await context.runtime.relevance(topic.text, documents), topK);
}

async function observe(
  context: SessionContext,
  { source, value, id, present }: Observation,
): ReturnType<Session['observe']> {
  const { screen } = context.policy;
  learnProjectSecrets(context.policy, []);
  const screened = await screen.screen(value, { trusted: false }, present);
  const callId = id === undefined ? newCallId() : callIdOf(context, checkedName('id', id));
  const tool = String(screen.forLog(String(source).slice(0, 200)));
  const { id: session, subject } = context.record;
  await context.transact((tx) => {
    const own = tx.get(calls, callId)?.state;
    if (own === 'read' || own === 'finished' || own === 'uncertain' || !isFirstReport(tx, context, 'observed', id))
      return;
    noteContent(tx, context, screened, { callId, tool });
    tx.append({ category: 'data', event: 'content.observed', session, subject, tool, callId });
  });
  return { text: screened.text, value: screened.value, findings: screened.findings, withheld: screened.withheld };
}
