import { setTimeout as sleep } from 'node:timers/promises';
import { approvals, isOpen, isOverdue } from '../../approvals/lifecycle.js';
import type { Approval } from '../../approvals/types.js';
import { fingerprintOf } from '../../base/digest.js';
import { GateError } from '../../base/errors.js';
import { parsedJson } from '../../base/json.js';
import { assess, conclude, NO_HISTORY } from '../../decide/assess.js';
import type { Decision } from '../../decide/types.js';
import type { Manifest } from '../../undo/index.js';
import { optionalName } from '../inputs.js';
import { lookUp } from '../operator/uncertain.js';
import type { BeforeOptions, Outcome, Proposal } from '../session-api.js';
import type { SessionContext } from '../session-context.js';
import { advance, type Step } from './advance.js';
import { type Attempt, type Earlier, earlierCall, type Mode } from './attempt.js';
import { discreet } from './discreet.js';
import { type Inspection, inspect } from './inspect.js';
import { judge, needsHistory } from './judge.js';
import { callEntry, denied, loggedReasons } from './outcomes.js';
import { prepare, refusal, toolNameOf } from './prepare.js';
import { type CallFacts, type CallRecord, callIdOf, newCallId } from './records.js';

const RUNNING_POLL_MS = 50;
const MOST_STALE = 20;
const PARSED_FOR_LOG = 1_000_000;

const ALREADY_DONE = 'Not run again: it has been confirmed that the earlier try took effect. Do not repeat it.';

export interface Cleared {
  readonly attempt: Attempt;
  readonly record: CallRecord;
  readonly manifest?: Manifest;
  /** Lets the next call at the same files. */
  readonly release?: () => void;
}

/** The state of one proposal, across the passes that it makes. */
export class Passage {
  callId: string;
  /** The time that the first pass took to decide. */
  checkMs?: number;
  readonly #named: boolean;
  #identified: boolean;

  constructor(
    readonly seat: SessionContext,
    readonly proposal: Proposal,
    readonly mode: Mode,
    readonly options: BeforeOptions & { readonly run?: unknown },
  ) {
    const id = optionalName('id', proposal.id);
    this.#named = id !== undefined;
    this.#identified = this.#named;
    this.callId = id === undefined ? newCallId() : callIdOf(seat, id);
  }

  /** Steps 1 to 6, up to the moment when the tool may run. Waits for a person as long as the caller allows. */
  async clear(): Promise<Cleared | Outcome> {
    const { seat, options } = this;
    const deadline = performance.now() + (options.wait ?? 0);
    let announced: string | undefined;
    let lookedUp = false;
    for (let stale = 0; stale < MOST_STALE; ) {
      const began = performance.now();
      const attempt = await this.begin();
      if ('verdict' in attempt) return this.#refuseUnprepared(attempt);
      const step = await this.#pass(attempt, began);
      if ('attempt' in step) return step;
      if (step.is === 'stale') {
        stale++;
      } else if (step.is === 'over') {
        if (!step.heldBy || lookedUp) return step.outcome;
        lookedUp = true;
        const found = await lookUp(seat.runtime, seat.tenant, step.heldBy, attempt.call.tool);
        if (found !== 'not_done') return found === 'done' ? { ...step.outcome, text: ALREADY_DONE } : step.outcome;
      } else {
        this.callId = step.outcome.callId;
        this.#identified = true;
        if (step.approval && step.approval.id !== announced) {
          attempt.terms.policy.notifier?.wake();
          options.onPending?.(step.approval);
        }
        announced = step.approval?.id;
        const left = deadline - performance.now();
        const hasLeft = [seat.runtime.closing, options.leave, step.approval ? undefined : options.signal].some(
          (signal) => signal?.aborted,
        );
        if (!(left > 0) || hasLeft) return step.outcome;
        await this.#wait(step.approval, Math.min(left, step.forMs ?? RUNNING_POLL_MS));
      }
    }
    throw new GateError('store_unavailable', 'the request kept changing while it was being read');
  }

  /** Steps 1 to 3, as far as they need no store. */
  async begin(): Promise<Attempt | Decision> {
    const { seat, mode, options } = this;
    const call = await prepare(seat, this.proposal, { cwd: options.cwd, hosted: mode === 'before' });
    if ('verdict' in call) return call;
    const { tool, args } = call;
    if (mode === 'call' && !tool.labels.run && !options.run) {
      const message = `\`${tool.name}\` is run by its host, and the gate has no code for it`;
      return refusal(seat, { layer: 'run', code: 'not_runnable', message }, call.effect);
    }
    const { source } = tool.labels;
    // A relative path in a command means something else in another folder.
    const cwd = call.readings.some(({ kind }) => kind === 'shell') ? options.cwd : undefined;
    const facts = {
      ...this.#facts(tool.name, args),
      source,
      fingerprint: fingerprintOf({ tool: tool.name, source, args, cwd }),
    };
    const assessment = assess(call, seat.requester);
    return {
      seat,
      terms: seat.terms,
      mode,
      options,
      call,
      assessment,
      facts,
      named: this.#named,
      identified: this.#identified,
    };
  }

