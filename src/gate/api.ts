import type { Logger } from 'pino';
import type { ChannelStatus } from '../approvals/notify/index.js';
import type { Approval, ApprovalStatus, ApproveOptions, RejectOptions } from '../approvals/types.js';
import type { AuditLog } from '../audit/index.js';
import type { JsonSchema, Principal } from '../base/types.js';
import type { ToolDefinition } from '../decide/definition.js';
import type { Embedder } from '../decide/rank.js';
import type { Grant } from '../decide/types.js';
import type { Extension, LimitStatus } from '../limits/types.js';
import type { PolicyDocument } from '../policy/schema/index.js';
import type { LoadedPolicy } from '../policy/types.js';
import type { Detector, Screen } from '../screen/types.js';
import type { NewEntry, StoredEvent } from '../store/types.js';
import type { TokenProvider } from '../tools/actions/index.js';
import type { WithDoorRecords } from './door-records.js';
import type { HostedCall, HostedCallQuery } from './hosted-call.js';
import type { Credentials } from './operator/credentials.js';
import type { History } from './operator/history.js';
import type { Pins } from './operator/pins.js';
import type { PolicyWatcher } from './operator/policy-watcher.js';
import type { Status } from './operator/status.js';
import type { Session, SessionOptions } from './session-api.js';
import type { Suggestions } from './suggest/types.js';

export type GateEvent = StoredEvent;

export interface GateOptions {
  /** A YAML or JSON file, or the same as an object. */
  readonly policy?: string | PolicyDocument;
  /** A file, `postgres://…` or `:memory:`. Default: `$GATELATCH_STORE`, else `gate.db` in the state folder. */
  readonly store?: string;
  /** The state folder. Default: `$GATELATCH_HOME`, else the platform's. */
  readonly home?: string;
  readonly tools?: Readonly<Record<string, ToolDefinition>>;
  /** Ranks tools for `topK` by meaning instead of by words. */
  readonly embed?: Embedder;
  readonly detectors?: readonly Detector[];
  /** Supplies the bearer tokens of HTTP actions, instead of the gate's own key. */
  readonly tokenProvider?: TokenProvider;
}

/** What a door may set besides. Nothing here is validated again. */
export interface DoorOptions extends Omit<GateOptions, 'policy'> {
  readonly policy?: LoadedPolicy;
  /** The door's own settings. The policy is laid over them: maps merge key by key, and lists are joined. */
  readonly defaults?: PolicyDocument;
  /** More files that no tool may touch, such as a hook's settings. */
  readonly ownFiles?: readonly string[];
  /** The process handles one event and ends: start no timers, and leave housekeeping for when it is due. */
  readonly shortLived?: boolean;
  /** Throws `no_store` instead of creating one. */
  readonly mustExist?: boolean;
}

export interface PageQuery {
  /** Default: every tenant's. */
  readonly tenant?: string;
  readonly session?: string;
  /** The `cursor` of the last item on the page before. */
  readonly after?: string;
  /** Default 100, at most 1,000. */
  readonly limit?: number;
}
export type Paged<T> = T & { readonly cursor: string };

/** The person who acts. With a `tenant`, they reach only that tenant. */
export interface ActorOptions {
  readonly by: Principal;
}

export interface SessionSummary {
  readonly id: string;
  readonly tenant: string;
  readonly subject: string;
  readonly agent?: string;
  readonly parent?: string;
  readonly createdAt: number;
  readonly lastAt: number;
  /** A budget has nothing left, so its calls are refused. */
  readonly budgetSpent: boolean;
}

export interface UncertainCall {
  readonly callId: string;
  readonly tenant: string;
  readonly session: string;
  readonly subject: string;
  readonly tool: string;
  /** Redacted. */
  readonly args: unknown;
  readonly idempotencyKey: string;
  readonly startedAt: number;
  readonly cause: string;
}

/**
 * With neither `session` nor `agent`, the whole tenant. `tenant` defaults to that of the person who acts. If they have
 * none, it is wherever the session or agent is, or `default`.
 */
