import type { Approval } from '../../../approvals/types.js';
import type { Args } from '../../../base/types.js';
import { NO_EFFECT } from '../../../decide/assess.js';
import type { RunContext } from '../../../decide/definition.js';
import type { Outcome, Proposal, Session } from '../../../gate/session-api.js';
import { type Call, gateIdOf, type PauseNote, pauseNoteKey, proposalOf } from './call.js';
import { type CallLocator, callKeyOf, History, type HistoryEntry, type HostCall, type StepInfo } from './history.js';
import { checkOptions, checkSession, type GuardOptions, warnOnce } from './options.js';
import { queue } from './queue.js';
import { Toolset } from './toolset.js';

const NOT_APPROVED =
  'Refused, and not run: this call needs the approval of a person, and none is on record. To ask for it, make the call again.';

/** How many guarded tools are running, by session. A "user" who speaks meanwhile is a tool prompting a sub-agent. */
const running = new Map<string, number>();

/** Reads one session's history at a time, so that parallel calls do not count a new message twice. */
const historyReads = queue<string>();

export interface Execution {
  /** Used only for a tool that the host has defined. The gate runs its own. */
  readonly run?: (args: Args, context: RunContext) => unknown;
  readonly signal?: AbortSignal;
  /** The call comes out of the message history, not from the model, so it may run only if it was paused here. */
  readonly resumed?: boolean;
}

/** The tool ran, and the model may read what it gave. */
export const isDelivered = ({ status, value, findings }: Outcome): boolean =>
  status === 'ok' && (value !== undefined || findings.length === 0);

/** What every adapter does between a framework's loop and a session. */
export class Door {
  readonly tools: Toolset;
  readonly history: History;
  readonly #key: string;
  /** The calls that were found to need no pause and are about to run. */
  readonly #passed = new Map<string | undefined, PauseNote>();

  constructor(
    readonly session: Session,
    readonly options: GuardOptions,
    moreOptions?: readonly string[],
  ) {
    checkOptions(options, moreOptions);
    checkSession(session);
    this.tools = new Toolset(session, options);
    this.history = new History(session);
    this.#key = JSON.stringify([session.principal.tenant, session.id]);
  }

