import type { VNode } from 'preact';
import type { Approval, ApprovalStatus } from '../../../../src/approvals/types.js';
import { statuses } from '../../i18n/common.js';
import { inbox } from '../../i18n/inbox.js';
import { useNow } from '../../lib/clock.js';
import { countdown } from '../../lib/format.js';
import { Badge, type Tone } from '../../ui/parts.js';

const SHORT_MS = 60_000;

export const STATUS_TONES: Readonly<Record<ApprovalStatus, Tone>> = {
  pending: 'warn',
  approved: 'good',
  spent: 'good',
  rejected: 'bad',
  expired: 'plain',
  withdrawn: 'plain',
};

/** The time left of a waiting request, or how a closed one ended. */
export function ApprovalState({ of: { status, expiresAt } }: { of: Pick<Approval, 'status' | 'expiresAt'> }): VNode {
  const left = expiresAt - useNow();
  if (status !== 'pending')
    return <Badge tone={STATUS_TONES[status]}>{statuses[status === 'spent' ? 'approved' : status]}</Badge>;
  if (left <= 0) return <Badge>{statuses.expired}</Badge>;
  return <time class={left < SHORT_MS ? 'time-left short' : 'time-left'}>{inbox.left(countdown(left))}</time>;
}
