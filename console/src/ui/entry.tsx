import type { ComponentChildren, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { entry as words } from '../i18n/audit.js';
import { accountOf, detail, filesOf, type Steps, valuesOf } from '../lib/entry-summary.js';
import { dateTime, day, time } from '../lib/format.js';
import { EntryDetails } from './entry-details.js';
import { EventBadge } from './event-badge.js';
import { Icon } from './icon.js';
import { Badge } from './parts.js';
import { Code, Text } from './text.js';

interface Props {
  readonly steps: Steps;
  readonly isInSession?: boolean;
  /** A link led to it: it opens, and comes into view. */
  readonly isLinked?: boolean;
  readonly action?: ComponentChildren;
}

/** What sets it apart from an ordinary entry of its event. */
function marksOf(steps: Steps): string[] {
  const [newest] = steps;
  return [
    newest.erased && words.erased,
    detail(steps, 'observed') && words.observed,
    detail(steps, 'proposed') && newest.event !== 'approval.corrected' && words.corrected,
    filesOf(newest, 'skipped').length + filesOf(newest, 'uncovered').length > 0 && words.partly,
  ].filter((mark) => typeof mark === 'string');
}

export function LogEntry({ steps, isInSession, isLinked = false, action }: Props): VNode {
  const [newest] = steps;
  const { at, event, tool, subject, undone } = newest;
  const [isOpen, setOpen] = useState(isLinked);
  const item = useRef<HTMLLIElement>(null);
  useLayoutEffect(() => {
    if (!isLinked) return;
    setOpen(true);
    item.current?.scrollIntoView({ block: 'center' });
  }, [isLinked]);
  const account = accountOf(newest);

  return (
    <li ref={item} class={isLinked ? 'entry sought' : 'entry'}>
      <button type="button" class="entry-line" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
        <Icon name="next" />
        <time class="muted" title={dateTime(at)}>
          {day(at)} {time(at)}
        </time>
        {undone && /^(call|undo)\./.test(event) ? <Badge>{words.undone}</Badge> : <EventBadge event={event} />}
        <span class="entry-summary clipped">
          {tool && !/^undo\./.test(event) && (
            <strong>
              <Text of={String(tool)} />
            </strong>
          )}{' '}
          {marksOf(steps).map((mark) => (
            <Badge key={mark} tone="warn">
              {mark}
            </Badge>
          ))}
          {account && (
            <span class="entry-account">
              <Text of={account} />
            </span>
          )}{' '}
          <Code of={valuesOf(steps)} />
        </span>
        {!isInSession && subject && (
          <span class="entry-subject clipped muted">
            <Text of={String(subject)} />
          </span>
        )}
      </button>
      {action}
      {isOpen && <EntryDetails steps={steps} isInSession={isInSession} />}
    </li>
  );
}
