import type { VNode } from 'preact';
import type { Approval, ApprovalStatus } from '../../../../src/approvals/types.js';
import { statuses } from '../../i18n/common.js';
import { inbox, progress } from '../../i18n/inbox.js';
import { useNow } from '../../lib/clock.js';
import { countdown } from '../../lib/format.js';
import { Badge, type Tone } from '../../ui/parts.js';

const SHORT_MS = 60_000;

export const STATUS_TONES: Readonly<Record<ApprovalStatus, Tone>> = {
  pending: 'warn',
  approved: 'warn',
  spent: 'good',
  rejected: 'bad',
  expired: 'plain',
  withdrawn: 'plain',
};

/** The time left of a waiting request, or how a closed one ended. */
export function ApprovalState({
  of: { status, expiresAt, replacedBy },
}: {
  of: Pick<Approval, 'status' | 'expiresAt' | 'replacedBy'>;
}): VNode {
  const left = expiresAt - useNow();
  if (left <= 0 && (status === 'pending' || status === 'approved')) return <Badge>{statuses.expired}</Badge>;
  if (status !== 'pending') {
    const name = status === 'approved' || status === 'spent' ? progress[status] : statuses[status];
    return <Badge tone={STATUS_TONES[status]}>{replacedBy ? progress.corrected : name}</Badge>;
  }
  return <time class={left < SHORT_MS ? 'time-left short' : 'time-left'}>{inbox.left(countdown(left))}</time>;
}
