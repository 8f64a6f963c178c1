import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Gauge, LimitStatus } from '../../../../src/limits/types.js';
import { phraseFor } from '../../i18n/phrases.js';
import { budget } from '../../i18n/sessions.js';
import { api, mayAct } from '../../lib/api.js';
import { number } from '../../lib/format.js';
import { Field } from '../../ui/controls.js';
import { Dialog } from '../../ui/dialog.js';
import { Bar, Section } from '../../ui/parts.js';
import { toast } from '../../ui/toasts.js';

const NEARLY_SPENT = 0.8;

interface Props {
  readonly session: string;
  readonly limits: LimitStatus;
}

const UNITS = ['calls', 'seconds', 'tokens'] as const;

const linesOf = (limits: LimitStatus) =>
  (['turn', 'run'] as const).flatMap((span) =>
    UNITS.flatMap((unit) => {
      const gauge = (limits[span] as Partial<Record<string, Gauge>> | undefined)?.[unit];
      return gauge ? { span, unit, gauge, label: phraseFor(budget, `${span}.${unit}`) ?? unit } : [];
    }),
  );

function ExtendDialog({ session, limits, onClose }: Props & { onClose: () => void }): VNode {
  const lines = linesOf(limits);
  // For a spent budget, the default extension equals its limit.
  const [amounts, setAmounts] = useState(
    lines.map(({ gauge: { used, limit } }) => (used >= limit ? String(limit) : '')),
  );

  async function run(): Promise<void> {
    const body: Partial<Record<'turn' | 'run', Record<string, number>>> = {};
    for (const [index, { span, unit }] of lines.entries()) {
      if (amounts[index]) body[span] = { ...body[span], [unit]: Number(amounts[index]) };
    }
    await api('POST /v1/sessions/:id/extend', { id: session, body });
    toast(budget.extended);
  }

  return (
    <Dialog
      title={budget.extendTitle}
      onClose={onClose}
      submit={{ label: budget.confirm, isDisabled: !amounts.some(Boolean), run }}
    >
      <p class="muted">{budget.extendNote}</p>
      <div class="pairs">
        {lines.map(({ label }, index) => (
          <Field
            key={label}
            type="number"
            min={1}
            placeholder="0"
            label={label}
            value={amounts[index] ?? ''}
            onChange={(amount) => setAmounts(Object.assign([...amounts], { [index]: amount }))}
          />
        ))}
      </div>
    </Dialog>
  );
}

export function Budget({ session, limits }: Props): VNode {
  const [isExtending, setExtending] = useState(false);
  const note = (
    <span class="cluster">
      {!limits.enforced && budget.shadow}
      {mayAct() && (
        <button type="button" class="button small" onClick={() => setExtending(true)}>
          {budget.extend}
        </button>
      )}
    </span>
  );
  return (
    <Section title={budget.title} note={note}>
      <dl class="card padded gauges">
        {[...linesOf(limits), { label: budget.rate, gauge: limits.rate }].map(({ label, gauge: { used, limit } }) => (
          <div key={label}>
            <dt class="muted">{label}</dt>
            <dd>
              <strong>{number(used)}</strong> <span class="muted">/ {number(limit)}</span>
              <Bar
                share={used / limit}
                tone={used >= limit ? 'bad' : used / limit >= NEARLY_SPENT ? 'warn' : undefined}
              />
            </dd>
          </div>
        ))}
      </dl>
      {isExtending && <ExtendDialog session={session} limits={limits} onClose={() => setExtending(false)} />}
    </Section>
  );
}
