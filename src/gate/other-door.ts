// An agent may use `/mcp` and the HTTP API in one conversation without naming its session on `/mcp`. The gate then
// cannot tell which sessions belong together, so outside text that came through either door exposes those of the other.
import { HOUR_MS } from '../base/time.js';
import type { OriginState } from '../decide/origin/types.js';
import { recordKind, type Transaction, type View } from '../store/types.js';
import type { SessionContext } from './session-context.js';

export type Door = 'mcp' | 'api';

export const MCP_IDLE_HOURS = 12;
/** The time is noted no more often, since all of a principal's sessions write it. */
const SLACK_MS = 60_000;

/** When outside text last came through a door to a subject. */
const lastExposed = recordKind<{ at: number; keepUntil: number }>('door-exposure', ({ keepUntil }) => ({ keepUntil }));

export function noteExposedDoor(tx: Transaction, { door, record, longestIdleMs }: SessionContext): void {
  if (!door) return;
  const key = `${door}:${record.subject}`;
  if (tx.now - (tx.get(lastExposed, key)?.at ?? 0) >= SLACK_MS)
    tx.put(lastExposed, key, { at: tx.now, keepUntil: tx.now + longestIdleMs });
}

/** Text that came long before the session began belongs to another conversation. */
export function withOtherDoor(view: View, { door, record, policy }: SessionContext, own: OriginState): OriginState {
  if (!door || own.exposed) return own;
  const other = view.get(lastExposed, `${door === 'mcp' ? 'api' : 'mcp'}:${record.subject}`);
  const idleMs = (policy.document.mcp?.idleHours ?? MCP_IDLE_HOURS) * HOUR_MS;
  return other && other.at + SLACK_MS + idleMs > record.createdAt ? { ...own, exposed: true } : own;
}
