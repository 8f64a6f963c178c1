import { higherRisk, strongerEffect } from '../base/levels.js';
import { distinct } from '../base/lists.js';
import type { Effect, Risk } from '../base/types.js';
import type { Rule } from '../policy/rules.js';
import type { PolicyDocument } from '../policy/schema/index.js';
import { exactArguments, type PreparedCall, type Requester } from './compile.js';
import { applyGrants, type GrantTarget, type PolicyGrant, rememberedRejection } from './grants.js';
import { checkOrigin, needsOriginCheck } from './origin/check.js';
import { isExpectedDeletion } from './origin/requested.js';
import { isExternalCall } from './origin/targets.js';
import type { OriginObjection, OriginState } from './origin/types.js';
import { isOver, plus, type RunningTotal, ruleError, ruleInput } from './totals.js';
import type { Decision, DecisionReason, Grant } from './types.js';

const DEFAULT_RISK: Record<Effect, Risk> = { read: 'low', write: 'high', destructive: 'high' };
const EFFECT_WORDS: Record<Effect, string> = { read: 'a read', write: 'a write', destructive: 'destructive' };

/** Ends the reason of a call that counts as a write only because nobody said what its tool does. */
export const NO_EFFECT = ' (the tool has no `effect` label)';

const SUSPECTED: DecisionReason = {
  layer: 'origin',
  code: 'suspected_injection',
  message: 'an earlier result looked like an injection, so writes in this session wait for a person',
};

/** The host's own demand for approval, and a write that would be made twice, ask in every mode. */
const ALWAYS_ASK = ['tool_asks', 'repeated_action'];

type Mode = PolicyDocument['mode'];

/** Everything besides the call that a decision depends on. The gate gathers it first. */
export interface Facts {
  readonly requester: Requester;
  readonly now: number;
  /** When the session began. */
  readonly startedAt?: number;
  readonly policyHash: string;
  /** The policy says `scan: ask`. */
  readonly asksAfterInjection: boolean;
  readonly mode?: Mode;
  /** The sum so far of each total that the call adds to. */
  readonly totals?: readonly RunningTotal[];
  readonly halt?: DecisionReason;
  /** The call does again what is known to have been done. */
  readonly repeats?: DecisionReason;
  /** What the session has seen. */
  readonly origin: OriginState;
  readonly policyGrants: readonly PolicyGrant[];
  /** The session's remembered answers, and its principal's standing grants. */
  readonly grants: readonly Grant[];
  holdsSecret(text: string): boolean;
  /** Where the call's targets, and the values in these objections, lie. */
  grantTargetsOf(objections: readonly OriginObjection[]): readonly GrantTarget[];
}

/** What the policy alone makes of a call. */
interface Assessment {
  /** From the tool's labels and the call's effect. A grant can cover it. */
  readonly base: Risk;
  /** From rules and kinds. No grant covers it. */
  readonly raised: Risk;
  readonly reasons: readonly DecisionReason[];
  readonly approverRoles: readonly string[];
  readonly quorum: number;
}

