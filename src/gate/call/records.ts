import { randomUUID } from 'node:crypto';
import { sha256 } from '../../base/digest.js';
import { DAY_MS } from '../../base/time.js';
import type { Args } from '../../base/types.js';
import type { OriginCall } from '../../decide/origin/types.js';
import type { Decision } from '../../decide/types.js';
import type { Reservation } from '../../limits/totals.js';
import { recordKind } from '../../store/types.js';
import type { Manifest } from '../../undo/index.js';
import type { Outcome } from '../session-api.js';
import type { LabelMarks } from './label-marks.js';
import type { LoggedArgs } from './logged-args.js';
import type { Runner } from './runner.js';

/** What every log entry of a call says. Everything in it is redacted. */
export interface CallFacts extends LoggedArgs {
  readonly callId: string;
  readonly session: string;
  readonly subject: string;
  readonly roles?: readonly string[];
  readonly agent?: string;
  readonly tool: string;
  readonly source?: string;
  readonly fingerprint?: string;
  /** For a call whose arguments a person corrected: what the model had proposed. */
  readonly proposed?: { readonly args: unknown; readonly fingerprint: string };
  readonly labels?: LabelMarks;
  /** The time that the decision took. */
  readonly checkMs?: number;
}

export interface CallRecord {
  /** `read`: it ran, and nothing is kept but the tie between its id and its arguments. */
  readonly state: 'read' | 'waiting' | 'running' | 'uncertain' | 'unreported' | 'finished';
  readonly facts: CallFacts & { readonly fingerprint: string };
  /** The caller gave it an id, so it is kept as long as its session. */
  readonly named: boolean;
  readonly at: number;
  readonly approvalId?: string;
  readonly approver?: string;
  /** Everyone who approved, where that is more than one person. */
  readonly approvers?: readonly string[];
  readonly run?: Run;
  readonly outcome?: Outcome;
  /** Why it is uncertain. */
  readonly cause?: string;
}

/** A call that has been cleared and has not been settled. */
export interface Run {
  readonly decision: Decision;
  /** `decision.reasons`, redacted. */
  readonly reasons: unknown;
  readonly deadline: number;
  /** Absent where the host runs the tool. */
  readonly runner?: Runner;
  /** The whole call, kept only while `after` or a status look-up still needs it. */
  readonly call?: OriginCall;
  readonly context?: Args;
  readonly mayDrop?: boolean;
  /** Its shares of running totals. */
  readonly reserved?: readonly Reservation[];
  /** Nobody can come back for its outcome, so only the log keeps it. */
  readonly oneOff?: boolean;
}

export type RunningRecord = CallRecord & { readonly run: Run };

export const calls = recordKind<CallRecord>('call', ({ state, facts, named, at, run }) => {
  // Each index costs a page at every commit, and only a host's running calls are ever listed by session.
  if (state === 'running') return { at, status: state, session: run?.runner ? undefined : facts.session };
  if (state === 'uncertain') return { at, status: state, session: facts.session };
  return named || state === 'waiting' ? { owner: { kind: 'session', key: facts.session } } : { keepUntil: at + DAY_MS };
});

/** Leads from a session and a fingerprint to the call that waits for a person. */
export const waitingCalls = recordKind<{ callId: string; session: string }>('waiting', ({ session }) => ({
  owner: { kind: 'session', key: session },
}));
export const waitingKey = (facts: CallRecord['facts']): string => `${proposedFingerprint(facts)}:${facts.session}`;

/** What a repeat of the model's proposal is known by, even after a person has corrected the call. */
export const proposedFingerprint = ({ proposed, fingerprint }: CallRecord['facts']): string =>
  proposed?.fingerprint ?? fingerprint;

export interface UndoRecord {
  readonly session: string;
  readonly tool: string;
  readonly manifest: Manifest;
  readonly at: number;
  readonly keepUntil: number;
  readonly undone?: boolean;
  /** Its host has not reported that it ran: the user may have declined it there. */
  readonly unreported?: boolean;
  /** For an undo that has not finished: the calls that it is taking back. */
  readonly undoing?: readonly string[];
  /** For the record of an undo: the calls that it took back. */
  readonly tookBack?: readonly string[];
}

export const undoRecords = recordKind<UndoRecord>(
  'undo',
  ({ at, session, keepUntil, undone, unreported, undoing }) => ({
    at,
    session,
    keepUntil,
    status: undone ? 'undone' : unreported ? 'unreported' : undoing ? 'undoing' : 'undoable',
  }),
);

const ID_LENGTH = 24;

export const newCallId = (): string => randomUUID().replaceAll('-', '').slice(-ID_LENGTH);

/** Derived, so that a retry of the caller's id meets the same record on any node. */
export const callIdOf = (
  { tenant, record }: { tenant: string; record: { subject: string; id: string } },
  id: string,
): string => sha256(JSON.stringify([tenant, record.subject, record.id, id])).slice(0, ID_LENGTH);

export const idempotencyKeyOf = ({ callId, fingerprint }: CallRecord['facts']): string =>
  `${callId}${fingerprint.slice(0, 16)}`;
