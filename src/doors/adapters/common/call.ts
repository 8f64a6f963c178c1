import { fingerprintOf } from '../../../base/digest.js';
import { parsedJson } from '../../../base/json.js';
import type { Proposal } from '../../../gate/session-api.js';
import { callKeyOf, type HostCall } from './history.js';

export interface Call extends HostCall {
  /** Whether the framework's own tool wants a person to approve this call. */
  readonly asks?: () => boolean | PromiseLike<boolean>;
  readonly rationale?: string;
  readonly cutOff?: boolean;
  /** Distinguishes the runs of a tool that paused itself and was resumed. */
  readonly continuation?: string;
  /**
   * Names the model's reply, since an id may come again when the history that held it is gone. Left out on resume where
   * the framework keeps no such name: the call is then the one that last paused with this id.
   */
  readonly reply?: string;
}

/** The arguments are part of the id, since a framework's ids need not be unique within a session. */
function idOf(call: Call): string | undefined {
  if (call.id === undefined) return undefined;
  const { tool, args, continuation = '' } = call;
  try {
    return `${callKeyOf(call)}:${fingerprintOf([tool, typeof args === 'string' ? (parsedJson(args) ?? args) : args, continuation])}`;
  } catch {
    // Arguments that have no canonical form are about to be refused.
    return callKeyOf(call);
  }
}

/** What is noted of a call that paused. */
export interface PauseNote {
  /** Its id at the gate. */
  readonly id?: string;
  readonly byTool: boolean;
  readonly approvalId?: string;
}

export const pauseNoteKey = (call: Call): string => `asked:${idOf({ ...call, id: call.id ?? '' })}`;

export function gateIdOf(call: Call): string | undefined {
  const id = idOf(call);
  return id && call.reply ? fingerprintOf([id, call.reply.toWellFormed()]) : id;
}

export function proposalOf(
  { tool, args, rationale, cutOff }: Call,
  id: string | undefined,
  needsApproval?: boolean,
): Proposal {
  return { id, tool, args, rationale, cutOff, needsApproval };
}
