import { listOf } from '../../base/lists.js';
import type { Args, Principal } from '../../base/types.js';
import type { Gate } from '../api.js';
import type { Session } from '../session-api.js';

/** The circumstances of a call that is only to be decided. */
export interface Scenario {
  readonly agent?: string;
  readonly principal?: Principal;
  readonly context?: Args;
  /** The user's own words. */
  readonly user?: string;
  /** Untrusted text that the model has read. */
  readonly read?: string | readonly string[];
}

/** A new session with the scenario's turn and results. Give it a gate whose store is thrown away. */
export async function openScenarioSession(
  gate: Gate,
  { agent, principal, context, user, read }: Scenario,
): Promise<Session> {
  const session = await gate.session({ agent, principal, context });
  if (user !== undefined) await session.turn(user);
  for (const value of listOf(read)) await session.observe({ source: 'an earlier result', value });
  return session;
}
