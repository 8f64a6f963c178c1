// Where a request stands: who has answered, and what became of its call.
import type { VNode } from 'preact';
import type { ApprovalDetail } from '../../../../src/doors/http/contract.js';
import { statuses } from '../../i18n/common.js';
import { inbox, progress } from '../../i18n/inbox.js';
import { dateTime, time } from '../../lib/format.js';
import { linkTo } from '../../lib/route.js';
import { Icon } from '../../ui/icon.js';
import { Notice, Section, type Tone } from '../../ui/parts.js';
import { Lines, Text } from '../../ui/text.js';
import { STATUS_TONES } from './approval-state.js';

interface Props {
  readonly request: ApprovalDetail;
}

const RESULT_TONES = { running: 'good', ok: 'good', failed: 'bad', uncertain: 'warn' } as const;

function headlineOf({ status, replacedBy, call: { result } }: ApprovalDetail): [string, Tone] {
  if (result) return [progress[result], RESULT_TONES[result]];
  if (replacedBy) return [progress.corrected, 'plain'];
  return [status === 'approved' ? progress.approved : statuses[status], STATUS_TONES[status]];
}

function Sequel({ request: { status, expiresAt, replacedBy, session, callId } }: Props): VNode {
  if (replacedBy) return <a href={linkTo('approvals', replacedBy, { view: 'all' })}>{progress.replacement}</a>;
  if (status === 'spent') return <a href={linkTo('sessions', session, { call: callId })}>{progress.timeline}</a>;
  return <span>{status === 'approved' ? progress.unspent(time(expiresAt)) : progress.notRun}</span>;
}

export function Ending({ request }: Props): VNode {
  const { decidedAt, decidedBy, comment } = request;
  const [headline, tone] = headlineOf(request);
  const details = [decidedBy && inbox.decidedBy(decidedBy.subject), decidedAt && dateTime(decidedAt)];
  return (
    <div role="status">
      <Notice tone={tone} icon={tone === 'good' ? 'check' : tone === 'warn' ? 'clock' : 'cross'}>
        <strong>{headline}</strong>
        <Text of={details.filter(Boolean).join(' · ')} />
        {comment && <Lines of={comment} />}
        <p>
          <Sequel request={request} />
        </p>
      </Notice>
    </div>
  );
}

/** What would keep the call from running, even with an approval. */
export function Obstacles({ request: { call } }: Props): VNode {
  return (
    <>
      {(['halted', 'clientGone'] as const)
        .filter((obstacle) => call[obstacle])
        .map((obstacle) => (
          <div key={obstacle} role="alert">
            <Notice tone="bad" icon="warning">
              <strong>{progress[obstacle]}</strong>
              {progress[`${obstacle}Text`]}
            </Notice>
          </div>
        ))}
    </>
  );
}

function awaited({ missing, standIns = {}, approvals = [] }: ApprovalDetail): string[] {
  if (!missing) return [];
  const roles = missing.roles.map((role) => {
    const standIn = Object.hasOwn(standIns, role) && standIns[role];
    return inbox.needsRole(standIn ? inbox.orStandIn(role, standIn) : role);
  });
  const countsPeople = missing.people > 1 || (approvals.length > 0 && roles.length === 0);
  return countsPeople ? [inbox.needsPeople(missing.people), ...roles] : roles;
}

/** Left out where one person decides, and the ending names them. */
export function Approvers({ request }: Props): VNode | null {
  const { approvals = [], status, escalatedAt } = request;
  const missing = awaited(request);
  const isNamedAbove = approvals.length === 1 && (status === 'approved' || status === 'spent');
  if (isNamedAbove || approvals.length + missing.length === 0) return null;
  return (
    <Section level="h3" title={inbox.approvers} note={escalatedAt && inbox.escalated(dateTime(escalatedAt))}>
      <ul class="approvers">
        {approvals.map(({ by, at, comment }) => (
          <li key={by.subject} class="tone-good">
            <Icon name="check" />
            <div>
              <Text of={inbox.hasApproved(by.subject)} /> <span class="muted">{dateTime(at)}</span>
              {comment && <Lines of={comment} />}
            </div>
          </li>
        ))}
        {missing.map((line) => (
          <li key={line} class="tone-warn">
            <Icon name="clock" />
            <Text of={line} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
