import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { AuditEntry } from '../../../src/store/types.js';
import { audit, events } from '../i18n/audit.js';
import { phraseFor } from '../i18n/phrases.js';
import { argumentSummary } from '../lib/argument-summary.js';
import { dateTime, day, time } from '../lib/format.js';
import { linkTo } from '../lib/route.js';
import { Fields } from './fields.js';
import { Icon } from './icon.js';
import { Badge, type Tone } from './parts.js';
import { Code, Message, Text } from './text.js';

const TONES: readonly (readonly [RegExp, Tone])[] = [
  [/\.(ok|approved|accepted|recovered)$/, 'good'],
  [/\.(denied|rejected|refused|failed|failing|detected)$|^halt\.set$/, 'bad'],
  [/\.(pending|waiting|shadow)$/, 'warn'],
  [/\.uncertain$/, 'odd'],
];
/** The fields that summarise an entry with no arguments. */
const SUMMARY_FIELDS = ['reason', 'comment', 'error', 'code', 'channel', 'server', 'problem', 'tokens', 'approver'];

const toneOf = (event: string): Tone => TONES.find(([pattern]) => pattern.test(event))?.[1] ?? 'plain';

function EventBadge({ event }: { event: string }): VNode {
  return <Badge tone={toneOf(event)}>{phraseFor(events, event) ?? <Text of={event} />}</Badge>;
}

type Steps = readonly [AuditEntry, ...AuditEntry[]];
const detail = (steps: Steps, name: string): unknown => steps.find((step) => step[name] !== undefined)?.[name];

function Details({ steps, isInSession }: Pick<Props, 'steps' | 'isInSession'>): VNode {
  const [newest] = steps;
  const [reasons, approvalId] = [detail(steps, 'reasons'), detail(steps, 'approvalId')];
  const messages = Array.isArray(reasons) ? reasons.flatMap((reason) => reason?.message ?? []).map(String) : [];
  const args = detail(steps, 'args');
  return (
    <div class="entry-details stack">
      {steps.length > 1 && (
        <ol class="cluster steps">
          {steps.toReversed().map(({ seq, event, at }) => (
            <li key={seq}>
              <EventBadge event={event} /> <time class="muted">{time(at)}</time>
            </li>
          ))}
        </ol>
      )}
      {messages.map((message) => (
        <Message of={message} />
      ))}
      {args ? <Fields of={args} /> : null}
      {args ? (
        <details>
          <summary class="muted">{audit.record}</summary>
          <Fields of={newest} />
        </details>
      ) : (
        <Fields of={newest} />
      )}
      <div class="cluster links">
        {typeof approvalId === 'string' && <a href={linkTo('approvals', approvalId)}>{audit.openRequest}</a>}
        {newest.session && !isInSession && <a href={linkTo('sessions', newest.session)}>{audit.openSession}</a>}
      </div>
    </div>
  );
}

interface Props {
  /** One entry, or all the entries of one call, newest first. */
  readonly steps: Steps;
  readonly isInSession?: boolean;
  /** A link led to it: it opens, and comes into view. */
  readonly isLinked?: boolean;
  readonly action?: ComponentChildren;
}

export function LogEntry({ steps, isInSession, isLinked = false, action }: Props): VNode {
  const [{ at, event, tool, subject }] = steps;
  const [isOpen, setOpen] = useState(isLinked);
  const item = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (isLinked) item.current?.scrollIntoView({ block: 'center' });
  }, [isLinked]);

  return (
    <li ref={item} class={isLinked ? 'entry sought' : 'entry'}>
      <button type="button" class="entry-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name="next" />
        <time class="muted" title={dateTime(at)}>
          {day(at)} {time(at)}
        </time>
        <EventBadge event={event} />
        <span class="entry-summary clipped">
          {tool && (
            <strong>
              <Text of={tool} />
            </strong>
          )}
          <Code
            of={argumentSummary(detail(steps, 'args') ?? SUMMARY_FIELDS.flatMap((name) => detail(steps, name) || []))}
          />
        </span>
        {!isInSession && subject && (
          <span class="entry-subject clipped muted">
            <Text of={subject} />
          </span>
        )}
      </button>
      {action}
      {isOpen && <Details steps={steps} isInSession={isInSession} />}
    </li>
  );
}
