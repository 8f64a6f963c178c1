import type { Approval } from '../../../approvals/types.js';
import { GateError } from '../../../base/errors.js';
import { visible } from '../../../base/visible.js';
import type { ToolDefinition } from '../../../decide/definition.js';
import { checkedAmount, checkKeys } from '../../../gate/inputs.js';
import type { Session } from '../../../gate/session-api.js';

/** A tool definition without the fields that the framework's tool supplies. */
export type Labels = Omit<ToolDefinition, 'input' | 'run' | 'present'>;

export interface GuardOptions<Name extends string = string> {
  /** Labels and business checks by tool name. The policy wins. A tool with no `effect` is a write, and asks. */
  readonly labels?: { readonly [Tool in Name]?: Labels };
  /** Tools that pass as they are, such as those that the provider or the browser runs. They expose the session. */
  readonly unguarded?: readonly Name[];
  /** Milliseconds to hold a call for a person, in place of pausing the run. */
  readonly wait?: number;
  /** Told once of each request, with the framework's id of its call. */
  readonly onPending?: (approval: Approval, toolCallId: string | undefined) => void;
  /** `false`: user messages start no turn and vouch for nothing, so call `session.turn` yourself. */
  readonly turns?: boolean;
}

const OPTIONS = ['labels', 'unguarded', 'wait', 'onPending', 'turns'];

export function checkSession(session: Session): void {
  if (typeof session?.useTools === 'function') return;
  throw new GateError('invalid_input', 'the first argument must be a session: pass `await gate.session()`');
}

/** `more` names the options that one adapter adds. */
export function checkOptions(options: GuardOptions, more: readonly string[] = []): void {
  checkKeys('option', options, [...OPTIONS, ...more]);
  if (!Array.isArray(options.unguarded ?? []))
    throw new GateError('invalid_input', '`unguarded` must be a list of tool names');
  checkedAmount('wait', options.wait ?? 0);
}

const warned = new Set<string>();

/** Tells the developer, once in a process, of a set-up that is safe but will not do what they meant. */
export function warnOnce(advice: string): void {
  if (warned.has(advice)) return;
  warned.add(advice);
  process.emitWarning(visible(advice), 'GatelatchWarning');
}
