import type { Args, JsonSchema, Principal } from '../base/types.js';
import type { ArgumentReading } from '../kinds/types.js';
import type { ToolLabels } from '../policy/schema/tool.js';
import type { Presenter } from '../screen/types.js';

/** A Zod 4 schema, or any other that follows Standard Schema and can describe itself as JSON Schema. */
export interface StandardSchema {
  readonly '~standard': { readonly vendor: string; readonly validate: (value: unknown) => unknown };
}

/** Who is calling. All of it comes from the session, none of it from the model. */
export interface Caller {
  readonly principal: Principal;
  readonly agent?: string;
  readonly session: string;
  /** Untrusted: it may inform a tool, but must not grant anything. */
  readonly context: Args;
  /** What the gate made of each path, URL, command and statement in the arguments. */
  readonly readings: readonly ArgumentReading[];
  /** Aborts at the tool's time-out, or when the caller cancels. */
  readonly signal: AbortSignal;
}

export interface RunContext extends Caller {
  readonly callId: string;
  /** The same for every attempt at this call, across restarts and nodes. */
  readonly idempotencyKey: string;
}

/** A business check's answer. `facts` are shown to the approver. */
export type CheckResult =
  { readonly ok: true; readonly facts?: Args } | { readonly ok: false; readonly reason: string };

/** What a look-up learnt of an uncertain write. */
export type Settlement = 'done' | 'not_done' | 'unknown';

/** A tool in code. It takes any label of the policy's `tools` entry; the policy wins. */
// biome-ignore lint/suspicious/noExplicitAny: the arguments' type is known only to the tool's schema
export interface ToolDefinition<A = any> extends Omit<ToolLabels, 'input' | 'http'> {
  /** With none, any object is accepted. */
  readonly input?: JsonSchema | StandardSchema;
  /** Tells apart tools of one name, such as two MCP servers' `write_file`. Approvals and grants are bound to it. */
  readonly source?: string;
  /** It works on this machine's files, so its text is a file's content and its changes can be undone, with no `kind: path`. */
  readonly onFiles?: boolean;
  /** It is destructive only in that it replaces a file, so a call that creates one is a plain write. */
  readonly overwrites?: boolean;
  /** An MCP tool's annotations. With them, `effect` and `external` are only the protocol's defaults, which `policy suggest` may refine. */
  readonly annotations?: {
    readonly readOnlyHint?: boolean;
    readonly destructiveHint?: boolean;
    readonly openWorldHint?: boolean;
  };
  /** `input` is the schema of a server that checks it itself: `format` is an annotation, and an unknown type or reference takes any value. */
  readonly lenientInput?: boolean;
  /** The policy may also call the tool by this name, in full: `server__tool`, for a sole server's tool. */
  readonly fullName?: string;
  /** A name that other servers' tools may share. What the policy says under it can only tighten. */
  readonly shortName?: string;
  /** Rewrites valid arguments into the form that is judged, approved and run. */
  normalize?(args: A): A;
  /** Runs before the gate asks, and again before the tool runs. One that throws refuses the call. */
  check?(args: A, caller: Caller): CheckResult | Promise<CheckResult>;
  /** What the call would change, for the approver: a unified diff or plain text. */
  preview?(args: A, caller: Caller): string | undefined | Promise<string | undefined>;
  /** Left out where the host runs the tool itself. Throw `UncertainError` when a write's fate is unknown. */
  run?(args: A, context: RunContext): unknown;
  /** Asks the outside system what became of an uncertain write. */
  lookUp?(args: A, context: RunContext): Promise<Settlement>;
  readonly present?: Presenter;
}
