// A tool's `facts`: read tools that the gate calls for its rules and the approver. The model never sees their results.
import { messageOf } from '../base/errors.js';
import { parsedJson } from '../base/json.js';
import type { Args } from '../base/types.js';
import { exactArguments, type PreparedCall } from '../decide/compile.js';
import { ruleInput, withShares } from '../decide/totals.js';
import type { Decision } from '../decide/types.js';
import { compileFacts, type FactSource } from '../policy/facts.js';
import type { Attempt } from './call/attempt.js';
import { nextAction, type Standing } from './call/state.js';
import { supervise } from './call/supervise.js';
import { compile } from './steps/compile.js';

/** A call that is refused, is replayed or still waits for a person costs no look-up. */
export const needsFacts = (call: PreparedCall, standing: Standing, decision: Decision): boolean =>
  call.tool.labels.facts !== undefined && !call.facts && nextAction(standing, decision).action === 'proceed';

/** Looks up each fact, in order, so that one may use those before it. A look-up that fails refuses the call. */
export async function lookUpFacts(attempt: Attempt): Promise<Attempt> {
  const { call, policy } = attempt;
  if (!call.tool.labels.facts) return attempt;
  const facts: Record<string, unknown> = {};
  for (const source of await compileFacts(call.tool.labels.facts)) {
    try {
      facts[source.name] = await lookUp(attempt, source, facts);
    } catch (error) {
      // The cause may be an outsider's text, so only the log has it.
      const message = `the fact \`${source.name}\` could not be looked up with \`${source.tool}\``;
      const detail = String(policy.screen.forLog(messageOf(error).slice(0, 500).toWellFormed()));
      const failure = { layer: 'compile', code: 'fact_unavailable', message, detail, risk: 'critical' } as const;
      return { ...attempt, call: { ...call, objections: [failure, ...call.objections] } };
    }
  }
  return { ...attempt, call: withShares({ ...call, facts }, attempt.session.requester) };
}

async function lookUp(attempt: Attempt, { tool: name, argumentsFor }: FactSource, facts: Args): Promise<unknown> {
  const { session, policy, call } = attempt;
  // The operator names the tool, so it need not be one that the agent may see.
  const tool = policy.added.get(name) ?? policy.registry.own.get(name);
  if (!tool) throw new Error('there is no such tool');
  const args = argumentsFor(ruleInput(session.requester, exactArguments(call), facts));
  const read = await compile(session, tool, { tool: name, args }, { needsCode: true, binds: true });
  const objection = 'verdict' in read ? read.reasons[0] : read.objections[0];
  if ('verdict' in read || objection) throw new Error(objection?.message);
  if (read.effect !== 'read') throw new Error('it is not a read');
  const result = await supervise({ ...attempt, call: read }, (given, context) => tool.labels.run?.(given, context));
  const json = typeof result === 'string' ? (parsedJson(result) ?? result) : result;
  const { value } = await policy.screen.screen(json, { trusted: true, result: tool.labels.result });
  if (value === undefined || value === null) throw new Error('it gave nothing');
  return value;
}