export interface HaltTarget {
  readonly tenant?: string;
  readonly session?: string;
  readonly agent?: string;
}
export interface Halt extends HaltTarget {
  readonly tenant: string;
  readonly by: string;
  readonly reason?: string;
  readonly at: number;
  /** What `halts.resumeRole` named when it was set. */
  readonly resumeRoles?: readonly string[];
}

export interface UndoableCall {
  readonly callId: string;
  readonly tenant: string;
  readonly session: string;
  /** `undo` for the record of an undo, which can itself be undone. */
  readonly tool: string;
  readonly paths: readonly string[];
  readonly at: number;
}
export interface UndoOptions extends ActorOptions {
  /** Overwrites files that were edited after the call. */
  readonly force?: boolean;
  /** Leaves files that were edited after the call as they are, and restores the rest. */
  readonly keepEdited?: boolean;
  /** Restores only these files and folders, given as absolute paths. */
  readonly only?: readonly string[];
  /** Leaves these files and folders as they are. */
  readonly except?: readonly string[];
  /** Takes back only those of a session's calls that have these ids, such as the ones that a person was shown. */
  readonly calls?: readonly string[];
}
export interface UndoResult {
  /** Undo this id to take the undo back. */
  readonly callId: string;
  readonly restored: readonly string[];
  readonly removed: readonly string[];
  /** Left as they are, by `keepEdited`, `only` or `except`. They can still be undone. */
  readonly skipped: readonly string[];
  /** Changed too, but no checkpoint covered them. */
  readonly uncovered: readonly string[];
}

export interface Gate {
  session(options?: SessionOptions): Promise<Session>;

  readonly sessions: {
    /** Newest first. `search` is a part of an id, an agent or a subject, in any case. */
    list(query?: PageQuery & { readonly search?: string }): Promise<Paged<SessionSummary>[]>;
    /** Against the limits that were last applied to it, which may be another process's. Throws `not_found`. */
    limits(id: string, options?: { readonly tenant?: string }): Promise<LimitStatus>;
    /** Adds to a session's budgets. */
    extend(id: string, options: ActorOptions & Extension): Promise<void>;
  };

  readonly approvals: {
    /** Pending requests come oldest first, any others newest first. */
    list(query?: PageQuery & { readonly status?: ApprovalStatus }): Promise<Paged<Approval>[]>;
    count(query?: Pick<PageQuery, 'tenant' | 'session'> & { readonly status?: ApprovalStatus }): Promise<number>;
    /** Throws `not_found`. */
    get(id: string, options?: { readonly tenant?: string }): Promise<Approval>;
    /** Throws `not_found`, `approval_closed`, `approver_role_missing`, `self_approval` or `invalid_input`. */
    approve(id: string, options: ApproveOptions): Promise<Approval>;
    reject(id: string, options: RejectOptions): Promise<Approval>;
    /** Closes a request, or an approval not yet spent, so that it runs nothing. */
    withdraw(id: string, options: ActorOptions): Promise<Approval>;
  };

  /** Remembered answers and approvers' standing grants. */
  readonly grants: {
    list(query?: Pick<PageQuery, 'tenant' | 'session'>): Promise<Grant[]>;
    revoke(id: string, options: ActorOptions): Promise<void>;
  };

  /** Writes whose result is not known. */
  readonly uncertain: {
    list(query?: PageQuery): Promise<Paged<UncertainCall>[]>;
    settle(
      callId: string,
      options: ActorOptions & { readonly as: 'done' | 'not_done'; readonly comment?: string },
    ): Promise<void>;
    /** Asks the tool's status look-up, and settles the call if it knows. */
    lookUp(callId: string, options?: { readonly tenant?: string }): Promise<'done' | 'not_done' | 'unknown'>;
  };

  /** Refuses every further call of the target, and aborts those that are running. Throws `not_found`. */
  halt(target: HaltTarget, options: ActorOptions & { readonly reason?: string }): Promise<void>;
  /** Throws `not_found` or `approver_role_missing`. */
  resume(target: HaltTarget, options: ActorOptions): Promise<void>;
  halts(query?: Pick<PageQuery, 'tenant'>): Promise<Halt[]>;

