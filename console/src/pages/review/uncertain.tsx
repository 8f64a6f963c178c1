import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { UncertainCall } from '../../../../src/gate/api.js';
import { common } from '../../i18n/common.js';
import { gateText } from '../../i18n/reasons.js';
import { review } from '../../i18n/review.js';
import { api, hasCode, mayAct } from '../../lib/api.js';
import { argumentSummary } from '../../lib/argument-summary.js';
import { accountOf } from '../../lib/entry-summary.js';
import { dateTime } from '../../lib/format.js';
import { useResource } from '../../lib/resource.js';
import { ActionButton, Field } from '../../ui/controls.js';
import { Dialog } from '../../ui/dialog.js';
import { Fields } from '../../ui/fields.js';
import { caller, Facts, Notice } from '../../ui/parts.js';
import { Code, Message, Text } from '../../ui/text.js';
import { toast } from '../../ui/toasts.js';

const SETTLEMENTS = ['done', 'not_done'] as const;
type Settlement = (typeof SETTLEMENTS)[number];

export interface Settling {
  readonly call: UncertainCall;
  readonly as: Settlement;
}

function SettledFirst({ call: { session, callId } }: { call: UncertainCall }): VNode {
  const log = useResource(() => api('GET /v1/audit', { query: { session, event: 'call.settled' } }), [callId]);
  const entry = log.value?.items.find((each) => each.callId === callId);
  return (
    <div role="alert">
      <Notice tone="warn" icon="warning">
        <strong>{review.settledFirst}</strong>
        {entry && <Text of={accountOf(entry) ?? ''} />}
      </Notice>
    </div>
  );
}

/** It outlives the call's card, so that it can say when somebody else was first. */
export function SettleDialog({
  call,
  as,
  isListed,
  onClose,
}: Settling & { isListed: boolean; onClose: () => void }): VNode {
  const [comment, setComment] = useState('');
  const [isSent, setSent] = useState(false);
  async function run(): Promise<void> {
    setSent(true);
    try {
      await api('POST /v1/uncertain/:id/settle', { id: call.callId, body: { as, comment: comment || undefined } });
    } catch (error) {
      // After any other failure, it may be this person's answer that settled it.
      setSent(!hasCode(error, 'not_found'));
      throw error;
    }
    toast(review.settled(call.tool, review[as]));
  }
  const isTooLate = !isListed && !isSent;
  return (
    <Dialog title={review[as]} onClose={onClose} submit={isTooLate ? undefined : { label: review.settle, run }}>
      <p>
        <strong>
          <Text of={call.tool} />
        </strong>{' '}
        <Code of={argumentSummary(call.args)} />
      </p>
      {isTooLate ? <SettledFirst call={call} /> : <p class="muted">{review[`${as}Note`]}</p>}
      <Field label={common.comment} value={comment} onChange={setComment} />
    </Dialog>
  );
}

export function UncertainCard({
  call,
  onSettle,
}: {
  call: UncertainCall;
  onSettle: (settling: Settling) => void;
}): VNode {
  async function lookUp(): Promise<string> {
    const { result } = await api('POST /v1/uncertain/:id/look-up', { id: call.callId });
    return result === 'unknown' ? review.unknown : review.settled(call.tool, review[result]);
  }
  return (
    <article class="card padded stack">
      <h3>
        <Text of={call.tool} />
      </h3>
      <Facts
        of={[
          ...caller(call),
          [review.started, dateTime(call.startedAt)],
          [review.key, <Code of={call.idempotencyKey} />],
        ]}
      />
      <Notice tone="warn" icon="question">
        <Message of={gateText(call.cause)} />
      </Notice>
      <Fields of={call.args} />
      {mayAct() && (
        <footer class="cluster">
          {SETTLEMENTS.map((as) => (
            <button key={as} type="button" class="button" onClick={() => onSettle({ call, as })}>
              {review[as]}…
            </button>
          ))}
          <ActionButton run={lookUp}>{review.lookUp}</ActionButton>
        </footer>
      )}
    </article>
  );
}
