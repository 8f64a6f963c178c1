import type { Approval } from '../approvals/types.js';
import type { Args, Finding, JsonSchema, Principal } from '../base/types.js';
import type { RunContext, ToolDefinition } from '../decide/definition.js';
import type { Decision } from '../decide/types.js';
import type { LimitStatus } from '../limits/types.js';
import type { LimitSettings } from '../policy/schema/limits.js';
import type { Presenter } from '../screen/types.js';
import type { Door } from './other-door.js';

export interface SessionOptions {
  /** A known id resumes its session, for its own principal and agent only. */
  readonly id?: string;
  readonly agent?: string;
  readonly principal?: Principal;
  /** Untrusted facts about the task. Rules may read it to raise a risk. */
  readonly context?: Args;
  /** Makes this a sub-agent's session: it shares its parent's exposure, and its turns are not the user's words. */
  readonly parent?: string;
  /** Sessions of one principal that give the same name share their exposure. */
  readonly exposure?: string;
  /** Seconds without use after which the session and its exposure start afresh. Default: `sessions.idleDays`. */
  readonly idle?: number;
  /** Names the credential behind the session. Rates also count against it, over all its sessions. */
  readonly credential?: string;
  /** This handle's default limits, under the policy's. For a door whose work needs looser ones. */
  readonly limits?: LimitSettings;
  /** Names an MCP client's connection. Answers that are remembered through this handle hold for it alone. */
  readonly connection?: string;
  /** The service's door that this handle serves. Outside text that came through the other one exposes it too. */
  readonly door?: Door;
  /** Throws `not_found` where it would open a new session. */
  readonly mustExist?: boolean;
  /** Acts in this session of a coding agent's hook, under the handle's own principal and agent. For the gateway. */
  readonly joins?: string;
}

/** What the model proposed. */
export interface Proposal {
  /** Unique within the session. */
  readonly id?: string;
  readonly tool: string;
  /** An object, or its JSON text. */
  readonly args?: unknown;
  /** The model's own account of the call: shown to the approver, never trusted. */
  readonly rationale?: string;
  /** The host's own tool wants a person to approve this call, whatever its risk. */
  readonly needsApproval?: boolean;
  /** The reply that held the call was cut off or refused. Its arguments may look whole and not be, so it is refused. */
  readonly cutOff?: boolean;
}

export interface CheckOptions {
  /** Where the host resolves relative paths. Default: the first workspace root. */
  readonly cwd?: string;
}

export interface WaitOptions extends CheckOptions {
  /** Milliseconds to wait for a person. Default 0. */
  readonly wait?: number;
  /** Aborting withdraws a waiting request, and aborts a running tool. */
  readonly signal?: AbortSignal;
  /** Aborting stops the wait and answers `pending`. The request stays, and a running tool goes on. */
  readonly leave?: AbortSignal;
  /** Told once of the request that the call waits on, so that the host can show it to the user. */
  readonly onPending?: (approval: Approval) => void;
}

export interface CallOptions extends WaitOptions {
  /** Used in place of the tool's own `run`, for a host that has per-call state to hand over. */
  readonly run?: (args: Args, context: RunContext) => unknown;
  /** The user has just said yes to this call at the host's prompt. That answers an `ask` that needs no particular approver. */
  readonly hostAsked?: boolean;
}

export interface BeforeOptions extends WaitOptions {
  /**
   * The host has a prompt of its own. An `ask` that needs no particular approver is then `pending` with no `approvalId`,
   * and a later `after` means that the user agreed.
   */
  readonly hostAsks?: boolean;
  /** The host may drop a cleared call without a word. Such a call closes as unreported, not as uncertain. */
  readonly mayDrop?: boolean;
  /** A yes to this call answers the same question for the rest of the session, unless the call is destructive. */
  readonly remembers?: boolean;
  /** The host runs the call with the model's own arguments, so an approver cannot correct them. */
  readonly keepsArgs?: boolean;
}

/** What became of a call that the host ran. Name it by the caller's `id` or the gate's `callId`. */
export interface Report {
  readonly id?: string;
  readonly callId?: string;
  readonly result?: unknown;
  readonly error?: string;
  /** With `error`: the host cannot tell whether the write took effect. */
  readonly uncertain?: boolean;
  /** The command goes on in the background, so undo keeps looking for its changes. */
  readonly running?: boolean;
  /**
   * The call, from a host that sends it and its result with every report. The store then keeps no copy of the result,
   * and a repeated report is screened again.
   */
  readonly call?: Proposal & { readonly cwd?: string };
}