/** The decision: effect, then risk, rules, the origin of values and grants, then allow, ask or deny. */
export function decide(given: PreparedCall, facts: Facts): Decision {
  const call = asExpected(given, facts);
  const { effect } = call;
  const assessment = applyRules(call, facts);
  const { base, raised, approverRoles, quorum } = assessment;
  const isSuspect = facts.asksAfterInjection && facts.origin.suspicious && effect !== 'read';
  const isChecked = facts.origin.exposed && isWatched(call, assessment);
  const found = isChecked ? checkOrigin(call.tool.origin, call, facts.origin, facts.holdsSecret) : [];
  const { objections, granted: grant } = withGrants(call, assessment, found, facts);

  const objected = higherRisk(raised, isSuspect || facts.repeats || objections.length > 0 ? 'high' : 'low');
  const risk = higherRisk(base, objected);
  const granted = risk === 'high' && objected !== 'high' ? grant : undefined;
  const reasons: DecisionReason[] = granted ? [granted, ...assessment.reasons] : [...assessment.reasons];
  for (const { risk: _, ...objection } of objections) reasons.push({ layer: 'origin', ...objection });
  if (isSuspect) reasons.push(SUSPECTED);
  if (facts.repeats) reasons.unshift(facts.repeats);
  if (risk === base) reasons.push(riskReason(call, base));

  const verdict = risk === 'critical' ? 'deny' : risk === 'high' && !granted ? 'ask' : 'allow';
  const decision: Decision = {
    verdict,
    effect,
    risk,
    reasons,
    approverRoles,
    ...(quorum > 1 && { quorum }),
    policyHash: facts.policyHash,
  };
  const veto = facts.halt ?? (verdict === 'deny' ? undefined : rememberedRejection(call, facts.grants));
  return veto ? refused(decision, veto) : underMode(decision, facts.mode);
}

/** Under `mode: observe` a call that would ask is allowed, and keeps its reasons for the log. */
export function underMode(decision: Decision, mode: Mode | undefined): Decision {
  const isObserved =
    mode === 'observe' && decision.verdict === 'ask' && !decision.reasons.some(({ code }) => ALWAYS_ASK.includes(code));
  return isObserved ? { ...decision, verdict: 'allow', observed: true } : decision;
}

/** Whether the policy wants more than any one approver's word. No grant stands in for that, unless the policy allows it. */
export const needsNamedPeople = (needs: {
  approverRoles: readonly string[];
  quorum?: number;
  otherApprover?: boolean;
}): boolean => needs.approverRoles.length > 0 || (needs.quorum ?? 1) > 1 || needs.otherApprover === true;

/** A deletion of what the user named or the agent made, which can be undone, is a write, as removing one named file is. */
function asExpected(call: PreparedCall, { origin, startedAt }: Facts): PreparedCall {
  const mayPass = call.effect === 'destructive' && !call.tool.labels.effect && baseRisk(call) !== 'critical';
  return mayPass && isExpectedDeletion(origin, call, startedAt) ? { ...call, effect: 'write' } : call;
}

function withGrants(
  call: PreparedCall,
  assessment: Assessment,
  objections: readonly OriginObjection[],
  facts: Facts,
): ReturnType<typeof applyGrants> {
  if (assessment.base !== 'high' && objections.length === 0) return { objections };
  const { name, labels } = call.tool;
  const isOpen = labels.allowGrants || !needsNamedPeople({ ...assessment, otherApprover: labels.otherApprover });
  // The policy also allows it by naming the tool in a grant of its own, or by labelling it `remember`.
  const fromPolicy = facts.policyGrants.filter((grant) => isOpen || grant.tools.includes(name));
  const fromApprovers = facts.grants.filter(
    (grant) => isOpen || (labels.remember && grant.session && grant.tool === name),
  );
  const targets = fromApprovers.length > 0 ? facts.grantTargetsOf(objections) : [];
  return applyGrants(call, objections, {
    agent: facts.requester.agent,
    now: facts.now,
    fromPolicy,
    fromApprovers,
    targets,
  });
}

function riskReason({ tool: { name, labels, typed }, effect }: PreparedCall, risk: Risk): DecisionReason {
  const note = labels.effect || labels.risk || typed.length > 0 ? '' : NO_EFFECT;
  const message = `this call of \`${name}\` is ${EFFECT_WORDS[effect]}, and its risk is ${risk}${note}`;
  return { layer: 'risk', code: `risk_${risk}`, message };
}

/** The risk that the tool's labels give this call, before any rule. */
export function baseRisk({
  tool: { labels },
  effect,
}: {
  tool: Pick<PreparedCall['tool'], 'labels'>;
  effect: Effect;
}): Risk {
  const { risk } = labels;
  if (typeof risk !== 'string') return risk?.[effect] ?? higherRisk(DEFAULT_RISK[effect], weakerLevel(risk, effect));
  // A level was chosen for the declared effect. A command or statement that does more does not inherit it.
  const doesMore = labels.effect ? strongerEffect(labels.effect, effect) !== labels.effect : effect === 'destructive';
  return doesMore ? higherRisk(risk, DEFAULT_RISK[effect]) : risk;
}

