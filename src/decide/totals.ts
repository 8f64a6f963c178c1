import type { Args } from '../base/types.js';
import type { RuleInput } from '../policy/cel.js';
import { firstLineOf, type Rule } from '../policy/rules.js';
import { exactArguments, type PreparedCall, type Requester } from './compile.js';
import type { DecisionReason } from './types.js';

/** What one call adds to one running total. */
export interface Share {
  readonly name: string;
  /** The value of `per`, such as an order's id. */
  readonly per: string;
  readonly amount: number;
  readonly over: number;
  readonly windowMs: number;
}

/** A share, with the sum that the window holds without it. */
export interface RunningTotal extends Share {
  readonly before: number;
}

/** Rounded, so that 0.1 and 0.2 are not over 0.3. */
export const plus = (a: number, b: number): number => Number((a + b).toPrecision(15));
export const isOver = ({ before, amount, over }: RunningTotal): boolean => plus(before, amount) > over;

export function ruleInput({ principal, agent = '', context }: Requester, args: Args = {}, facts: Args = {}): RuleInput {
  return { args, principal, agent, context, facts };
}

export function ruleError({ name }: Rule, error: unknown): DecisionReason {
  const message = `rule \`${name}\` could not be evaluated: ${firstLineOf(error)}`;
  return { layer: 'rule', code: 'rule_error', rule: name, message };
}

/** Throws if an expression does, or gives no amount. A call adds nothing to a total of tokens. */
export function shareOf({ name, condition, total }: Rule, input: RuleInput): Share | undefined {
  if (!total || (condition && !condition.holds(input))) return undefined;
  const { sum, over, windowMs } = total;
  const amount = sum === 'tokens' ? 0 : sum ? sum.evaluate(input) : 1;
  // A negative amount would make room for other calls.
  if (typeof amount !== 'number' || !(amount >= 0 && Number.isFinite(amount)))
    throw new Error('its `sum` is not a number, 0 or more');
  // Spellings that a back end may take for the same key share one total.
  const parts = [total.per?.evaluate(input) ?? []].flat();
  const per = parts.map((part) =>
    (typeof part === 'object' ? JSON.stringify(part) : String(part)).normalize('NFKC').trim().toLowerCase(),
  );
  return { name, per: per.join(' '), amount, over, windowMs };
}

/** The same call, with its share of each total whose facts are at hand. One that cannot be worked out refuses it. */
export function withShares(call: PreparedCall, requester: Requester): PreparedCall {
  const shares: Share[] = [];
  const objections = [...call.objections];
  for (const rule of call.tool.rules) {
    if (!rule.total || (rule.usesFacts && !call.facts && call.tool.labels.facts)) continue;
    try {
      const share = shareOf(rule, ruleInput(requester, exactArguments(call), call.facts));
      if (share) shares.push(share);
    } catch (error) {
      objections.push({ ...ruleError(rule, error), risk: 'critical' });
    }
  }
  return { ...call, shares, objections };
}