/** Outside content that reaches the model without a call: a resource, a prompt, a result already in the history. */
export interface Observation {
  /** A label for where it came from, such as a tool's name. It is always treated as untrusted. */
  readonly source: string;
  readonly value: unknown;
  /** With an id, it counts once, and not at all if it is the result of this session's own call of that id. */
  readonly id?: string;
  readonly present?: Presenter;
}

export interface Outcome {
  readonly status: 'ok' | 'pending' | 'denied' | 'failed' | 'uncertain';
  /** The gate's own id. */
  readonly callId: string;
  /** What the model should read, for every status; wrapped when untrusted. It never says how to approve. */
  readonly text: string;
  /** The gate's own words on the call, such as that a person corrected it. `text` starts with them. */
  readonly notice?: string;
  /** Words for the person, not the model: what undo cannot cover, or what a command planted. */
  readonly warning?: string;
  /** The screened result. */
  readonly value?: unknown;
  readonly findings: readonly Finding[];
  readonly approvalId?: string;
  /** Seconds until a call that was refused by a rate would pass. */
  readonly retryAfter?: number;
  readonly decision: Decision;
}

/** The answer of `before`. The host runs the tool only if `args` is there, and runs it with them. */
export interface Clearance extends Outcome {
  readonly args?: Args;
  readonly idempotencyKey?: string;
}

export interface ListedTool {
  readonly name: string;
  readonly description: string;
  /** Without the server-owned arguments. */
  readonly input: JsonSchema;
}

export interface Session {
  readonly id: string;
  readonly principal: Principal;
  readonly agent?: string;

  /**
   * Starts a turn with the user's own words. A repeated `id` is ignored. With `fromUser: false` the turn starts, but its
   * text vouches for nothing.
   */
  turn(text: string, options?: { readonly id?: string; readonly fromUser?: boolean }): Promise<void>;
  /** What the model may see. `all` skips top-K. */
  tools(options?: { readonly all?: boolean }): Promise<ListedTool[]>;
  /**
   * Sets the tools that this handle has besides the gate's own. Definitions are compiled once per object, so keep them.
   * Throws `policy_invalid` if the policy names an argument that one of them lacks.
   */
  useTools(tools: Readonly<Record<string, ToolDefinition>>): Promise<void>;
  /**
   * Changes nothing and opens no connection, so it runs no business check and counts against no limit.
   * With `hosted` it judges as `before` does, for a host that runs the tool itself. A rule over `facts` asks, unless
   * they are given here.
   */
  check(
    proposal: Proposal,
    options?: CheckOptions & { readonly hosted?: boolean; readonly facts?: Args },
  ): Promise<Decision>;
  call(proposal: Proposal, options?: CallOptions): Promise<Outcome>;
  /** Files the call's request if it needs one, and returns its approval in whatever state. Runs nothing; safe to repeat. */
  request(proposal: Proposal, options?: CheckOptions): Promise<Approval | undefined>;
  /** The pipeline up to the point where the tool runs, for a host that runs it itself. */
  before(proposal: Proposal, options?: BeforeOptions): Promise<Clearance>;
  /** The rest of the pipeline. Throws `not_found` for a call that `before` did not clear. */
  after(report: Report): Promise<Outcome>;
  /** A call's result as the model is to read it, the same text each time. It records nothing and exposes nothing. */
  show(call: Proposal, result: unknown): Promise<string>;
  /** Screens outside content and exposes the session to it. */
  observe(
    observation: Observation,
  ): Promise<Pick<Outcome, 'text' | 'value' | 'findings'> & { readonly withheld: boolean }>;
  /** Adds to the turn's and the run's tokens. A repeated `id` is ignored. */
  usage(usage: { readonly tokens: number; readonly id?: string }): Promise<void>;
  limits(): Promise<LimitStatus>;
  /**
   * Opens the handle's `connection`, until the returned function is called. The exposure ends first if no connection
   * was open for `idle` seconds, unless this one `resumes` a conversation.
   */
  connect(options: { readonly idle: number; readonly resumes?: boolean }): Promise<() => Promise<void>>;
  /** Short texts that a door keeps by name between requests, as long as the session lives. The gate never reads them. */
  readonly notes: {
    get(names: readonly string[]): Promise<(string | undefined)[]>;
    set(entries: readonly (readonly [name: string, text: string])[]): Promise<void>;
  };
}
