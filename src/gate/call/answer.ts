// A call that ran after the gate asked was approved.
import { rememberAnswer } from '../../approvals/answers.js';
import { questionOf } from '../../decide/answers.js';
import type { Decision } from '../../decide/types.js';
import { recordKind, type Transaction } from '../../store/types.js';
import type { SessionContext } from '../session-context.js';
import type { Attempt } from './attempt.js';
import type { CallRecord } from './records.js';

const SHOWN_CHARACTERS = 500;

/** By call id, the questions of calls that have not reported. `text` is redacted. */
const questions = recordKind<{ session: string; key: string; text: string }>('question', ({ session }) => ({
  owner: { kind: 'session', key: session },
}));

/** Keeps what a call asks, if its door wants the answer remembered. */
export function noteQuestion(tx: Transaction, { call, policy, options, facts }: Attempt, decision: Decision): void {
  const question = options.remembers ? questionOf(call, decision, policy.gatePaths.workspace[0]) : undefined;
  if (!question) return;
  const values = Object.values(policy.screen.forLog(question.args) as object);
  const shown = values.map((value) => (typeof value === 'string' ? value : JSON.stringify(value))).join(' ');
  const text = shown.slice(0, SHOWN_CHARACTERS).toWellFormed();
  tx.put(questions, facts.callId, { session: facts.session, key: question.key, text });
}

/** Call it when the host reports that the call ran. */
export async function rememberYes(session: SessionContext, { facts, run, approver }: CallRecord): Promise<void> {
  const [project] = session.policy.gatePaths.workspace;
  if (!run || !approver || !project) return;
  const { callId, subject, agent, tool, source } = facts;
  await session.transact((tx) => {
    const question = tx.get(questions, callId);
    if (!question) return;
    tx.delete(questions, callId);
    rememberAnswer(tx, project, {
      ...{ id: callId.slice(0, 12), tenant: session.tenant, session: session.id, subject, agent, tool, source },
      ...{ answer: 'allow', effect: run.decision.effect, reach: 'value', values: [question.text] },
      ...{ question: question.key, by: { subject: approver }, createdAt: tx.now },
    });
  });
}
