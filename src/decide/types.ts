import type { Effect, Principal, Reason, Risk, Verdict } from '../base/types.js';
import type { Source } from './origin/types.js';

/** The step of the pipeline that gave a reason. */
export type Layer = 'admit' | 'compile' | 'kind' | 'risk' | 'rule' | 'origin' | 'limit' | 'approval' | 'run';

export interface DecisionReason extends Reason {
  readonly layer: Layer;
  readonly rule?: string;
  /** For the approver and the log, never for the model: a rule's condition, or why a look-up failed. */
  readonly detail?: string;
  readonly argument?: string;
  /** For the origin check: the value that is not vouched for, and where it first appeared. */
  readonly value?: string;
  readonly firstSeen?: Source;
  /** The fields of results in which that whole value stood, each as `TOOL.PATH`. */
  readonly fields?: readonly string[];
}

export interface Decision {
  readonly verdict: Verdict;
  readonly effect: Effect;
  readonly risk: Risk;
  readonly reasons: readonly DecisionReason[];
  /** The roles that the approvers must hold between them. */
  readonly approverRoles: readonly string[];
  /** How many different people must approve, where that is more than one. */
  readonly quorum?: number;
  readonly policyHash: string;
  /** It would have asked, and is allowed only because of `mode: observe`. */
  readonly observed?: true;
}

/** How far an answer reaches beyond one call: the whole tool, these exact values, their hosts, their folders, or the fields that they came from. */
export type Reach = 'tool' | 'value' | 'host' | 'folder' | 'source';

/** One choice for `remember` or `always`, with exactly what it would cover. */
export interface Offer {
  readonly reach: Reach;
  /** For `source`, each is `ARGUMENT from TOOL.PATH`. */
  readonly values: readonly string[];
  /** Why to think twice. Show it beside the choice. */
  readonly warning?: string;
  /** For `folder`: it covers each tool of the same source that writes or edits files. */
  readonly anyEdit?: true;
}

/** An approver's answer that reaches beyond one call. */
export interface Grant {
  readonly id: string;
  readonly tenant: string;
  readonly answer: 'allow' | 'reject';
  /** Set for a remembered answer. A standing grant has none, and holds in all sessions of its subject and agent. */
  readonly session?: string;
  /** The MCP client's connection that a remembered answer was given for, and ends with. */
  readonly connection?: string;
  readonly subject: string;
  readonly agent?: string;
  readonly tool: string;
  readonly source?: string;
  /** The strongest effect that it covers. */
  readonly effect: Effect;
  readonly reach: Reach;
  readonly values: readonly string[];
  /** As on its offer. */
  readonly anyEdit?: true;
  /** Set for a yes to one question about one call, which covers nothing else. `values` then only describe the call. */
  readonly question?: string;
  readonly by: Principal;
  readonly comment?: string;
  readonly createdAt: number;
  readonly until?: number;
}
