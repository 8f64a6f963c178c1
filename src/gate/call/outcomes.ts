import type { Decision, Layer } from '../../decide/types.js';
import type { Screen } from '../../screen/types.js';
import type { NewEntry } from '../../store/types.js';
import type { Outcome } from '../session-api.js';
import type { CallFacts } from './records.js';

const MOST_TOLD = 5;

export const DO_NOT_REPEAT =
  'It is not known whether this call took effect. Do not repeat it: tell the user, so that a person can check.';

const told = ({ reasons }: Pick<Decision, 'reasons'>): string =>
  reasons
    .slice(0, MOST_TOLD)
    .map(({ message }) => message.replace(/\.$/, ''))
    .join('; ');

/** A refusal from one of these steps stands alone. Why the call would have asked no longer matters to the model. */
const FINAL_LAYERS: readonly Layer[] = ['admit', 'compile', 'limit', 'approval', 'run'];

function whyRefused({ reasons }: Decision): string {
  const [first] = reasons;
  // It may be a person's words, which stay as they were written.
  const why = first && FINAL_LAYERS.includes(first.layer) ? first.message : told({ reasons });
  return /[.!?。！？]$/.test(why) ? why : `${why}.`;
}

export function denied(callId: string, decision: Decision, more?: Partial<Outcome>): Outcome {
  return {
    status: 'denied',
    callId,
    text: `Refused, and not run: ${whyRefused(decision)}`,
    findings: [],
    decision,
    ...more,
  };
}

export function pending(callId: string, decision: Decision, approvalId?: string): Outcome {
  const text = `Not run yet: this call is waiting for a person (${told(decision)}). Call again with the same arguments to get the answer.`;
  return { status: 'pending', callId, text, findings: [], decision, ...(approvalId && { approvalId }) };
}

export function stillRunning(callId: string, decision: Decision): Outcome {
  const text = 'This call is already running. Call again with the same id to get its result.';
  return { status: 'pending', callId, text, findings: [], decision };
}

export function uncertain(callId: string, decision: Decision, cause: string): Outcome {
  return { status: 'uncertain', callId, text: `${DO_NOT_REPEAT} Cause: ${cause}`, findings: [], decision };
}

/** A decision's reasons as the log keeps them. They may quote the arguments, so they are redacted alike. */
export function loggedReasons({ reasons }: Decision, screen: Screen): unknown {
  return reasons.map(({ layer, code, message, rule }) => {
    return layer === 'risk' ? { layer, code } : { layer, code, rule, message: screen.forLog(message) };
  });
}

export function callEntry(
  event: string,
  facts: CallFacts,
  { verdict, effect, risk, policyHash }: Decision,
  more: Readonly<Record<string, unknown>>,
): NewEntry {
  return { category: 'tool', event: `call.${event}`, ...facts, verdict, effect, risk, policyHash, ...more };
}
