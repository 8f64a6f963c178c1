import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Overview } from '../../../../src/doors/http/contract.js';
import { events } from '../../i18n/audit.js';
import { overview } from '../../i18n/overview.js';
import { compact, day, hour, number } from '../../lib/format.js';

const SERIES = ['ok', 'pending', 'denied', 'failed', 'uncertain'] as const;
const LABELS = 4;
const HOUR_MS = 3_600_000;
type Bucket = Overview['calls'][number];

const heightOf = (bucket: Bucket): number => SERIES.reduce((sum, name) => sum + bucket[name], 0);

/** The top of the axis: a round number whose half is whole. */
function ceiling(most: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(most, 1)));
  return ([2, 4, 6, 8].find((step) => step * power >= most) ?? 10) * power;
}

function Column({ bucket, place, top }: { bucket: Bucket; place: number; top: number }): VNode {
  let y = top;
  return (
    <>
      {SERIES.filter((name) => bucket[name] > 0).map((name) => {
        y -= bucket[name];
        return <rect key={name} class={`series-${name}`} x={place + 0.14} y={y} width={0.72} height={bucket[name]} />;
      })}
    </>
  );
}

/** Stacked columns. The legend gives the figures of the column that is pointed at, or else of the whole period. */
export function CallsChart({ data: { calls, stepMs } }: { data: Overview }): VNode {
  const [pointed, setPointed] = useState<number>();
  const top = ceiling(Math.max(...calls.map(heightOf)));
  const chosen = pointed === undefined ? undefined : calls[pointed];
  const moment = (at: number): string => `${day(at)} ${hour(at)}`;
  const every = Math.ceil(calls.length / LABELS);

  function point({ clientX, currentTarget }: PointerEvent): void {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    setPointed(Math.floor(((clientX - left) / width) * calls.length));
  }

  return (
    <figure class="stack">
      <figcaption class="cluster legend">
        {SERIES.map((name) => (
          <span key={name} class={`series-${name}`}>
            {events[`call.${name}`]}{' '}
            <strong>{number(chosen ? chosen[name] : calls.reduce((sum, bucket) => sum + bucket[name], 0))}</strong>
          </span>
        ))}
        {chosen && <time class="muted">{moment(chosen.at)}</time>}
      </figcaption>
      <div class="chart" aria-hidden="true">
        <div class="y-axis">
          {[top, top / 2, 0].map((value) => (
            <span key={value}>{compact(value)}</span>
          ))}
        </div>
        <svg
          aria-hidden="true"
          viewBox={`0 0 ${calls.length} ${top}`}
          preserveAspectRatio="none"
          onPointerDown={point}
          onPointerMove={point}
          onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setPointed(undefined)}
        >
          {chosen && <rect class="pointed" x={pointed} width={1} height={top} />}
          {[0, top / 2, top].map((y) => (
            <line key={y} x2={calls.length} y1={y} y2={y} />
          ))}
          {calls.map((bucket, place) => (
            <Column key={bucket.at} bucket={bucket} place={place} top={top} />
          ))}
        </svg>
        <div class="x-axis">
          {calls.map(({ at }, place) => (
            <span key={at}>{place % every === every >> 1 && (stepMs > HOUR_MS ? day(at) : hour(at))}</span>
          ))}
        </div>
      </div>
      <div class="unseen">
        <table>
          <tr>
            <th>{overview.time}</th>
            {SERIES.map((name) => (
              <th key={name}>{events[`call.${name}`]}</th>
            ))}
          </tr>
          {calls.filter(heightOf).map((bucket) => (
            <tr key={bucket.at}>
              <th>{moment(bucket.at)}</th>
              {SERIES.map((name) => (
                <td key={name}>{bucket[name]}</td>
              ))}
            </tr>
          ))}
        </table>
      </div>
    </figure>
  );
}
