import { higherRisk } from '../base/levels.js';
import { distinct } from '../base/lists.js';
import type { Effect, Risk } from '../base/types.js';
import { firstLineOf } from '../policy/rules.js';
import type { PreparedCall, Requester } from './compile.js';
import { reachesOut, watches } from './origin/index.js';
import type { OriginObjection } from './origin/types.js';
import type { Decision, DecisionReason } from './types.js';

const DEFAULT_RISK: Record<Effect, Risk> = { read: 'low', write: 'high', destructive: 'high' };
const EFFECT_WORDS: Record<Effect, string> = { read: 'a read', write: 'a write', destructive: 'destructive' };

/** Ends the reason of a call that counts as a write only because nobody said what its tool does. */
export const NO_EFFECT = ' (the tool has no `effect` label)';

/** What the policy alone makes of a call, before its session's history is considered. */
export interface Assessment {
  /** From the tool's labels and the call's effect. */
  readonly base: Risk;
  /** From rules and kinds. No grant covers it. */
  readonly raised: Risk;
  readonly reasons: readonly DecisionReason[];
  readonly approverRoles: readonly string[];
}

/** What the session's history adds. */
export interface History {
  /** Those that no grant answers. */
  readonly objections: readonly OriginObjection[];
  /** The scanner found an injection earlier, and the policy says `scan: ask`. */
  readonly suspicious: boolean;
  /** A grant that covers the call's base risk, or a remembered rejection. */
  readonly answer?: { readonly allows: boolean; readonly reason: DecisionReason };
}

export const NO_HISTORY: History = { objections: [], suspicious: false };

function baseRisk({ tool: { labels }, effect }: PreparedCall): Risk {
  const { risk } = labels;
  if (typeof risk !== 'string') return risk?.[effect] ?? higherRisk(DEFAULT_RISK[effect], weakerLevel(risk, effect));
  // A level was chosen for the declared effect. A command or statement that does more does not inherit it.
  const doesMore = labels.effect ? effect !== labels.effect : effect === 'destructive';
  return doesMore ? higherRisk(risk, DEFAULT_RISK[effect]) : risk;
}

/** A map that makes writes `critical` does not leave destructive calls at `high`. */
function weakerLevel(map: Partial<Record<Effect, Risk>> | undefined, effect: Effect): Risk {
  return effect === 'read' ? 'low' : higherRisk(map?.read ?? 'low', map?.write ?? 'low');
}

export function assess(call: PreparedCall, requester: Requester): Assessment {
  const reasons: DecisionReason[] = [];
  let raised: Risk = 'low';
  let base = baseRisk(call);
  let { approverRoles } = call.tool;
  for (const { risk, ...reason } of call.objections) {
    raised = higherRisk(raised, risk);
    reasons.push(reason);
  }

  const input = {
    args: call.args,
    principal: requester.principal,
    agent: requester.agent ?? '',
    context: requester.context,
  };
  for (const rule of call.tool.rules) {
    try {
      if (rule.condition && !rule.condition.holds(input)) continue;
    } catch (error) {
      raised = 'critical';
      const message = `rule \`${rule.name}\` could not be evaluated: ${firstLineOf(error)}`;
      reasons.push({ layer: 'rule', code: 'rule_error', rule: rule.name, message });
      continue;
    }
    raised = higherRisk(raised, rule.risk);
    base = rule.risk === 'medium' ? higherRisk(base, 'medium') : base;
    approverRoles = distinct([...approverRoles, ...rule.approverRoles]).sort();
    const message = `rule \`${rule.name}\`${rule.message ? `: ${rule.message}` : ` makes this call ${rule.risk} risk`}`;
    reasons.push({ layer: 'rule', code: 'rule_matched', rule: rule.name, message });
  }
  return { base, raised, reasons, approverRoles };
}

/** No history can change such a decision. */
export const isRefused = ({ base, raised }: Assessment): boolean => base === 'critical' || raised === 'critical';

/** Whether the origin check looks at this call. A `low` call passes unless it reaches an outside party. */
export function isWatched(call: PreparedCall, assessment: Assessment): boolean {
  if (isRefused(assessment)) return false;
  const { base, raised } = assessment;
  return (base !== 'low' || raised !== 'low' || reachesOut(call.tool.origin, call)) && watches(call.tool.origin, call);
}

export function conclude(call: PreparedCall, assessment: Assessment, history: History, policyHash: string): Decision {
  const { effect } = call;
  const { base, raised, approverRoles } = assessment;
  const reasons = [...assessment.reasons];
  for (const { risk: _, ...objection } of history.objections) reasons.push({ layer: 'origin', ...objection });
  const isSuspect = history.suspicious && effect !== 'read';
  if (isSuspect) {
    const message = 'an earlier result looked like an injection, so writes in this session wait for a person';
    reasons.push({ layer: 'origin', code: 'suspected_injection', message });
  }

  const objected = higherRisk(raised, isSuspect || history.objections.length > 0 ? 'high' : 'low');
  const risk = higherRisk(base, objected);
  if (risk === base) {
    const { name, labels, typed } = call.tool;
    const note = labels.effect || labels.risk || typed.length > 0 ? '' : NO_EFFECT;
    const message = `this call of \`${name}\` is ${EFFECT_WORDS[effect]}, and its risk is ${base}${note}`;
    reasons.push({ layer: 'risk', code: `risk_${base}`, message });
  }
  const decision = { effect, risk, reasons, approverRoles, policyHash };
  if (risk !== 'high') return { verdict: risk === 'critical' ? 'deny' : 'allow', ...decision };

  const { answer } = history;
  if (!answer || (answer.allows && objected === 'high')) return { verdict: 'ask', ...decision };
  reasons.unshift(answer.reason);
  return { verdict: answer.allows ? 'allow' : 'deny', ...decision };
}

/** The same decision, refused for one more reason. */
export function refused(decision: Decision, reason: DecisionReason): Decision {
  const earlier = decision.verdict === 'allow' ? [] : decision.reasons;
  return { ...decision, verdict: 'deny', reasons: [reason, ...earlier] };
}

/** The same decision, held for one more reason. */
export function held(decision: Decision, reason: DecisionReason): Decision {
  const earlier = decision.verdict === 'allow' ? [] : decision.reasons;
  return { ...decision, verdict: 'ask', risk: 'high', reasons: [...earlier, reason] };
}