  async #pass(attempt: Attempt, began: number): Promise<Cleared | Exclude<Step, { is: 'cleared' }>> {
    const { seat, call, assessment, terms } = attempt;
    const changed = call.changes;
    const release = changed.length > 0 ? await seat.runtime.locks.take(changed) : undefined;
    let step: Step | undefined;
    try {
      // A plain call goes straight to the transaction, which checks replays and halts itself.
      const isPlain =
        !release && !call.tool.labels.check && assessment.raised === 'low' && !needsHistory(seat, call, assessment);
      const inspection: Inspection = isPlain
        ? { ready: 'run', decision: conclude(call, assessment, NO_HISTORY, terms.policy.hash) }
        : await lookAndInspect(attempt);
      this.checkMs ??= Math.round((performance.now() - began) * 1000) / 1000;
      step = await seat.transact((tx) => advance(tx, attempt, inspection, this.checkMs));
      if (step.is !== 'cleared') return step;
      return {
        attempt,
        record: step.record,
        release,
        manifest: inspection.ready === 'run' ? inspection.snapshot?.manifest : undefined,
      };
    } finally {
      if (step?.is !== 'cleared') release?.();
    }
  }

  async #wait(approval: Approval | undefined, ms: number): Promise<void> {
    const { runtime, tenant } = this.seat;
    if (!approval) return sleep(ms);
    const stillWaiting = (): Promise<boolean> =>
      runtime.store.read(tenant, (view) => view.get(approvals, approval.id)?.approval.status === 'pending');
    const signals = [this.options.signal, this.options.leave].filter((signal) => signal !== undefined);
    await runtime.wakeups.until(tenant, approval.callId, { ms, signals, stillWaiting });
  }

  async #refuseUnprepared(decision: Decision): Promise<Outcome> {
    const { screen } = this.seat.terms.policy;
    const given = this.proposal.args ?? {};
    const args = typeof given === 'string' ? fieldsIn(given) : given;
    const reasons = loggedReasons(discreet(decision, screen.hiderOf(args)), screen);
    const entry = callEntry('denied', this.#facts(toolNameOf(this.proposal), args), decision, { reasons });
    await this.seat.transact((tx) => tx.append(entry));
    return denied(this.callId, decision);
  }

  #facts(tool: string, args: unknown): CallFacts {
    const { principal, agent, session } = this.seat.requester;
    const roles = principal.roles.length > 0 ? principal.roles : undefined;
    const logged = this.seat.terms.policy.screen.forLog(args);
    return { callId: this.callId, session, subject: principal.subject, roles, agent, tool, args: logged };
  }
}

/** Fields are redacted by their names. Broken JSON has no fields, so the log gets only its size. */
const fieldsIn = (text: string): unknown =>
  (text.length <= PARSED_FOR_LOG && parsedJson(text)) || `${text.length} characters that were not read as JSON`;

/** The decision with the session's history, and what the store knows of this call. */
export function look(attempt: Attempt): Promise<Earlier & { decision: Decision; now: number }> {
  const { seat, call, assessment } = attempt;
  return seat.runtime.store.read(seat.tenant, (view) => {
    return { ...earlierCall(view, attempt), decision: judge(view, seat, call, assessment), now: view.now };
  });
}

/** Inspects only a call that may run or ask now. A replay, or one that still waits, costs no check and no snapshot. */
async function lookAndInspect(attempt: Attempt): Promise<Inspection> {
  const { record, stored, decision, now } = await look(attempt);
  const approval = stored && isOpen(stored.approval) && !isOverdue(stored.approval, now) ? stored.approval : undefined;
  const isAnswered =
    record !== undefined &&
    (record.facts.fingerprint !== attempt.facts.fingerprint ||
      record.outcome !== undefined ||
      (record.state === 'running' && decision.effect !== 'read') ||
      (record.state === 'waiting' && !approval));
  const stillWaits = approval?.status === 'pending' && decision.verdict === 'ask';
  if (decision.verdict === 'deny' || isAnswered || stillWaits || attempt.options.signal?.aborted)
    return { ready: 'nothing', decision };
  return inspect(attempt, decision, approval?.status === 'approved' ? stored : undefined);
}
