import type { DecisionReason } from '../decide/types.js';
import { recordKind, type View } from '../store/types.js';
import type { Halt } from './api.js';

/** All of a tenant's halts are one record, so that a call looks up one key. */
export const haltLists = recordKind<readonly Halt[]>('halts', ([first]) => ({ at: first?.at }));
export const HALTS = 'all';

/** `lineage` is the session and its ancestors: halting a session halts its sub-agents. */
export function haltReason(
  view: View,
  agent: string | undefined,
  lineage: readonly string[],
): DecisionReason | undefined {
  const halt = view.get(haltLists, HALTS)?.find((each) => {
    if (each.session !== undefined) return lineage.includes(each.session);
    return each.agent === undefined || each.agent === agent;
  });
  if (!halt) return undefined;
  const what = halt.session !== undefined ? 'session' : halt.agent !== undefined ? 'agent' : 'tenant';
  return {
    layer: 'admit',
    code: 'halted',
    message: `a person has halted this ${what}${halt.reason ? `: ${halt.reason}` : ''}`,
  };
}
