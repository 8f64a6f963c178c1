// A person's yes to one question about a call, which spares them the same question later.
import { fingerprintOf } from '../base/digest.js';
import type { Args } from '../base/types.js';
import { needsNamedPeople } from './assess.js';
import type { PreparedCall } from './compile.js';
import type { Decision, DecisionReason, Grant, Layer } from './types.js';

/** The operator's rules, and the reasons of the other layers, ask every time. */
const ANSWERABLE: readonly Layer[] = ['kind', 'risk', 'origin', 'run'];
const ALWAYS_ASKED = ['repeated_action', 'suspected_injection', 'origin_secret', 'origin_sensitive'];

export const ANSWERED: DecisionReason = {
  layer: 'approval',
  code: 'answered',
  message: 'a person already said yes to this call',
};

export interface Question {
  /** The same for two calls that raise the same question in the same project. */
  readonly key: string;
  /** The arguments that it is about. */
  readonly args: Args;
}

/** What a decision asks, or nothing if no earlier answer may stand for a new one. */
export function questionOf(call: PreparedCall, decision: Decision, project: string | undefined): Question | undefined {
  const { tool, effect, changes, cwd } = call;
  const { verdict, reasons } = decision;
  const isAnswerable = reasons.every(({ layer, code }) => ANSWERABLE.includes(layer) && !ALWAYS_ASKED.includes(code));
  if (verdict !== 'ask' || !isAnswerable || needsNamedPeople({ ...decision, otherApprover: tool.labels.otherApprover }))
    return undefined;

  // Free text, such as a command's description or a file's content, is part of a question only if a reason is about it.
  const { args: labels = {}, source } = tool.labels;
  const named = reasons.map(({ argument }) => argument?.split('.')[0]);
  const isText = (name: string): boolean =>
    (labels[name] ?? labels['*'])?.kind === 'text' && !call.readings.some(({ at }) => at[0] === name);
  const essential = Object.entries(call.args).filter(([name]) => !isText(name) || named.includes(name));
  const args = essential.length > 0 ? Object.fromEntries(essential) : call.args;
  const objections = call.objections.map(({ message }) => message);
  return { key: fingerprintOf({ project, cwd, tool: tool.name, source, effect, args, changes, objections }), args };
}

/** Allows a call whose question a person has already answered with yes. */
export function withAnswers(
  call: PreparedCall,
  decision: Decision,
  answers: readonly Grant[],
  project: string | undefined,
): Decision {
  const key = answers.length > 0 ? questionOf(call, decision, project)?.key : undefined;
  const isAnswered = key !== undefined && answers.some(({ question }) => question === key);
  return isAnswered ? { ...decision, verdict: 'allow', reasons: [ANSWERED, ...decision.reasons] } : decision;
}
