import type { Correction } from '../../approvals/lifecycle.js';
import { fingerprintOf } from '../../base/digest.js';
import type { PreparedCall } from '../../decide/compile.js';
import { dependsOnCwd } from '../../kinds/registry.js';
import { optionalName } from '../inputs.js';
import type { BeforeOptions, CallOptions, Proposal } from '../session-api.js';
import type { SessionContext, SessionPolicy } from '../session-context.js';
import { marksOf } from './label-marks.js';
import { loggedArgs } from './logged-args.js';
import { type CallFacts, type CallRecord, callIdOf, newCallId } from './records.js';

/** Who runs the tool: the gate, the host, or nobody yet, because the host only wants the request filed. */
export type Mode = 'call' | 'before' | 'request';

export type Corrected = Correction & Pick<CallFacts, 'proposed'>;

/** A proposal as a door handed it in. It is attempted again each time that it wakes from waiting. */
export interface Submission {
  readonly session: SessionContext;
  readonly proposal: Proposal;
  readonly options: CallOptions & BeforeOptions & Readonly<Record<'hosted' | 'needsCode' | 'binds', boolean>>;
  /** The caller gave an id. */
  readonly named: boolean;
  callId: string;
  /** `callId` is final: it comes from the caller's id or from an earlier attempt. Until then, a waiting call may lend its own. */
  identified: boolean;
  /** By `performance.now()`. */
  readonly beganAt: number;
  /** Set once the call is found to have been corrected. Later attempts are made with these arguments. */
  corrected?: Corrected;
  /** How long the first attempt took to decide. */
  checkMs?: number;
}

/** One pass of a prepared call through the pipeline, under the policy that was in force when it began. */
export interface Attempt extends Readonly<Pick<Submission, 'session' | 'options' | 'named' | 'identified'>> {
  readonly submission: Submission;
  readonly policy: SessionPolicy;
  readonly call: PreparedCall;
  readonly facts: CallRecord['facts'];
}

export function submissionOf(
  session: SessionContext,
  proposal: Proposal,
  mode: Mode,
  given: CallOptions & BeforeOptions,
): Submission {
  const id = optionalName('id', proposal.id);
  const named = id !== undefined;
  const options = { ...given, hosted: mode === 'before', needsCode: mode === 'call' && !given.run, binds: true };
  const callId = named ? callIdOf(session, id) : newCallId();
  return { session, proposal, options, named, callId, identified: named, beganAt: performance.now() };
}

/** The proposal as it is to be attempted now. */
export const proposalOf = ({ proposal, corrected }: Submission): Proposal =>
  corrected ? { ...proposal, args: corrected.args } : proposal;

export function factsOf({ session, callId }: Submission, tool: string, args: unknown): CallFacts {
  const { added, registry } = session.policy;
  // Also for a tool that is hidden from the session, since its refused calls are logged too.
  const labels = (added.get(tool) ?? registry.own.get(tool))?.labels;
  const { principal, agent } = session.requester;
  const roles = principal.roles.length > 0 ? principal.roles : undefined;
  const logged = loggedArgs(session.policy.screen, labels, args);
  return { callId, session: session.id, subject: principal.subject, roles, agent, tool, ...logged };
}

export function attemptOf(submission: Submission, call: PreparedCall): Attempt {
  const { session, options, named, identified } = submission;
  const { tool, args } = call;
  const { source } = tool.labels;
  const cwd = dependsOnCwd(call.readings) ? options.cwd : undefined;
  const fingerprint = fingerprintOf({ tool: tool.name, source, args, cwd });
  const facts = {
    source,
    labels: marksOf(tool.labels),
    proposed: submission.corrected?.proposed,
    checkMs: submission.checkMs,
    ...factsOf(submission, tool.name, args),
    fingerprint,
  };
  return { submission, session, policy: session.policy, options, named, identified, call, facts };
}
