import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { UncertainCall } from '../../../../src/gate/api.js';
import { common } from '../../i18n/common.js';
import { review } from '../../i18n/review.js';
import { api, mayAct } from '../../lib/api.js';
import { dateTime } from '../../lib/format.js';
import { ActionButton, Field } from '../../ui/controls.js';
import { Dialog } from '../../ui/dialog.js';
import { Fields } from '../../ui/fields.js';
import { caller, Facts, Notice } from '../../ui/parts.js';
import { Code, Message, Text } from '../../ui/text.js';
import { toast } from '../../ui/toasts.js';

const SETTLEMENTS = ['done', 'not_done'] as const;
type Settlement = (typeof SETTLEMENTS)[number];

function SettleDialog({ id, as, onClose }: { id: string; as: Settlement; onClose: () => void }): VNode {
  const [comment, setComment] = useState('');
  async function run(): Promise<void> {
    await api('POST /v1/uncertain/:id/settle', { id, body: { as, comment: comment || undefined } });
    toast(review.settled(review[as]));
  }
  return (
    <Dialog title={review[as]} onClose={onClose} submit={{ label: review.settle, run }}>
      <p class="muted">{review[`${as}Note`]}</p>
      <Field label={common.comment} value={comment} onChange={setComment} />
    </Dialog>
  );
}

export function UncertainCard({ call }: { call: UncertainCall }): VNode {
  const [settling, setSettling] = useState<Settlement>();
  async function lookUp(): Promise<string> {
    const { result } = await api('POST /v1/uncertain/:id/look-up', { id: call.callId });
    return result === 'unknown' ? review.unknown : review.settled(review[result]);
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
        <Message of={call.cause} />
      </Notice>
      <Fields of={call.args} />
      {mayAct() && (
        <footer class="cluster">
          {SETTLEMENTS.map((as) => (
            <button key={as} type="button" class="button" onClick={() => setSettling(as)}>
              {review[as]}…
            </button>
          ))}
          <ActionButton run={lookUp}>{review.lookUp}</ActionButton>
        </footer>
      )}
      {settling && <SettleDialog id={call.callId} as={settling} onClose={() => setSettling(undefined)} />}
    </article>
  );
}
