import { getSupportedElicitationModes } from '@modelcontextprotocol/client';
import type { ElicitResult } from '@modelcontextprotocol/server';
import type { Approval } from '../../approvals/types.js';
import { needsNamedPeople } from '../../decide/assess.js';
import type { CallOptions, Outcome, Proposal } from '../../gate/session-api.js';
import { showDesktopNotice } from '../common/desktop-notice.js';
import { approvalForm } from './approval-form.js';
import type { GatewayContext } from './context.js';
import type { Exchange } from './exchange.js';
import type { Joined } from './host-session.js';
import { CODEX_TURN, type Fields, ignore, type Message } from './protocol.js';

/** Most clients give up on a call after 60 seconds. */
const HOLD_SECONDS = 50;
/** Nobody reads a call and declines it in less. */
const QUICKEST_PERSON_MS = 1000;
const PROGRESS_MS = 5000;
/** Progress must rise, so the steps while waiting stay below any that the tool reports afterwards. */
const PROGRESS_STEP = 1e-6;

type Run = NonNullable<CallOptions['run']>;

/** Makes calls, and brings those that need a person to the user: in the client's dialog, or by saying how to approve. */
export class Approver {
  /** By approval. A legacy client's dialog stays open after its call has answered "call again". */
  readonly #dialogs = new Map<string, AbortController>();
  readonly #mayElicit: boolean;

  constructor(readonly context: GatewayContext) {
    const { local, settings, capabilities } = context;
    const { supportsFormMode } = getSupportedElicitationModes(capabilities.elicitation);
    this.#mayElicit = local && settings.elicit !== false && supportsFormMode;
  }

  async call(proposal: Proposal, exchange: Exchange, run?: Run, joined: Joined = this.context): Promise<Outcome> {
    const { era, gate } = this.context;
    const { session, hostAsked } = joined;
    if (era === 'legacy' || !this.#mayElicit) return this.#hold(proposal, exchange, joined, run);
    // A modern client's time-out is paused while the user answers, so the hold starts only afterwards.
    const outcome = await session.call(proposal, { signal: exchange.signal, run, hostAsked });
    if (outcome.status !== 'pending' || !outcome.approvalId) return outcome;
    const approval = await gate.approvals.get(outcome.approvalId);
    const form = this.#formFor(approval);
    if (form) await this.#decide(approval, exchange.ask({ approval: form }), exchange).catch(ignore);
    return this.#hold(proposal, exchange, joined, run);
  }

  async #hold(proposal: Proposal, exchange: Exchange, { session, hostAsked }: Joined, run?: Run): Promise<Outcome> {
    const { settings, leaving } = this.context;
    let waitingFor: string | undefined;
    let ticker: NodeJS.Timeout | undefined;
    const stopWaiting = (): void => {
      clearInterval(ticker);
      if (waitingFor) this.#dialogs.get(waitingFor)?.abort();
    };
    const outcome = await session
      .call(proposal, {
        wait: (settings.hold ?? HOLD_SECONDS) * 1000,
        signal: exchange.signal,
        leave: leaving,
        hostAsked,
        onPending: (approval) => {
          stopWaiting();
          waitingFor = approval.id;
          ticker = showWaiting(exchange);
          this.#tell(approval, exchange);
        },
        run:
          run &&
          ((args, context) => {
            stopWaiting();
            return run(args, context);
          }),
      })
      .finally(() => clearInterval(ticker));
    if (outcome.status !== 'pending' && outcome.approvalId) this.#dialogs.get(outcome.approvalId)?.abort();
    return outcome;
  }

  #tell(approval: Approval, exchange: Exchange): void {
    const { id, tool, expiresAt } = approval;
    const { peer, warn, local, gate } = this.context;
    warn(
      `\`${tool}\` waits for approval. See it with \`gatelatch approvals\`, then run \`gatelatch approve ${id}\`.`,
      exchange,
    );
    const form = this.#formFor(approval);
    if (!form && local) void showDesktopNotice(approval, gate.screen);
    if (!form || !peer.ask || this.#dialogs.has(id)) return;
    const dialog = new AbortController();
    const expiry = setTimeout(() => dialog.abort(), expiresAt - Date.now()).unref();
    this.#dialogs.set(id, dialog);
    void this.#decide(approval, peer.ask({ approval: form }, dialog.signal), exchange)
      .catch(ignore)
      .then(() => {
        clearTimeout(expiry);
        this.#dialogs.delete(id);
      });
  }

  #formFor(approval: Approval): Message | undefined {
    return this.#mayElicit && !needsNamedPeople(approval) ? approvalForm(approval) : undefined;
  }

  /** Without an answer that a person must have given, the request stays in the queue. */
  async #decide(approval: Approval, asked: Promise<Fields>, exchange: Exchange): Promise<void> {
    const { id, offers } = approval;
    const shownAt = performance.now();
    const { action, content } = (await asked).approval as ElicitResult;
    const { approvals } = this.context.gate;
    const by = this.context.session.principal;
    const answer = action === 'accept' ? content?.allow : undefined;
    const always = offers.find(({ reach }) => reach === answer)?.reach;
    // Codex declines forms by itself in some modes, and so do other clients that have nobody to ask.
    const wasRead = performance.now() - shownAt >= QUICKEST_PERSON_MS && !exchange.meta?.[CODEX_TURN];
    if (answer === 'once' || always) {
      await approvals.approve(id, { by, always, comment: "In the MCP client's dialog." });
    } else if (answer === 'no' || (action === 'decline' && wasRead)) {
      // A refusal also stops a call that was approved elsewhere meanwhile, if it has not started.
      await approvals.reject(id, { by }).catch(() => approvals.withdraw(id, { by }));
    } else {
      await showDesktopNotice(approval, this.context.gate.screen);
    }
  }
}

function showWaiting({ progress }: Exchange): NodeJS.Timeout | undefined {
  if (!progress) return undefined;
  const began = performance.now();
  const report = (): void =>
    progress({ progress: ((performance.now() - began) / 1000) * PROGRESS_STEP, message: 'Waiting for a person' });
  report();
  return setInterval(report, PROGRESS_MS);
}