/** A map that makes writes `critical` does not leave destructive calls at `high`. */
function weakerLevel(map: Partial<Record<Effect, Risk>> | undefined, effect: Effect): Risk {
  return effect === 'read' ? 'low' : higherRisk(map?.read ?? 'low', map?.write ?? 'low');
}

function applyRules(call: PreparedCall, { requester, totals = [] }: Facts): Assessment {
  const refusals: DecisionReason[] = [];
  const reasons: DecisionReason[] = [];
  let raised: Risk = 'low';
  let base = baseRisk(call);
  let { approverRoles } = call.tool;
  let quorum = call.tool.labels.quorum ?? 1;
  const raise = (risk: Risk, reason: DecisionReason): void => {
    raised = higherRisk(raised, risk);
    (risk === 'critical' ? refusals : reasons).push(reason);
  };
  for (const { risk, ...reason } of call.objections) raise(risk, reason);

  const input = ruleInput(requester, exactArguments(call), call.facts);
  for (const rule of call.tool.rules) {
    if (rule.usesFacts && !call.facts && call.tool.labels.facts) {
      const message = `rule \`${rule.name}\` depends on facts, which are looked up only when the call is made`;
      raise('high', { layer: 'rule', code: 'facts_unknown', rule: rule.name, message });
      continue;
    }
    const total = rule.total && totals.find(({ name }) => name === rule.name);
    try {
      if (rule.total ? !(total && isOver(total)) : rule.condition && !rule.condition.holds(input)) continue;
    } catch (error) {
      raise('critical', ruleError(rule, error));
      continue;
    }
    raise(rule.risk, ruleReason(rule, total));
    base = rule.risk === 'medium' ? higherRisk(base, 'medium') : base;
    approverRoles = distinct([...approverRoles, ...rule.approverRoles]).sort();
    if (rule.quorum > quorum) quorum = rule.quorum;
  }
  return { base, raised, reasons: [...refusals, ...reasons], approverRoles, quorum };
}

function ruleReason({ name, message, risk, when }: Rule, total: RunningTotal | undefined): DecisionReason {
  const reason = (code: string, text: string): DecisionReason => {
    return { layer: 'rule', rule: name, code, message: text, ...(when !== undefined && { detail: when }) };
  };
  if (!total)
    return reason('rule_matched', `rule \`${name}\`${message ? `: ${message}` : ` makes this call ${risk} risk`}`);
  const sum = `total \`${name}\` would be ${plus(total.before, total.amount)} with this call, which is over ${total.over}`;
  return reason('total_exceeded', message ? `${sum}: ${message}` : sum);
}

/** Whether the origin check looks at this call. A `low` call passes unless it reaches an outside party. */
function isWatched(call: PreparedCall, { base, raised }: Assessment): boolean {
  const risk = higherRisk(base, raised);
  const { origin } = call.tool;
  return risk !== 'critical' && (risk !== 'low' || isExternalCall(origin, call)) && needsOriginCheck(origin, call);
}

/** The same decision, refused for one more reason. */
export function refused(decision: Decision, reason: DecisionReason): Decision {
  const earlier = decision.verdict === 'allow' ? [] : decision.reasons;
  return {
    ...decision,
    ...(decision.observed && { observed: undefined }),
    verdict: 'deny',
    reasons: [reason, ...earlier],
  };
}

/** The same decision, held for one more reason. */
export function held(decision: Decision, reason: DecisionReason): Decision {
  const earlier = decision.verdict === 'allow' && !decision.observed ? [] : decision.reasons;
  return { ...decision, verdict: 'ask', risk: 'high', reasons: [...earlier, reason] };
}
