import type { Approval } from '../../approvals/types.js';
import { parseExact, stringifyExact } from '../../base/long-integers.js';
import type { OpenGate } from '../../gate/api.js';
import type { Proposal, Session } from '../../gate/session-api.js';
import type { CallEntry, Reply } from '../adapters/model-api/loop.js';
import { argumentsText } from './json.js';

const HANDED_OVER = 'Not run again: this call has already been given to the program.';

export interface Verdict {
  /** The checked arguments as JSON text, for a call that the program is to run. */
  readonly args?: string;
  /** The gate's id of such a call. An unguarded one has none. */
  readonly callId?: string;
  /** What the model is told: why the call was refused, or what a person changed. */
  readonly text?: string;
}

export interface Judging {
  readonly gate: OpenGate;
  readonly session: Session;
  readonly unguarded: readonly string[];
  /** Runs `wait`, which ends once none of these requests is pending. */
  hold(pending: readonly Approval[], wait: (signal: AbortSignal) => Promise<void>): Promise<void>;
}

/** Text that does not parse goes to the gate as it is, to be refused. Some upstreams give none for no arguments. */
export function argumentsOf({ args }: CallEntry): unknown {
  const text = argumentsText(args) || '{}';
  try {
    return parseExact(text);
  } catch {
    return text;
  }
}

async function untilDecided(gate: OpenGate, { id, tenant }: Approval, signal: AbortSignal): Promise<void> {
  for (;;) {
    let wake = (): void => {};
    const woken = new Promise<void>((resolve) => {
      wake = resolve;
    });
    const stop = gate.watch(tenant, wake);
    let timer: NodeJS.Timeout | undefined;
    signal.addEventListener('abort', wake);
    try {
      signal.throwIfAborted();
      const { status, expiresAt } = await gate.approvals.get(id, { tenant });
      if (status !== 'pending') return;
      timer = setTimeout(wake, Math.min(Math.max(expiresAt - Date.now(), 50), 60_000));
      await woken;
    } finally {
      stop();
      clearTimeout(timer);
      signal.removeEventListener('abort', wake);
    }
  }
}

/** Clears a reply's calls, but none while one of them waits, so that a lost connection has spent no approval. */
export async function judge(
  { gate, session, unguarded, hold }: Judging,
  { calls, text: rationale, cutOff }: Reply<CallEntry>,
  round: string,
): Promise<Verdict[]> {
  const proposals = calls.map((call, index): Proposal | undefined => {
    if (unguarded.includes(call.tool) && !cutOff) return undefined;
    return { id: `${round}:${index}`, tool: call.tool, args: argumentsOf(call), rationale, cutOff };
  });
  const waitFor = (pending: readonly Approval[]): Promise<void> =>
    hold(pending, async (signal) => {
      for (const approval of pending) await untilDecided(gate, approval, signal);
    });

  async function clear(proposal: Proposal): Promise<Verdict> {
    const { args, callId, status, approvalId, text, notice } = await session.before(proposal);
    if (args) return { args: stringifyExact(args), callId, text: notice };
    if (status !== 'pending' || !approvalId) return { text: status === 'pending' ? HANDED_OVER : text };
    await waitFor([await gate.approvals.get(approvalId, session.principal)]);
    return clear(proposal);
  }

  if (calls.length > 1) {
    const approvals = await Promise.all(proposals.map((proposal) => proposal && session.request(proposal)));
    const pending = approvals.flatMap((approval) => (approval?.status === 'pending' ? approval : []));
    if (pending.length > 0) await waitFor(pending);
  }
  const verdicts: Verdict[] = [];
  for (const [index, proposal] of proposals.entries())
    verdicts.push(proposal ? await clear(proposal) : { args: argumentsText(calls[index]?.args) || '{}' });
  return verdicts;
}
