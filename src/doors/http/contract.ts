/**
 * What the console and the server agree on. Types only.
 *
 * The console is served from `/` and routes by the fragment. It uses the ordinary API, with an HttpOnly cookie in place
 * of a bearer token, and sends `X-CSRF-Token` with each request but GET. Bodies are JSON. Times are milliseconds since
 * the epoch. Every answer is cut to the signed-in person's one tenant.
 *
 * Sign-in by link: the link is `/#/sign-in/<code>`, and the console posts the code to `/auth/link`. Only that answer
 * holds the CSRF token, because a browser sends a cookie to every port of a host; the console keeps it in `localStorage`.
 * Sign-in by OpenID Connect: go to `/auth/oidc/start?next=<fragment, such as /approvals/ID>`. The browser comes back to
 * `/#/sign-in/<code>?next=<fragment>`, or to `/#/sign-in?error=<code>&next=<fragment>`.
 */
import type { ChannelStatus } from '../../approvals/notify/index.js';
import type { PinChange } from '../../approvals/pins/changes.js';
import type { Approval, ApprovalStatus, ApproveOptions, RejectOptions } from '../../approvals/types.js';
import type { AuditEntry, Count, ExportFilters, Verification } from '../../audit/types.js';
import type { Grant } from '../../decide/types.js';
import type { Halt, SessionSummary, UncertainCall, UndoableCall, UndoOptions, UndoResult } from '../../gate/api.js';
import type { CallProgress } from '../../gate/operator/call-progress.js';
import type { Overview, Range, Spread } from '../../gate/operator/overview.js';
import type { PolicyStatus } from '../../gate/operator/policy-watcher.js';
import type { Counts } from '../../gate/operator/status.js';
import type { Suggestion } from '../../gate/suggest/types.js';
import type { Extension, LimitStatus } from '../../limits/types.js';

export type { Overview, PolicyStatus, Range, Spread };

/** Every error, as `application/problem+json`. 401 means: sign in. */
export interface Problem {
  readonly title: string;
  readonly status: number;
  /** Stable, such as `not_found`, `approval_closed`, `approver_role_missing`, `self_approval` or `undo_conflict`. */
  readonly code: string;
  readonly detail: string;
}

export interface Me {
  readonly subject: string;
  readonly tenant: string;
  /** An auditor may only read. */
  readonly access: 'agent' | 'approver' | 'auditor' | 'bridge';
  /** To hold against a request's `approverRoles`. */
  readonly roles: readonly string[];
  /** Belongs to the tenant that runs the server, and so may see and accept policy versions. */
  readonly operator: boolean;
  readonly expiresAt: number;
}

export interface Paging {
  /** The `next` of the page before. */
  readonly after?: string;
  /** Default 100, at most 1,000. A page of large items may be shorter. */
  readonly limit?: number;
}
export interface Page<T> {
  readonly items: readonly T[];
  /** Absent on the last page. */
  readonly next?: string;
}
type InSession = Paging & { readonly session?: string };
type AuditFilters = Omit<ExportFilters, 'tenant'>;
type HaltTarget = Pick<Halt, 'session' | 'agent'>;

/** What waits for a person. */
export interface Summary extends Counts {
  readonly policyWaiting: boolean;
  /** The service's policy has `mode: observe`. */
  readonly observing: boolean;
}

/** How to get a new sign-in link, in English and in Chinese. */
export interface SignInHelp {
  readonly en: string;
  readonly zh?: string;
}

export interface ApprovalDetail extends Approval {
  readonly call: CallProgress;
}

/** Each route's query or body, and its answer. `undefined` is a 204. */
export interface ConsoleRoutes {
  'GET /auth/methods': { response: { readonly oidc: boolean; readonly help?: SignInHelp } };
  'POST /auth/link': { body: { readonly code: string }; response: Me & { readonly csrf: string } };
  'POST /auth/sign-out': { response: undefined };
  'GET /v1/me': { response: Me };
  'GET /v1/summary': { response: Summary };