  /** Marks turns and exposes the session, by what is new in the conversation. */
  read(entries: readonly HistoryEntry[], step?: StepInfo): Promise<CallLocator> {
    // A provider may run its tool and propose a call in one reply, before any history shows the result.
    const unseen = (this.options.unguarded ?? []).map((source): HistoryEntry => ({ is: 'outside', source, text: '' }));
    const turns = this.options.turns !== false && !running.has(this.#key);
    const reading = { ...step, turns, onUnguardedResults: (calls: readonly HostCall[]) => this.#abandon(calls) };
    return historyReads(this.#key, () => this.history.read([...unseen, ...entries], reading));
  }

  /** Exposes the session when the adapter cannot read the conversation. */
  async readUnknown(): Promise<void> {
    await this.read([{ is: 'outside', source: 'a history that the gate could not read', text: '' }]);
  }

  async usage(tokens: number | undefined, id?: string): Promise<void> {
    if (tokens) await this.session.usage({ tokens, id: id ? callKeyOf({ id, repeat: 0 }) : undefined });
  }

  /** Files the call's request if it needs one, and gives it in whatever state. The run pauses while it is `pending`. */
  async request(call: Call): Promise<Approval | undefined> {
    const id = call.reply ? gateIdOf(call) : ((await this.#asked(call))?.id ?? gateIdOf(call));
    const needsApproval = Boolean(await call.asks?.());
    const approval = this.options.wait ? undefined : await this.session.request(proposalOf(call, id, needsApproval));
    if (approval?.status !== 'pending') {
      this.#passed.set(gateIdOf(call), { id, byTool: needsApproval });
      return approval;
    }
    if ((await this.#asked(call))?.approvalId === approval.id) return approval;
    const asked: PauseNote = { id, byTool: needsApproval, approvalId: approval.id };
    await this.session.notes.set([[pauseNoteKey(call), JSON.stringify(asked)]]);
    this.#announce(approval, call);
    return approval;
  }

  /** Takes the call through the gate. The framework can no longer pause, so a call that still waits is withdrawn. */
  async execute(call: Call, { run, signal, resumed }: Execution): Promise<Outcome> {
    const id = gateIdOf(call);
    const passed = resumed ? undefined : this.#passed.get(id);
    this.#passed.delete(id);
    const asked = passed ?? (await this.#asked(call));
    const proposal = proposalOf(call, asked?.id ?? id, asked?.byTool ?? Boolean(await call.asks?.()));

    let outcome = resumed && !asked ? undefined : await this.#call(call, proposal, { run, signal });
    if (!outcome || (outcome.status === 'pending' && outcome.approvalId)) {
      if (passed === undefined && outcome && !this.options.wait) {
        const remedy = 'call `gate.approvals.approve(id, { by })` before resuming';
        warnOnce(`a call of \`${call.tool}\` went on without the gate's approval, and was refused: ${remedy}`);
      }
      outcome = await this.#withdraw(proposal);
      if (outcome.status === 'denied') outcome = { ...outcome, text: NOT_APPROVED };
    }
    const isTrusted = outcome.status === 'ok' && !outcome.text.startsWith('<untrusted:');
    // An error here would hide that the call ran. Without the note, the result is only read again as outside content.
    await this.history.noteResult(call, isTrusted ? call.tool : undefined).catch(() => {});
    return outcome;
  }

  /** Records a call that the framework itself refuses. */
  async record(call: Call): Promise<void> {
    await this.#withdraw(proposalOf(call, gateIdOf(call)));
  }

  async #asked(call: Call): Promise<PauseNote | undefined> {
    const [note] = await this.session.notes.get([pauseNoteKey(call)]);
    const asked: PauseNote | undefined = note === undefined ? undefined : JSON.parse(note);
    return !call.reply || asked?.id === gateIdOf(call) ? asked : undefined;
  }

  async #call(call: Call, proposal: Proposal, { run, signal }: Execution): Promise<Outcome> {
    let started = false;
    const counted: Execution['run'] = (args, context) => {
      started = true;
      running.set(this.#key, (running.get(this.#key) ?? 0) + 1);
      return run?.(args, context);
    };
    const { wait } = this.options;
    const onPending = wait ? (approval: Approval) => this.#announce(approval, call) : undefined;
    try {
      return await this.session.call(proposal, {
        run: this.tools.has(call.tool) ? run && counted : undefined,
        signal,
        wait,
        onPending,
      });
    } finally {
      const left = (running.get(this.#key) ?? 0) - Number(started);
      if (left > 0) running.set(this.#key, left);
      else running.delete(this.#key);
    }
  }

  /** A cancelled call is logged, closes its request and runs nothing. */
  #withdraw(proposal: Proposal): Promise<Outcome> {
    return this.session.call(proposal, { signal: AbortSignal.abort(), run: () => {} });
  }

  /** The framework answered these calls itself, as when its user declines one. A late approval must run nothing. */
  async #abandon(calls: readonly HostCall[]): Promise<void> {
    const abandon = async (call: HostCall): Promise<unknown> => {
      const asked = await this.#asked(call);
      return asked && this.#withdraw(proposalOf(call, asked.id));
    };
    await Promise.all(calls.map(abandon));
  }

  #announce(approval: Approval, { id, tool }: Call): void {
    if (approval.reasons.some(({ message }) => message.endsWith(NO_EFFECT))) {
      const remedy = `pass \`labels: { ${tool}: { effect: 'read' } }\`, or \`'write'\` if it should ask`;
      warnOnce(`\`${tool}\` has no \`effect\`, so each of its calls waits for a person: ${remedy}`);
    }
    this.options.onPending?.(approval, id);
  }
}
