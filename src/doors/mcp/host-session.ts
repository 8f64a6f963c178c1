// A coding agent's hook sees an MCP call before the gateway does. Where the host can be told, both use one session.

import { isRecord, parsedJson } from '../../base/json.js';
import { DEFAULT_TENANT } from '../../base/types.js';
import { copyArguments } from '../../decide/compile.js';
import type { HostedCallQuery } from '../../gate/hosted-call.js';
import type { Session } from '../../gate/session-api.js';
import type { Catalog } from './catalog.js';
import type { GatewayContext } from './context.js';
import { CODEX_TURN, type Fields } from './protocol.js';
import { exact } from './wire.js';

const CLAUDE_CALL = 'claudecode/toolUseId';

export interface Joined {
  readonly session: Session;
  /** A person said yes to the hook's question about this call. */
  readonly hostAsked?: boolean;
}

function idsIn(meta: Fields = {}): Pick<HostedCallQuery, 'id' | 'session' | 'agent'> | undefined {
  const [id, given] = [meta[CLAUDE_CALL], meta[CODEX_TURN]];
  if (typeof id === 'string') return { id };
  const turn = typeof given === 'string' ? parsedJson(given) : given;
  if (isRecord(turn) && typeof turn.session_id === 'string') return { session: `codex:${turn.session_id}` };
  // These send no id, but each sets a variable for the servers that it starts.
  if (process.env.GEMINI_CLI) return { agent: 'gemini' };
  return process.env.OPENCODE ? { agent: 'opencode' } : undefined;
}

export class HostSession {
  #latest?: Session;

  constructor(
    private readonly context: GatewayContext,
    private readonly catalog: Catalog,
    private readonly join: (id: string) => Promise<Session>,
  ) {}

  /** A call that the hook did not see stays in the session that this client last joined, which knows what it has read. */
  async of(tool: string, args: unknown, meta: Fields | undefined): Promise<Joined | undefined> {
    const { local, tenant } = this.context;
    if (!local || tenant !== DEFAULT_TENANT) return undefined;
    const found = await this.#find(tool, args, meta).catch(() => undefined);
    const session = found && found.session !== this.#latest?.id ? await this.join(found.session) : this.#latest;
    if (!session) return undefined;
    this.#latest = session;
    await session.useTools(this.catalog.definitions);
    return { session, hostAsked: found?.hostAsked };
  }

  async #find(tool: string, args: unknown, meta: Fields | undefined) {
    const ids = idsIn(meta);
    return ids && this.context.gate.hostedCall({ ...ids, tool, args: copyArguments(exact(args)) });
  }
}