  /** Restores what one call, or a whole session, changed. Throws `not_found`, `undo_conflict` or `undo_expired`. */
  undo(target: string | { readonly session: string }, options: UndoOptions): Promise<UndoResult>;
  /** Newest first. With `unreported`, instead the calls that their host never reported: declined there, or killed. */
  undoable(query?: PageQuery & { readonly unreported?: boolean }): Promise<Paged<UndoableCall>[]>;

  /** Changes to the policy that the tools' definitions and people's answers speak for. */
  readonly suggestions: Suggestions;

  readonly audit: AuditLog;

  /**
   * A tenant's events after the id `after` (default: from now on), until the signal aborts or the gate closes. Types:
   * `interrupt` and `interrupt.resolved` (`approvalId`, `callId`, `session`, `tool`, `status`), `call.uncertain` and
   * `call.settled` (`callId`, `session`, `tool`), `halt` and `resume`. They carry no arguments.
   */
  events(options?: {
    readonly tenant?: string;
    readonly after?: number;
    readonly signal?: AbortSignal;
  }): AsyncIterable<StoredEvent>;

  /** How each notification channel is doing. */
  channels(query?: Pick<PageQuery, 'tenant'>): Promise<ChannelStatus[]>;

  /** Waits for running calls, commits the log and signs its head. */
  close(): Promise<void>;
}

/** What `observeCalls` is told of each finished check or call. It holds no argument values. */
export interface CallMeasure {
  readonly tenant: string;
  /** Absent for a tool that was not admitted, whose name is the model's own text. */
  readonly tool?: string;
  readonly verdict: 'allow' | 'ask' | 'deny';
  /** Absent for a `check`. */
  readonly status?: 'ok' | 'pending' | 'denied' | 'failed' | 'uncertain';
  readonly layer?: string;
  readonly checkMs: number;
}

/** The gate as its doors see it. */
export interface OpenGate extends Gate {
  readonly home: string;
  /** The policy in force, laid over the door's defaults. */
  readonly policy: LoadedPolicy;
  /** Absolute roots. */
  readonly workspace: readonly string[];
  readonly screen: Screen;
  readonly pins: Pins;
  readonly credentials: Credentials;
  readonly status: Status;
  readonly history: History;
  /** Once started, it follows the policy's file and the versions that approvers accept. */
  policyWatcher(log: Logger): Promise<PolicyWatcher>;
  /** Throws `not_found` unless the policy names the tenant, or something has happened in it. */
  checkTenant(tenant: string): Promise<void>;
  /** Finds the call that a coding agent's hook has just cleared, for the gateway that it goes through next. */
  hostedCall(query: HostedCallQuery): Promise<HostedCall | undefined>;
  /** Turns the latest yes to a hook's question in this project into a standing grant. Throws `not_found`. */
  keepLastAnswer(project: string, options: ActorOptions): Promise<Grant>;
  doorRecords(principal: Required<Principal>, agent?: string): WithDoorRecords;
  /** Appends a door's own entries, already redacted, to a tenant's log. */
  log(tenant: string, ...entries: NewEntry[]): Promise<void>;
  /** Calls `listener` soon after any process has emitted an event for the tenant. Returns the function that stops it. */
  watch(tenant: string, listener: () => void): () => void;
  /** The gate's own tools and those that the policy declares, with the policy's labels laid over them. */
  definitions(
    more?: Readonly<Record<string, ToolDefinition>>,
  ): Record<string, Omit<ToolDefinition, 'input'> & { readonly input?: JsonSchema }>;
  /** Puts a new policy in force, and records that. If it does not compile this throws, and the old one stays. */
  reload(policy: LoadedPolicy, options?: Partial<ActorOptions>): Promise<void>;
  observeCalls(listener: (measure: CallMeasure) => void): void;
}
