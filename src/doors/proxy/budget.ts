import { GateError } from '../../base/errors.js';
import type { Session } from '../../gate/session-api.js';

/** For a reply that names no count, such as a stream that was left early. */
const BYTES_A_TOKEN = 4;

/** Throws if the model may not be called any more. */
export async function checkBudget(session: Session): Promise<void> {
  const { spent } = await session.limits();
  if (spent) throw new GateError('budget_exceeded', spent.message);
}

/** `bytes` are those of the request and the reply. */
export const estimatedTokens = (bytes: number): number => Math.ceil(bytes / BYTES_A_TOKEN);
