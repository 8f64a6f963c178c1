// A program may declare its tools only while it runs. Those that ask are kept, so that labels can be suggested for them.
import { DAY_MS, HOUR_MS } from '../../base/time.js';
import type { ToolDefinition } from '../../decide/definition.js';
import { recordKind, type Transaction } from '../../store/types.js';
import type { Attempt } from './attempt.js';

const REFRESH_MS = HOUR_MS;
const KEPT_MS = 90 * DAY_MS;
const LONGEST_SCHEMA = 100_000;

export const askedTools = recordKind<{ at: number; definition: ToolDefinition }>('asked-tool', ({ at }) => ({
  at,
  keepUntil: at + KEPT_MS,
}));

/** An MCP server's tool is left out, since its server can be asked. */
export function noteAskedTool(tx: Transaction, { session, policy, call: { tool } }: Attempt): void {
  const declared = session.declared(tool.name);
  if (!declared || declared.source || tx.now - (tx.get(askedTools, tool.name)?.at ?? 0) < REFRESH_MS) return;
  if (JSON.stringify(tool.input ?? {}).length > LONGEST_SCHEMA) return;
  const description = declared.description && String(policy.screen.forLog(declared.description));
  tx.put(askedTools, tool.name, { at: tx.now, definition: { ...declared, description, input: tool.input } });
}