  /** Pending requests come oldest first, any others newest first. `total` counts all that match. */
  'GET /v1/approvals': {
    query: InSession & { readonly status?: ApprovalStatus };
    response: Page<Approval> & { readonly total: number };
  };
  'GET /v1/approvals/:id': { response: ApprovalDetail };
  'POST /v1/approvals/:id/approve': { body: Omit<ApproveOptions, 'by'>; response: Approval };
  'POST /v1/approvals/:id/reject': { body: Omit<RejectOptions, 'by'>; response: Approval };
  'GET /v1/grants': { query: InSession; response: Page<Grant> };
  'DELETE /v1/grants/:id': { response: undefined };

  'GET /v1/uncertain': { query: InSession; response: Page<UncertainCall> };
  'POST /v1/uncertain/:id/settle': {
    body: { readonly as: 'done' | 'not_done'; readonly comment?: string };
    response: undefined;
  };
  'POST /v1/uncertain/:id/look-up': { response: { readonly result: 'done' | 'not_done' | 'unknown' } };
  'GET /v1/pins': { query: Paging; response: Page<PinChange> };
  'POST /v1/pins/:id/accept': { response: undefined };
  'POST /v1/pins/:id/decline': { response: undefined };

  'GET /v1/sessions': { query: Paging & { readonly search?: string }; response: Page<SessionSummary> };
  'GET /v1/sessions/:id': { response: SessionSummary };
  'GET /v1/sessions/:id/limits': { response: LimitStatus };
  /** The session's log entries, newest first. `undoable` is true on each entry of a call that can be undone now, `undone` once it has been. */
  'GET /v1/sessions/:id/timeline': {
    query: Paging;
    response: Page<AuditEntry & { readonly undoable?: boolean; readonly undone?: boolean }>;
  };
  'POST /v1/sessions/:id/extend': { body: Extension; response: undefined };
  'GET /v1/undo': { query: InSession; response: Page<UndoableCall> };
  /** Give one of `callId` and `session`. After `undo_conflict`, `keepEdited` spares the later edits and `force` overwrites them. */
  'POST /v1/undo': {
    body: { readonly callId?: string; readonly session?: string } & Omit<UndoOptions, 'by'>;
    response: UndoResult;
  };

  /** With neither `session` nor `agent`, the whole tenant. */
  'GET /v1/halts': { query: Paging; response: Page<Halt> };
  'POST /v1/halts': { body: HaltTarget & { readonly reason?: string }; response: undefined };
  'POST /v1/halts/resume': { body: HaltTarget; response: undefined };

  /** Entries are marked `undoable` and `undone` as on a session's timeline. */
  'GET /v1/audit': { query: AuditFilters & Paging; response: Page<AuditEntry> };
  'GET /v1/audit/count': { query: AuditFilters; response: Count };
  /** Reads the tenant's whole log. */
  'GET /v1/audit/verify': { response: Verification };
  /** A download. A broken log gives `audit_broken`. */
  'GET /v1/audit/export': { query: AuditFilters & { readonly format: 'jsonl' | 'csv' }; response: string };

  'GET /v1/overview': { query: { readonly range?: Range }; response: Overview };
  'GET /v1/channels': { response: Page<ChannelStatus> };
  /** Only for `Me.operator`. */
  'GET /v1/policy': { response: PolicyStatus };
  'GET /v1/policy/suggestions': { response: { readonly items: readonly Suggestion[] } };
  'POST /v1/policy/suggestions/:id/accept': { response: Suggestion };
  'POST /v1/policy/accept': { body: { readonly hash: string }; response: PolicyStatus };
}

interface CallEvent {
  readonly callId: string;
  readonly session: string;
  readonly tool: string;
}
type ApprovalEvent = CallEvent & { readonly approvalId: string; readonly status: ApprovalStatus };
type PinEvent = { readonly changeId: string; readonly server: string; readonly tool: string };

/**
 * `GET /v1/events?after=`, for an `EventSource`: each event's name and its JSON data. The server ends a stream now and
 * then, and the browser resumes it from `Last-Event-ID`. Events carry no arguments: fetch the item.
 */
export interface ConsoleEvents {
  interrupt: ApprovalEvent;
  'interrupt.updated': ApprovalEvent;
  'interrupt.resolved': ApprovalEvent;
  'call.uncertain': CallEvent;
  'call.settled': CallEvent;
  halt: HaltTarget;
  resume: HaltTarget;
  'pin.waiting': PinEvent;
  'pin.accepted': PinEvent;
  'pin.dropped': PinEvent;
  'policy.changed': Record<string, never>;
}
