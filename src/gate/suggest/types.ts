import type { JsonSchema, Principal } from '../../base/types.js';
import type { ToolDefinition } from '../../decide/definition.js';
import type { PolicyDocument } from '../../policy/schema/index.js';

/** Why a suggestion must be accepted by its id, and never in bulk. */
export type Caution = 'outsider_field' | 'unreviewed' | 'overrides';

/** One change to the policy, for a person to accept or leave. Its texts may quote an outsider. */
export interface Suggestion {
  /** Follows from the change, so accepting it applies exactly what was shown. */
  readonly id: string;
  readonly kind: 'labels' | 'risk' | 'source' | 'value' | 'host' | 'domain' | 'tighten';
  readonly tool: string;
  readonly summary: string;
  readonly evidence: string;
  /** The recorded prompts that it would have saved by itself. */
  readonly saved: number;
  /** The same, with the other suggestions accepted too. */
  readonly savedWithOthers: number;
  /** What an outsider could then do. */
  readonly consequence: string;
  /** `policy suggest --yes` takes only a suggestion with none. */
  readonly cautions: readonly Caution[];
  /** Laid over the policy: maps merge, and lists are added to. */
  readonly change: Pick<PolicyDocument, 'tools' | 'rules'>;
}

export interface Suggestions {
  /** From the tools' definitions, and from the answers in the log of one tenant or of all. */
  list(query?: { readonly tenant?: string }): Promise<Suggestion[]>;
  /**
   * Writes these suggestions into the policy's file, and logs each. With a `tenant`, `by` accepts from that tenant's
   * list. Throws `not_found` for an id that is no longer suggested, and `invalid_input` if the policy is not a file.
   */
  accept(ids: string | readonly string[], options: { readonly by: Principal }): Promise<Suggestion[]>;
}

/** A tool's definition with the policy's labels laid over it. */
export type KnownTool = Omit<ToolDefinition, 'input'> & { readonly input?: JsonSchema };

/** A value that the origin check objected to. */
export interface Objected {
  readonly code: string;
  /** Without list positions. */
  readonly argument: string;
  readonly value: string;
  readonly fields: readonly string[];
}

/** A call that asked, or would have but for `mode: observe`. */
export interface Prompt {
  readonly tool: string;
  readonly session: string;
  readonly answer: 'approved' | 'rejected' | 'corrected' | 'unreviewed';
  readonly args: unknown;
  /** Why it would ask today: its tool's risk, a value, or something that no suggestion changes. */
  readonly causes: readonly Cause[];
}
export type Cause = 'risk' | 'other' | Objected;

/** A suggestion before its id and its savings are worked out. */
export interface Draft extends Omit<Suggestion, 'id' | 'saved' | 'savedWithOthers'> {
  /** Those causes of its tool's prompts that it removes. */
  readonly removes: readonly Cause[];
}
