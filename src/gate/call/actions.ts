// An action is one principal's write with one fingerprint, under whatever call id and in whatever session.
// These records keep an action from running again while an earlier try may have taken effect.
import { DAY_MS } from '../../base/time.js';
import { recordKind, type Transaction, type View } from '../../store/types.js';
import { type CallRecord, calls } from './records.js';
import { isThisRunner } from './runner.js';
import type { Twin } from './state.js';

type Facts = CallRecord['facts'];

const DONE_KEPT_MS = 7 * DAY_MS;

/** The calls of an action that are running or uncertain. */
const openActions = recordKind<readonly string[]>('action');
/** A call that took effect after its caller was told that this was not known. */
const doneActions = recordKind<Extract<Twin, { is: 'done' }>>('action-done', ({ at }) => ({
  keepUntil: at + DONE_KEPT_MS,
}));

/** A corrected call also stands for the action that was proposed, which is what the model would repeat. */
const keysOf = ({ subject, fingerprint, proposed }: Facts): string[] =>
  [fingerprint, ...(proposed ? [proposed.fingerprint] : [])].map((each) => `${each}:${subject}`);

export const openCallsOf = (view: View, facts: Facts): string[] =>
  keysOf(facts).flatMap((key) => view.get(openActions, key) ?? []);

/** The earlier call of the same action that a new one must reckon with, if there is one. */
export function twinOf(view: View, facts: Facts): Twin | undefined {
  const open = openCallsOf(view, facts).flatMap((callId) => view.get(calls, callId) ?? []);
  const uncertain = open.find(({ state }) => state === 'uncertain');
  if (uncertain) return { is: 'uncertain', callId: uncertain.facts.callId };
  // This process knows whether its own calls still run. Any other may have ended without being recorded.
  const running = open.find(({ state, run }) => state === 'running' && !isThisRunner(run?.runner));
  if (running) return { is: 'running', callId: running.facts.callId };
  const [done] = keysOf(facts).flatMap((key) => view.get(doneActions, key) ?? []);
  return done && view.now < done.at + DONE_KEPT_MS ? done : undefined;
}

export function openAction(tx: Transaction, facts: Facts): void {
  for (const key of keysOf(facts)) tx.put(openActions, key, [...(tx.get(openActions, key) ?? []), facts.callId]);
}

export function releaseAction(tx: Transaction, facts: Facts): void {
  for (const key of keysOf(facts)) {
    const others = tx.get(openActions, key)?.filter((callId) => callId !== facts.callId);
    if (others?.length) tx.put(openActions, key, others);
    else if (others) tx.delete(openActions, key);
  }
}

export function markDone(tx: Transaction, facts: Facts, at: number): void {
  for (const key of keysOf(facts)) tx.put(doneActions, key, { is: 'done', callId: facts.callId, at, told: false });
}

/** Notes that a repeat was told that the action took effect, so that the next one counts as deliberate. */
export function markTold(tx: Transaction, facts: Facts): void {
  for (const key of keysOf(facts)) {
    const done = tx.get(doneActions, key);
    if (done) tx.put(doneActions, key, { ...done, told: true });
  }
}

/** For when a person has let the action run a second time, and it has. */
export function forgetDone(tx: Transaction, facts: Facts): void {
  for (const key of keysOf(facts)) if (tx.get(doneActions, key)) tx.delete(doneActions, key);
}
