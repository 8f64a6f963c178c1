import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Gauge, LimitStatus } from '../../../../src/limits/types.js';
import { phraseFor } from '../../i18n/phrases.js';
import { budget, gauges } from '../../i18n/sessions.js';
import { api, mayAct } from '../../lib/api.js';
import { number } from '../../lib/format.js';
import { Field } from '../../ui/controls.js';
import { Dialog } from '../../ui/dialog.js';
import { Badge, Bar, Section } from '../../ui/parts.js';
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
      return gauge
        ? { span, unit, gauge, name: `${span}.${unit}`, label: phraseFor(gauges, `${span}.${unit}`) ?? unit }
        : [];
    }),
  );

const spentOf = (limits: LimitStatus) => linesOf(limits).filter(({ gauge }) => gauge.used >= gauge.limit);

function ExtendDialog({ session, limits, onClose }: Props & { onClose: () => void }): VNode {
  const lines = linesOf(limits);
  // Tokens can be far over their limit. The suggestion covers that, and leaves as much room as the limit gave.
  const [amounts, setAmounts] = useState<Record<string, string>>(() =>
    Object.fromEntries(spentOf(limits).map(({ name, gauge }) => [name, String(Math.ceil(gauge.used) || 1)])),
  );

  async function run(): Promise<void> {
    const body: Partial<Record<'turn' | 'run', Record<string, number>>> = {};
    for (const { span, unit, name } of lines) {
      if (amounts[name]) body[span] = { ...body[span], [unit]: Number(amounts[name]) };
    }
    await api('POST /v1/sessions/:id/extend', { id: session, body });
    // The budget is extended by now, so a failure here must not invite a second try.
    const after = await api('GET /v1/sessions/:id/limits', { id: session }).catch(() => undefined);
    const spent = after?.enforced ? spentOf(after).map(({ label }) => label) : [];
    if (spent.length > 0) toast(budget.stillSpent(spent.join(', ')), 'failed');
    else toast(budget.extended(session));
  }

  return (
    <Dialog
      title={budget.extendTitle}
      onClose={onClose}
      submit={{ label: budget.confirm, isDisabled: !lines.some(({ name }) => amounts[name]), run }}
    >
      <p class="muted">{budget.extendNote}</p>
      <div class="pairs">
        {lines.map(({ name, label }) => (
          <Field
            key={name}
            type="number"
            min={1}
            placeholder="0"
            label={label}
            value={amounts[name] ?? ''}
            onChange={(amount) => setAmounts({ ...amounts, [name]: amount })}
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
      {limits.enforced ? spentOf(limits).length > 0 && <Badge tone="bad">{budget.spent}</Badge> : budget.shadow}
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
        {[...linesOf(limits), { label: gauges.rate, gauge: limits.rate }].map(({ label, gauge: { used, limit } }) => (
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
