import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { fingerprintOf } from '../../base/digest.js';
import { DEFAULT_TENANT, type Principal } from '../../base/types.js';
import type { OpenGate } from '../../gate/api.js';
import { MCP_IDLE_HOURS } from '../../gate/other-door.js';
import type { Session } from '../../gate/session-api.js';
import type { LimitSettings } from '../../policy/schema/limits.js';
import type { McpSettings } from '../../policy/schema/mcp.js';
import { UNTRUSTED_NOTICE } from '../../screen/wrap.js';
import { Approver } from './approver.js';
import { Catalog } from './catalog.js';
import { ClientInput } from './client-input.js';
import type { GatewayContext } from './context.js';
import type { Exchange } from './exchange.js';
import { HostSession } from './host-session.js';
import { Prompts } from './prompts.js';
import { atMost } from './protocol.js';
import { Readables } from './readables.js';
import { Resources } from './resources.js';
import { MultiRoundRequests } from './rounds.js';
import { Upstream } from './upstream/upstream.js';
import { printWarning } from './warning.js';

/** MCP marks no turns, and one session serves all of a principal's clients. */
const MCP_LIMITS: LimitSettings = { rate: { perTool: 600, total: 1200 }, loop: 10 };
/** The hook keeps the budgets of a coding agent's turns, so the gateway's stay out of their way. */
const JOINED_LIMITS: LimitSettings = { ...MCP_LIMITS, turn: { calls: 1e6, seconds: 1e8 }, run: { seconds: 1e8 } };
const MAX_OPEN_REQUESTS = 2000;
const START_WAIT_SECONDS = 10;
/** With one server there is nothing to offer without it. Clients give up after a minute. */
const SOLE_START_WAIT_SECONDS = 50;

/** Who a client acts for. All of it comes from the host, none of it from the client. */
export interface McpCaller {
  readonly principal: Principal;
  readonly agent?: string;
  /** Names the bearer token, for its rates. */
  readonly credential?: string;
  /** The session that the credential is tied to. Default: the one that all of the principal's and agent's clients share. */
  readonly session?: string;
}

export interface GatewayOptions
  extends Pick<GatewayContext, 'gate' | 'specs' | 'era' | 'capabilities' | 'local' | 'peer' | 'pace' | 'pool'> {
  /** Outlasts the gateway of a client that has no session. */
  readonly lostState?: Set<string>;
  readonly caller: McpCaller;
  /** The client did not open with a handshake, so its conversation began earlier. */
  readonly resumes?: boolean;
  /** Laid over the policy's `mcp`. */
  readonly settings?: McpSettings;
}

const idleSeconds = (gate: OpenGate): number => (gate.policy.document.mcp?.idleHours ?? MCP_IDLE_HOURS) * 3600;

/** The protocol has no conversation id. The id comes from the caller's identity, so a client cannot reset its exposure. */
export function sessionFor(gate: OpenGate, caller: McpCaller, connection?: string): Promise<Session> {
  const { principal, agent, credential, session } = caller;
  const own = { principal, agent, credential, limits: MCP_LIMITS };
  if (session !== undefined) return gate.session({ ...own, id: session, door: 'api' });
  const id = `mcp-${fingerprintOf([principal.subject, agent ?? null]).slice(0, 16)}`;
  const door = credential === undefined ? undefined : 'mcp';
  return gate.session({ ...own, id, exposure: 'mcp', idle: idleSeconds(gate), connection, door });
}

/** Notes that a client has come, and gives the function that notes its leaving. A named session needs neither. */
export async function connectClient(
  gate: OpenGate,
  caller: McpCaller,
  connection: string,
  resumes?: boolean,
): Promise<(() => Promise<void>) | undefined> {
  if (caller.session !== undefined) return undefined;
  return (await sessionFor(gate, caller, connection)).connect({ idle: idleSeconds(gate), resumes });
}

/** One client's side of the gate: its session, and its use of the servers. */
export class Gateway {
  readonly context: GatewayContext;
  readonly upstreams: readonly Upstream[];
  readonly catalog: Catalog;
  readonly approver: Approver;
  readonly hostSession: HostSession;
  readonly input: ClientInput;
  readonly readables: Readables;
  readonly resources: Resources;
  readonly prompts: Prompts;
  readonly rounds = new MultiRoundRequests();
  /** For the model: the tag's meaning, and what the servers say of themselves. */
  instructions = UNTRUSTED_NOTICE;

  readonly #leaving = new AbortController();
  readonly #requests = new Set<Promise<unknown>>();
  #closed?: Promise<void>;

