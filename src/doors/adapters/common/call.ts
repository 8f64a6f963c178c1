import { fingerprintOf } from '../../../base/digest.js';
import { parsedJson } from '../../../base/json.js';
import type { Proposal } from '../../../gate/session-api.js';
import { type HostCall, slotOf } from './history.js';

export interface Call extends HostCall {
  /** Whether the framework's own tool wants a person to approve this call. */
  readonly asks?: () => boolean | PromiseLike<boolean>;
  readonly rationale?: string;
  /** Tells apart the runs of a tool that paused by itself and is being continued. */
  readonly leg?: string;
  /**
   * Names the model's reply, since an id may come again when the history that held it is gone. Left out on resume where
   * the framework keeps no such name: the call is then the one that last paused with this id.
   */
  readonly reply?: string;
}

/** The arguments are part of the id, since a framework's ids need not be unique within a session. */
function idOf(call: Call): string | undefined {
  if (call.id === undefined) return undefined;
  const { tool, args, leg = '' } = call;
  try {
    return `${slotOf(call)}:${fingerprintOf([tool, typeof args === 'string' ? (parsedJson(args) ?? args) : args, leg])}`;
  } catch {
    // Arguments that have no canonical form are about to be refused.
    return slotOf(call);
  }
}

/** What is noted of a call that paused. */
export interface Asked {
  /** Its id at the gate. */
  readonly id?: string;
  readonly byTool: boolean;
  readonly approvalId?: string;
}

export const askedKey = (call: Call): string => `asked:${idOf({ ...call, id: call.id ?? '' })}`;

export function gateIdOf(call: Call): string | undefined {
  const id = idOf(call);
  return id && call.reply ? fingerprintOf([id, call.reply.toWellFormed()]) : id;
}

export function proposalOf({ tool, args, rationale }: Call, id: string | undefined, needsApproval?: boolean): Proposal {
  return { id, tool, args, rationale, needsApproval };
}
