import type { VNode } from 'preact';
import { isRecord } from '../../../src/base/json.js';
import { audit, entry as words } from '../i18n/audit.js';
import { reasonText } from '../i18n/reasons.js';
import { undoing } from '../i18n/sessions.js';
import { accountOf, detail, filesOf, listOf, type Steps } from '../lib/entry-summary.js';
import { time } from '../lib/format.js';
import { linkTo } from '../lib/route.js';
import { EventBadge } from './event-badge.js';
import { Fields } from './fields.js';
import { Paths } from './paths.js';
import { Message, Text } from './text.js';

const OUTCOMES = ['restored', 'removed', 'skipped', 'uncovered'] as const;

function reasonsOf(steps: Steps): string[] {
  const [newest] = steps;
  const reasons = listOf(newest.event === 'limit.shadow' ? [newest] : detail(steps, 'reasons')).filter(isRecord);
  return reasons.map(({ code, message }) =>
    reasonText({ code: String(code), message: newest.erased || !message ? undefined : String(message) }),
  );
}

export function EntryDetails({ steps, isInSession }: { steps: Steps; isInSession?: boolean }): VNode {
  const [newest] = steps;
  const [approvalId, proposed] = [detail(steps, 'approvalId'), detail(steps, 'proposed')];
  const args = newest.erased ? undefined : detail(steps, 'args');
  const notes = [
    steps.length === 1 && accountOf(newest),
    newest.erased && words.erasedNote,
    detail(steps, 'observed') && words.observedNote,
    newest.event === 'files.planted' && words.plantedNote,
    ...reasonsOf(steps),
  ].filter((note) => typeof note === 'string');
  const whole = <Fields of={newest} />;
  return (
    <div class="entry-details stack">
      {steps.length > 1 && (
        <ol class="cluster steps">
          {steps.toReversed().map((step) => (
            <li key={step.seq}>
              <EventBadge event={step.event} /> <time class="muted">{time(step.at)}</time>{' '}
              <Text of={accountOf(step) ?? ''} />
            </li>
          ))}
        </ol>
      )}
      {notes.map((note) => (
        <Message of={note} />
      ))}
      {newest.files ? (
        OUTCOMES.map((name) => <Paths key={name} title={undoing[name]} of={filesOf(newest, name)} />)
      ) : (
        <Paths title={words.paths} of={listOf(newest.paths).map(String)} />
      )}
      {isRecord(proposed) && (
        <>
          <strong>{words.proposed}</strong>
          <Fields of={proposed.args} />
          <strong>{words.correctedTo}</strong>
        </>
      )}
      {args ? <Fields of={args} /> : null}
      {args || notes.length > 0 || newest.paths ? (
        <details>
          <summary class="muted">{audit.record}</summary>
          {whole}
        </details>
      ) : (
        whole
      )}
      <div class="cluster links">
        <a href={linkTo('audit', String(newest.seq))}>{words.number(newest.seq)}</a>
        {typeof approvalId === 'string' && <a href={linkTo('approvals', approvalId)}>{audit.openRequest}</a>}
        {newest.session && !isInSession && <a href={linkTo('sessions', String(newest.session))}>{audit.openSession}</a>}
      </div>
    </div>
  );
}
