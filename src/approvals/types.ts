import type { Args, Effect, JsonSchema, Principal, Risk } from '../base/types.js';
import type { Source } from '../decide/origin/types.js';
import type { DecisionReason, Offer, Reach } from '../decide/types.js';
import type { NoticeEvent } from '../policy/schema/notify.js';

/** `spent`: the approved call has started. `withdrawn`: it was cancelled or overtaken, and a late answer runs nothing. */
export const APPROVAL_STATUSES = ['pending', 'approved', 'rejected', 'expired', 'withdrawn', 'spent'] as const;
export type ApprovalStatus = (typeof APPROVAL_STATUSES)[number];

export type { Offer, Reach };

/** The existing files that a call would change or remove. */
export interface FileList {
  /** The first thousand. */
  readonly files: readonly { readonly path: string; readonly bytes: number }[];
  readonly count: number;
  readonly bytes: number;
}

export interface Preview {
  /** A unified diff, or the tool's own description of its change. */
  readonly diff?: string;
  readonly affected?: FileList;
  /** Whether a snapshot will be kept. Absent for a call that names no file. */
  readonly undoable?: boolean;
}

/** The words around a value, in the untrusted result that it came from. They are an outsider's text, redacted. */
export interface Excerpt {
  readonly argument: string;
  readonly source: Source;
  readonly before: string;
  readonly value: string;
  readonly after: string;
}

/** One person's approval. */
export interface Signoff {
  readonly by: Principal;
  readonly at: number;
  readonly comment?: string;
}

/** How many more people must approve at least, and the roles that nobody who has approved holds. */
export interface Missing {
  readonly people: number;
  readonly roles: readonly string[];
}

export interface Approval {
  readonly id: string;
  readonly status: ApprovalStatus;
  readonly tenant: string;
  readonly session: string;
  readonly callId: string;
  /** The MCP client's connection that made the call. */
  readonly connection?: string;
  readonly agent?: string;
  readonly principal: Principal;
  readonly tool: string;
  readonly source?: string;
  /** Whole and normalised: exactly what will run. */
  readonly args: Args;
  readonly fingerprint: string;
  readonly effect: Effect;
  readonly risk: Risk;
  readonly reasons: readonly DecisionReason[];
  /** The model's own account of the call. Show it as unverified. */
  readonly rationale?: string;
  /** From the tool's `facts` and its business check. */
  readonly facts?: Args;
  readonly preview?: Preview;
  /** Emptied when the request closes. */
  readonly excerpts?: readonly Excerpt[];
  /** Each total that the call adds `amount` to, with the sum `before` it. */
  readonly totals?: readonly {
    readonly name: string;
    readonly before: number;
    readonly amount: number;
    readonly over: number;
  }[];
  /** The approvers must hold all of them between them. */
  readonly approverRoles: readonly string[];
  /** How many different people must approve, where that is more than one. */
  readonly quorum?: number;
  /** Who has approved so far. */
  readonly approvals?: readonly Signoff[];
  /** Present while it is pending. */
  readonly missing?: Missing;
  /** When it was escalated, because nobody had answered. */
  readonly escalatedAt?: number;
  /** Once it is escalated, by role in `approverRoles`: the role whose holders may answer in its place. */
  readonly standIns?: Readonly<Record<string, string>>;
  /** Present while an approver may change the arguments: their schema, and those that the gate sets. */
  readonly correctable?: { readonly input: JsonSchema; readonly fixed: readonly string[] };
  /** For a corrected call: what the model had proposed, redacted, and who changed it. */
  readonly proposed?: { readonly args: unknown; readonly correctedBy: string };
  /** The request of the corrected call that took this one's place. */
  readonly replacedBy?: string;
  readonly otherApprover: boolean;
  /** The tool is labelled `remember`: any answer is kept for the session. */
  readonly remembers: boolean;
  readonly offers: readonly Offer[];
  readonly policyHash: string;
  /** Times are milliseconds since the epoch. */
  readonly createdAt: number;
  readonly expiresAt: number;
  readonly decidedAt?: number;
  readonly decidedBy?: Principal;
  /** The approver's comment, or their reason for rejecting. */
  readonly comment?: string;
}

export interface ApproveOptions {
  /** The chat bridge that relayed the answer, for the log. */
  readonly via?: string;
  /** With a `tenant`, only that tenant's requests are found. Without one, any tenant's. */
  readonly by: Principal;
  readonly comment?: string;
  /** Approves the call with these arguments instead, all of them. It then has a new request, which is returned. */
  readonly args?: Args;
  /** Keeps the answer for this session. `true` is the tool and the exact values; otherwise one of the request's `offers`. */
  readonly remember?: boolean | Reach;
  /** A standing grant of this tool, for this principal and agent, over one of the request's `offers`. */
  readonly always?: Reach;
  /** When the standing grant ends. Default: when it is revoked. */
  readonly until?: number;
}

export interface RejectOptions {
  readonly via?: string;
  readonly by: Principal;
  /** The model reads it. */
  readonly reason?: string;
  /** Refuses this tool for the rest of the session. */
  readonly remember?: boolean;
}

/** What a notification says of a request. Its arguments are redacted. */
export interface Notice extends Pick<Approval, 'standIns' | 'decidedAt' | 'replacedBy'> {
  /** Default `requested`. */
  readonly event?: NoticeEvent;
  /** Subjects: who gave the last answer, and all who approved. */
  readonly decidedBy?: string;
  readonly approvedBy?: readonly string[];
  readonly approvalId: string;
  readonly tenant: string;
  readonly subject: string;
  readonly agent?: string;
  readonly tool: string;
  readonly args: unknown;
  readonly risk: Risk;
  readonly reasons: readonly string[];
  readonly approverRoles: readonly string[];
  readonly expiresAt: number;
}
