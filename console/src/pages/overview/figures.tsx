import type { VNode } from 'preact';
import type { Overview, Spread } from '../../../../src/doors/http/contract.js';
import { statuses } from '../../i18n/common.js';
import { layers, overview } from '../../i18n/overview.js';
import { reasonTitle } from '../../i18n/reasons.js';
import { duration, number, percent } from '../../lib/format.js';
import { Bar, Section, type Tone } from '../../ui/parts.js';
import { STATUS_TONES } from '../inbox/approval-state.js';
import { CallsChart } from './calls-chart.js';

const ANSWERS = ['approved', 'rejected', 'expired', 'withdrawn'] as const;
const NO_FIGURE = '–';

function Headlines({ data: { calls, approvals, latency } }: { data: Overview }): VNode {
  const finished = calls.reduce((sum, { ok, denied, failed, uncertain }) => sum + ok + denied + failed + uncertain, 0);
  const asked = calls.reduce((sum, { pending }) => sum + pending, 0);
  const answered = approvals.approved + approvals.rejected;
  const spread = (of: Spread | undefined) => (of ? [duration(of.p50), overview.p95(duration(of.p95))] : [NO_FIGURE]);
  const figures = [
    [overview.calls, number(finished), overview.asked(number(asked))],
    [
      overview.rate,
      answered ? percent(approvals.approved / answered) : NO_FIGURE,
      overview.rateNote(number(approvals.approved), number(answered)),
    ],
    [overview.wait, ...spread(approvals.wait)],
    [overview.latency, ...spread(latency)],
  ];
  return (
    <dl class="headlines">
      {figures.map(([label, figure, note]) => (
        <div key={label} class="card padded">
          <dt class="muted">{label}</dt>
          <dd class="figure">{figure}</dd>
          <dd class="muted">{note}</dd>
        </div>
      ))}
    </dl>
  );
}

interface BarsProps {
  readonly title: string;
  readonly bars: readonly { readonly label: string; readonly value: number; readonly tone?: Tone }[];
  readonly write?: (value: number) => string;
}

function Bars({ title, bars, write = number }: BarsProps): VNode {
  const most = Math.max(0, ...bars.map(({ value }) => value));
  return (
    <div class="card padded">
      <Section title={title}>
        {most > 0 ? (
          <dl class="bars">
            {bars.map(({ label, value, tone }) => (
              <div key={label}>
                <dt>{label}</dt>
                <dd>
                  <Bar share={value / most} tone={tone} />
                </dd>
                <dd>{write(value)}</dd>
              </div>
            ))}
          </dl>
        ) : (
          <p class="muted">{overview.none}</p>
        )}
      </Section>
    </div>
  );
}

export function Figures({ data }: { data: Overview }): VNode {
  const { refusals, approvals, shadow, latency } = data;
  const largestFirst = refusals.filter(({ count }) => count > 0).sort((a, b) => b.count - a.count);
  const percentiles = ([50, 95, 99] as const).map((rank) => ({
    label: overview.percentile(rank),
    value: latency?.[`p${rank}`] ?? 0,
  }));
  return (
    <div class="stack">
      <Headlines data={data} />
      <div class="card padded">
        <Section title={overview.overTime}>
          <CallsChart data={data} />
        </Section>
      </div>
      <div class="panels">
        <Bars
          title={overview.refusals}
          bars={largestFirst.map(({ layer, count }) => ({ label: layers[layer] ?? layer, value: count, tone: 'bad' }))}
        />
        <Bars
          title={overview.approvals}
          bars={ANSWERS.map((name) => ({ label: statuses[name], value: approvals[name], tone: STATUS_TONES[name] }))}
        />
        <Bars
          title={overview.shadow}
          bars={shadow.map(({ code, count }) => ({
            label: reasonTitle(code),
            value: count,
            tone: 'warn',
          }))}
        />
        <Bars title={overview.checks} bars={percentiles} write={duration} />
      </div>
    </div>
  );
}
