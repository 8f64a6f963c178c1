import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { common } from '../i18n/common.js';
import { useNow } from '../lib/clock.js';
import { ago, dateTime } from '../lib/format.js';
import { linkTo } from '../lib/route.js';
import { Icon, type IconName } from './icon.js';
import { Text } from './text.js';

export type Tone = 'plain' | 'good' | 'warn' | 'bad' | 'odd';
type Holding<Props> = Props & { readonly children?: ComponentChildren };

export function Badge({ tone = 'plain', children }: Holding<{ tone?: Tone }>): VNode {
  return <span class={`badge tone-${tone}`}>{children}</span>;
}

export function Notice({
  tone,
  icon,
  action,
  children,
}: Holding<{ tone: Tone; icon: IconName; action?: ComponentChildren }>): VNode {
  return (
    <div class={`notice tone-${tone}`}>
      <Icon name={icon} />
      <div>{children}</div>
      {action}
    </div>
  );
}

export function Empty({ icon, title, children }: Holding<{ icon: IconName; title: string }>): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p class="muted">{children}</p>
    </div>
  );
}

interface PageProps {
  readonly title: ComponentChildren;
  readonly subtitle?: ComponentChildren;
  readonly actions?: ComponentChildren;
  readonly above?: ComponentChildren;
}

export function Page({ title, subtitle, actions, above, children }: Holding<PageProps>): VNode {
  // With the focus, the arrow keys scroll it and a screen reader starts at its heading.
  const page = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => page.current?.focus(), []);
  return (
    <div class="page" ref={page} tabIndex={-1}>
      <div class="stack">
        <header class="cluster spread">
          <div class="page-title">
            {above}
            <h1>{title}</h1>
            {subtitle && <p class="muted">{subtitle}</p>}
          </div>
          <div class="cluster">{actions}</div>
        </header>
        {children}
      </div>
    </div>
  );
}

export function Section({
  title,
  note,
  level: Heading = 'h2',
  children,
}: Holding<{ title: string; note?: ComponentChildren; level?: 'h2' | 'h3' }>): VNode {
  return (
    <section class="section stack">
      <header class="cluster spread">
        <Heading>{title}</Heading>
        {note && <span>{note}</span>}
      </header>
      {children}
    </section>
  );
}

/** Short labelled values in a row. Those that are absent are left out. */
export function Facts({
  of,
}: {
  of: readonly (readonly [label: string, value: string | VNode | undefined | false])[];
}): VNode {
  return (
    <dl class="facts">
      {of.map(
        ([label, value]) =>
          value && (
            <div key={label}>
              <dt>{label}</dt>
              <dd>{typeof value === 'string' ? <Text of={value} /> : value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Ago({ at }: { at: number }): VNode {
  return <time title={dateTime(at)}>{ago(at, useNow())}</time>;
}

const UUID = /^[\da-f]{8}-[\da-f-]{27}$/;

export function SessionLink({ id }: { id: string }): VNode {
  return (
    <a href={linkTo('sessions', id)}>
      <Text of={UUID.test(id) ? id.slice(0, 8) : id} />
    </a>
  );
}

/** Who a call was made by, for `Facts`. */
export const caller = ({ agent, subject, session }: { agent?: string; subject: string; session?: string }) =>
  [
    [common.agent, agent],
    [common.user, subject],
    [common.session, session && <SessionLink id={session} />],
  ] as const;

export function BackLink({ to, children }: Holding<{ to: string }>): VNode {
  return (
    <a class="back" href={to}>
      <Icon name="back" />
      {children}
    </a>
  );
}

/** `share` runs from 0 to 1. The figure that it stands for must be written beside it. */
export function Bar({ share, tone }: { share: number; tone?: Tone }): VNode {
  return (
    <svg class={tone ? `bar tone-${tone}` : 'bar'} aria-hidden="true">
      <rect rx="3" height="100%" width={`${Math.min(1, share || 0) * 100}%`} />
    </svg>
  );
}
