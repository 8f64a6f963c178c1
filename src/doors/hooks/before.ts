import type { Approval } from '../../approvals/types.js';
import { visible } from '../../base/visible.js';
import type { Clearance, Session } from '../../gate/session-api.js';
import type { Screen } from '../../screen/types.js';
import { showDesktopNotice } from '../common/desktop-notice.js';
import { currentId, renewId } from './call-ids.js';
import type { BeforeEvent, Reply } from './event.js';

/** Extends the process's deadline for an approval, and returns the signal that ends the wait. */
export type StartWait = () => AbortSignal;

const UNANSWERED =
  'Not run: this call needs the approval of a person, and none came in time. Tell the user before you try it again.';

const reply = (verdict: 'ask' | 'deny', reason: string): Reply => ({
  objection: { verdict, reason: `gatelatch: ${visible(reason)}` },
});

const FINISHED_CODES = ['id_reused', 'approval_rejected', 'approval_expired', 'approval_withdrawn'];

/** The id belongs to a finished call. A host sends no before-event for such a call, so this one is new. */
const isFinished = ({ status, args, decision }: Clearance): boolean =>
  status === 'denied' ? FINISHED_CODES.includes(decision.reasons[0]?.code ?? '') : status !== 'pending' && !args;

function replyTo({ status, decision, text, args, approvalId }: Clearance, hostAsks: boolean): Reply {
  // Without `args`, the same event came twice, as it does when the hook is installed in two files.
  const isCleared = args !== undefined || (status === 'pending' && !approvalId);
  if (!isCleared) return reply('deny', status === 'denied' ? text : 'This call has already run.');
  if (decision.verdict === 'allow' || (args && approvalId)) return {};
  if (!hostAsks) return reply('deny', 'The approval of this call has been spent.');
  const specific = decision.reasons.filter(({ layer }) => layer !== 'risk');
  const shown = specific.length > 0 ? specific : decision.reasons;
  return reply('ask', shown.map(({ message }) => message.replace(/\.?$/, '.')).join(' '));
}

/** Clears a call, has the host ask about it, or waits on the queue for a person. */
export async function onBefore(
  session: Session,
  event: BeforeEvent,
  screen: Screen,
  startWait: StartWait,
): Promise<Reply> {
  const { tool, args, cwd, hostAsks = false } = event;
  const options = { cwd, hostAsks, mayDrop: true, keepsArgs: true, remembers: true };
  let proposal = { id: await currentId(session, event), tool, args };
  let clearance = await session.before(proposal, options);
  if (proposal.id !== undefined && isFinished(clearance)) {
    proposal = { ...proposal, id: await renewId(session, event, proposal.id) };
    clearance = await session.before(proposal, options);
  }
  if (clearance.status !== 'pending' || !clearance.approvalId)
    return { ...replyTo(clearance, hostAsks), warning: clearance.warning };

  const signal = startWait();
  const onPending = (request: Approval): void => void showDesktopNotice(request, screen);
  clearance = await session.before(proposal, { ...options, signal, onPending, wait: Number.POSITIVE_INFINITY });
  const [{ code } = { code: '' }] = clearance.decision.reasons;
  if (code === 'cancelled' || code === 'approval_expired') return reply('deny', UNANSWERED);
  return { ...replyTo(clearance, false), warning: clearance.warning };
}
