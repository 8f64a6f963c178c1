// What holds around every way into the pipeline: a fault refuses, the call is measured, and the caller gets a copy.
import { copyJson } from '../base/json.js';
import type { Decision } from '../decide/types.js';
import { type Mode, type Submission, submissionOf } from './call/attempt.js';
import { denied, faultReason, refusal } from './call/outcomes.js';
import * as pipeline from './pipeline.js';
import type { BeforeOptions, CallOptions, Clearance, Outcome, Proposal, Session } from './session-api.js';
import type { SessionContext } from './session-context.js';
import { show } from './show.js';

export function entryPoints(
  session: SessionContext,
): Pick<Session, 'check' | 'request' | 'call' | 'before' | 'after' | 'show'> {
  const { runtime, tenant } = session;

  function measure(tool: string, { verdict, reasons }: Decision, checkMs: number, status?: Outcome['status']): void {
    const layer = reasons[0]?.layer;
    for (const listener of runtime.listeners)
      listener({ tenant, tool: layer === 'admit' ? undefined : tool, verdict, status, layer, checkMs });
  }

  const submitting =
    (mode: Mode, slice: (submission: Submission) => Promise<Clearance>) =>
    async (proposal: Proposal, options: CallOptions & BeforeOptions = {}): Promise<Clearance> => {
      const submission = submissionOf(session, proposal, mode, options);
      const outcome = await runtime
        .track(slice(submission))
        .catch((error) => denied(submission.callId, refusal(runtime.policy, faultReason(error))));
      measure(proposal.tool, outcome.decision, submission.checkMs ?? 0, outcome.status);
      return copyJson(outcome);
    };

  return {
    async check(proposal, options = {}) {
      const began = performance.now();
      const decision = await pipeline
        .check(session, proposal, options)
        .catch((error) => refusal(runtime.policy, faultReason(error)));
      measure(proposal.tool, decision, performance.now() - began);
      return copyJson(decision);
    },
    request: async (proposal, options = {}) =>
      copyJson(await runtime.track(pipeline.request(submissionOf(session, proposal, 'request', options)))),
    call: submitting('call', pipeline.call),
    before: submitting('before', pipeline.before),
    show: (call, result) => runtime.track(show(session, call, result)),
    after: async (report) => copyJson(await runtime.track(pipeline.after(session, report))),
  };
}