  private constructor(
    options: GatewayOptions,
    session: Session,
    connection: string,
    private readonly disconnect?: () => Promise<void>,
  ) {
    const { gate, specs, era, capabilities, local, peer, pace, pool, lostState = new Set() } = options;
    const settings = { ...gate.policy.document.mcp, ...options.settings };
    const tenant = session.principal.tenant ?? DEFAULT_TENANT;
    const leaving = this.#leaving.signal;
    setMaxListeners(0, leaving);
    this.context = {
      ...{ gate, session, tenant, settings, specs, pool, lostState },
      ...{ era, capabilities, local, peer, pace, leaving, warn: this.warn },
    };
    this.catalog = new Catalog(this.context);
    this.approver = new Approver(this.context);
    const { principal, agent } = options.caller;
    const join = (joins: string) => gate.session({ principal, agent, joins, connection, limits: JOINED_LIMITS });
    this.hostSession = new HostSession(this.context, this.catalog, join);
    this.input = new ClientInput(this.context);
    this.upstreams = specs.filter(({ settings }) => !settings.disabled).map((spec) => new Upstream(spec, this));
    this.readables = new Readables(this.context, this.upstreams, () => sessionFor(gate, options.caller, connection));
    this.resources = new Resources(this.readables);
    this.prompts = new Prompts(this.readables);
  }

  /** Asks the servers for their tools. It answers at once: await `started` before serving. */
  static async open(options: GatewayOptions, { hasClient = true } = {}): Promise<Gateway> {
    const { gate, caller, resumes } = options;
    const connection = randomUUID();
    const session = await sessionFor(gate, caller, connection);
    const disconnect = hasClient ? await connectClient(gate, caller, connection, resumes) : undefined;
    return new Gateway(options, session, connection, disconnect);
  }

  /** Waits for the servers, but not long for a slow one among several: its tools are announced when they come. */
  async started(): Promise<this> {
    const wait =
      this.context.settings.startWait ?? (this.upstreams.length > 1 ? START_WAIT_SECONDS : SOLE_START_WAIT_SECONDS);
    await atMost(wait * 1000, Promise.all(this.upstreams.map(({ started }) => started)));
    this.instructions = [UNTRUSTED_NOTICE, ...(await this.#serverInstructions())].join('\n\n');
    return this;
  }

  /** Makes `close` give this request time to answer. */
  async track<T>(work: () => Promise<T>): Promise<T> {
    if (this.#requests.size >= MAX_OPEN_REQUESTS)
      throw new Error(`Nothing was run: a client may have ${MAX_OPEN_REQUESTS} requests open at once.`);
    const request = work();
    this.#requests.add(request);
    try {
      return await request;
    } finally {
      this.#requests.delete(request);
    }
  }

  get busy(): boolean {
    return this.#requests.size > 0 || this.rounds.isWaiting;
  }

  /** Held calls answer "pending" and keep their requests. Running calls get `graceMs` to end; then the servers go. */
  async close(graceMs: number): Promise<void> {
    this.#leaving.abort();
    await atMost(graceMs, Promise.allSettled(this.#requests));
    this.#closed ??= this.#release();
    await this.#closed;
  }

  warn = (text: string, exchange?: Exchange): void => {
    const shown = printWarning(this.context.gate, text);
    (exchange ?? this.context.peer).log?.('warning', shown, 'gatelatch');
  };

  async #release(): Promise<void> {
    this.rounds.close();
    this.catalog.close();
    await Promise.allSettled([this.disconnect?.(), ...this.upstreams.map((upstream) => upstream.close())]);
    await atMost(1000, Promise.allSettled(this.#requests));
  }

  /** Those of servers with a tool that the session may see. */
  async #serverInstructions(): Promise<string[]> {
    const { gate, session, specs } = this.context;
    const tools = await session.tools({ all: true });
    const seen = new Set(tools.map(({ name }) => this.catalog.find(name)?.upstream));
    const texts: string[] = [];
    for (const upstream of this.upstreams) {
      const { spec } = upstream;
      const { instructions, capabilities } = upstream.instance;
      const isHidden = capabilities?.tools && !seen.has(upstream);
      if (isHidden && !session.agent && spec.group && gate.policy.document.groups?.includes(spec.group) === false)
        this.warn(`The server \`${spec.name}\` offers nothing, because the policy's \`groups\` do not list it.`);
      if (!instructions || isHidden) continue;
      const text = await gate.screen.instructions(instructions);
      if (text !== undefined) texts.push(`${specs.length > 1 ? `# ${spec.name}\n` : ''}${text}`);
      else this.warn(`The instructions of the server \`${spec.name}\` look like a prompt injection, and are left out.`);
    }
    return texts;
  }
}
