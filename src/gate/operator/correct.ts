// An approver's change to a request's arguments. The corrected call gets a request of its own, under a new id.
import { moveTo, type StoredApproval } from '../../approvals/lifecycle.js';
import { inherit } from '../../approvals/notify/items.js';
import type { Approval } from '../../approvals/types.js';
import { canonicalJson, fingerprintOf, sha256 } from '../../base/digest.js';
import { GateError, messageOf } from '../../base/errors.js';
import { forEachLeaf, isRecord } from '../../base/json.js';
import type { Args, Principal } from '../../base/types.js';
import { copyArguments } from '../../decide/compile.js';
import type { RunningTotal } from '../../decide/totals.js';
import { compileValidator } from '../../decide/validator.js';
import { runningTotals } from '../../limits/totals.js';
import type { Transaction } from '../../store/types.js';
import { attemptOf, submissionOf } from '../call/attempt.js';
import { inspect } from '../call/inspect.js';
import { loggedArgs } from '../call/logged-args.js';
import { calls } from '../call/records.js';
import { UNASSESSED } from '../call/state.js';
import { lookUpFacts } from '../facts.js';
import type { Runtime } from '../runtime.js';
import { SessionContext } from '../session-context.js';
import { sessions } from '../session-record.js';
import { assessedParts, file } from '../steps/approve.js';
import { assess } from '../steps/assess.js';
import { compile } from '../steps/compile.js';

export interface Corrected {
  /** As the approver gave them, without the server-owned ones. */
  readonly given: Args;
  readonly parts: Partial<Approval> & Pick<Approval, 'args' | 'fingerprint'>;
  readonly totals?: readonly RunningTotal[];
  readonly filesDigest?: string;
}

const invalid = (problem: string): GateError =>
  new GateError('invalid_input', `the correction cannot be used: ${problem}`);

/**
 * Checks a correction, so that the approver hears of a fault at once. A process that lacks the tool or its policy can
 * check only the schema. Either way the call goes through the whole pipeline again before it runs.
 * Gives nothing if the arguments are those of the request.
 */
export async function checkCorrection(
  runtime: Runtime,
  stored: StoredApproval,
  args: unknown,
): Promise<Corrected | undefined> {
  const { approval } = stored;
  const { correctable, tool, source } = approval;
  if (!isRecord(args)) throw invalid('`args` must be an object');
  let given: Record<string, unknown>;
  try {
    given = copyArguments(args);
  } catch (error) {
    throw invalid(`the object ${messageOf(error)}`);
  }
  forEachLeaf(given, (leaf, path) => {
    if (Number.isInteger(leaf) && !Number.isSafeInteger(leaf))
      throw invalid(`\`${path.join('.')}\` is too large to be exact`);
  });
  const fixed = Object.fromEntries((correctable?.fixed ?? []).map((name) => [name, approval.args[name]]));
  if (canonicalJson({ ...fixed, ...given }) === canonicalJson(approval.args)) return undefined;
  if (!correctable) throw invalid("this call can run only with the model's own arguments");
  for (const [name, value] of Object.entries(fixed)) {
    if (name in given && canonicalJson(given[name]) !== canonicalJson(value))
      throw invalid(`the gate sets \`${name}\``);
    delete given[name];
  }

  const assessed = await assessCorrection(runtime, stored, given);
  if (assessed) return { given, ...assessed };
  const problem = (await compileValidator(correctable.input, { closed: true, dropNulls: true }))(given);
  if (problem) throw invalid(problem);
  const whole = { ...given, ...fixed };
  const fingerprint = fingerprintOf({ tool, source, args: whole, cwd: stored.cwd });
  const reasons = [UNASSESSED, ...approval.reasons.filter(({ code }) => code !== UNASSESSED.code)];
  const outdated = { preview: undefined, totals: undefined, facts: undefined, offers: [] };
  return { given, parts: { args: whole, fingerprint, reasons, ...outdated } };
}

async function assessCorrection(
  runtime: Runtime,
  { approval, cwd }: StoredApproval,
  args: Args,
): Promise<Omit<Corrected, 'given'> | undefined> {
  const { tenant, principal, id } = approval;
  const record = await runtime.store.read(tenant, (view) => view.get(sessions, approval.session));
  if (!record || runtime.policy.hash !== approval.policyHash) return undefined;
  const session = new SessionContext(runtime, record, { roles: [], ...principal, tenant });
  const tool = session.admitted(approval.tool);
  if (!tool || tool.labels.source !== approval.source) return undefined;

  const proposal = { tool: tool.name, args };
  const call = await compile(session, tool, proposal, { cwd });
  if ('verdict' in call) throw invalid(call.reasons[0]?.message ?? '');
  const submission = { ...submissionOf(session, proposal, 'request', { cwd }), callId: approval.callId };
  const attempt = await lookUpFacts(attemptOf(submission, call));
  const { totals, assessed } = await session.read((view) => {
    const totals = runningTotals(view, attempt.call.shares, id);
    return { totals, assessed: assess(view, session, attempt.call, { totals }) };
  });
  // A call that would now pass unasked needs nobody but the person who corrected it.
  const asking =
    assessed.verdict === 'allow'
      ? ({ ...assessed, verdict: 'ask', approverRoles: [], quorum: undefined } as const)
      : assessed;
  const { decision, plan } = await inspect(attempt, { state: { name: 'new' }, totals }, asking);
  if (plan?.to !== 'ask') throw invalid(decision.reasons[0]?.message ?? '');
  return { parts: assessedParts(attempt, decision, plan, totals), totals, filesDigest: plan.filesDigest };
}

/** Closes a request, and files the corrected call's in its place. No approval carries over. */
export function replaceRequest(
  tx: Transaction,
  { policy }: Runtime,
  stored: StoredApproval,
  { given, parts, totals: shares, filesDigest }: Corrected,
  by: Principal,
): StoredApproval {
  const old = stored.approval;
  const record = tx.get(calls, old.callId);
  if (!record) throw new GateError('not_found', `the call of request \`${old.id}\` has been cleared`);
  const id = sha256(`${old.id}:${parts.fingerprint}`).slice(0, old.id.length);
  // Other calls may have added to a total since the correction was checked.
  const totals = runningTotals(tx, shares, old.id);
  const proposed = record.facts.proposed ?? { args: record.facts.args, fingerprint: record.facts.fingerprint };
  // This process may lack the tool's labels, so if anything was left out of the log before, everything is now.
  const logged = loggedArgs(policy.screen, record.facts.argDigests && { log: 'digest' }, parts.args);
  const facts = { ...record.facts, ...logged, fingerprint: parts.fingerprint, proposed };
  const approval = {
    ...old,
    ...parts,
    id,
    approvals: [],
    excerpts: undefined,
    createdAt: tx.now,
    expiresAt: tx.now + stored.timeoutMs,
  };
  const { risk, approverRoles, expiresAt } = approval;
  inherit(tx, old.id, { approvalId: id, args: facts.args, risk, approverRoles, expiresAt });
  moveTo(tx, { ...stored, approval: { ...old, replacedBy: id } }, 'withdrawn', { by, logged: { replacedBy: id } });
  const { callId, session, subject, tool, args } = facts;
  const entry = { session, subject, tool, callId, approvalId: id, approver: by.subject, args, proposed };
  tx.append({ category: 'auth', event: 'approval.corrected', ...entry, fingerprint: facts.fingerprint });
  const correction = { id, args: given, by: by.subject };
  return file(tx, policy, { ...stored, approval, filesDigest, correction }, { ...record, facts }, totals);
}
