// Totals with `sum: tokens`, which the host's usage reports fill.
import type { Reason } from '../base/types.js';
import { isOver, ruleInput, type Share, shareOf } from '../decide/totals.js';
import { addShares, runningTotals } from '../limits/totals.js';
import type { Rule } from '../policy/rules.js';
import type { Transaction, View } from '../store/types.js';
import type { SessionContext } from './session-context.js';

function sharesOf({ policy, requester }: SessionContext, isWanted: (rule: Rule) => boolean): Share[] {
  return policy.registry.rules
    .filter((rule) => rule.total?.sum === 'tokens' && isWanted(rule))
    .flatMap((rule) => shareOf(rule, ruleInput(requester)) ?? []);
}

export function addTokens(tx: Transaction, session: SessionContext, amount: number): void {
  addShares(
    tx,
    sharesOf(session, () => true).map((share) => ({ ...share, amount })),
  );
}

/** Why the model may not be called any more, if a total that refuses is over. */
export function spentTokens(view: View, session: SessionContext): Reason | undefined {
  const refusing = sharesOf(session, ({ risk }) => risk === 'critical');
  const spent = runningTotals(view, refusing).find(isOver);
  return spent && { code: 'total_exceeded', message: `the total \`${spent.name}\` of ${spent.over} tokens is spent` };
}
