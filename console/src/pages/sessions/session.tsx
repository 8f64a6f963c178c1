import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import type { AuditEntry } from '../../../../src/store/types.js';
import { common, pageNames } from '../../i18n/common.js';
import { undoing, sessions as words } from '../../i18n/sessions.js';
import { halting } from '../../i18n/shell.js';
import { api, mayAct } from '../../lib/api.js';
import { dateTime } from '../../lib/format.js';
import type { News } from '../../lib/live.js';
import { usePages, useResource } from '../../lib/resource.js';
import { linkTo } from '../../lib/route.js';
import { HaltDialog } from '../../shell/halts.js';
import { LogEntry } from '../../ui/entry.js';
import { Icon } from '../../ui/icon.js';
import { PagedList, Problem } from '../../ui/loaded.js';
import { Ago, BackLink, Facts, Page, Section, SessionLink } from '../../ui/parts.js';
import { Text } from '../../ui/text.js';
import { Budget } from './budget.js';
import { hasUndoable, UndoDialog } from './undo.js';

const REFRESH_MS = 5000;
/** How far back a linked call is looked for before the person has to ask for more. */
const MOST_SEARCHED = 2000;

type Steps = [AuditEntry, ...AuditEntry[]];

/** Gathers the entries of each call under its newest. */
function byCall(entries: readonly AuditEntry[]): [key: string, steps: Steps][] {
  const groups = new Map<string, Steps>();
  for (const entry of entries) {
    const key = /^(call|approval|undo)\./.test(entry.event) ? String(entry.callId) : `entry ${entry.seq}`;
    if (!groups.get(key)?.push(entry)) groups.set(key, [entry]);
  }
  return [...groups];
}

export function Session({ id, soughtCall }: { id: string; soughtCall: string | null }): VNode {
  const on = (item: News): boolean => 'data' in item && 'session' in item.data && item.data.session === id;
  const freshness = { on, everyMs: REFRESH_MS };
  const session = useResource(() => api('GET /v1/sessions/:id', { id }), [id], freshness);
  const limits = useResource(() => api('GET /v1/sessions/:id/limits', { id }), [id], freshness);
  const timeline = usePages((after) => api('GET /v1/sessions/:id/timeline', { id, query: { after } }), [id], freshness);
  const canUndo = useResource(async () => mayAct() && hasUndoable(id), [id], freshness);
  const [dialog, setDialog] = useState<'halt' | { callId?: string }>();
  const close = (): void => setDialog(undefined);
  const entries = timeline.value?.items ?? [];

  useLayoutEffect(() => {
    const isMissing = soughtCall && !entries.some(({ callId }) => callId === soughtCall);
    if (isMissing && timeline.value?.next && entries.length < MOST_SEARCHED) timeline.more();
  }, [soughtCall, timeline.value?.next]);

  const actions = mayAct() && session.value && (
    <>
      {canUndo.value && (
        <button type="button" class="button" onClick={() => setDialog({})}>
          <Icon name="undo" />
          {undoing.all}
        </button>
      )}
      <button type="button" class="button wary" onClick={() => setDialog('halt')}>
        <Icon name="halt" />
        {halting.halt}…
      </button>
    </>
  );
  const undoButton = (callId: string): VNode => (
    <button type="button" class="button small" onClick={() => setDialog({ callId })}>
      {undoing.undo}
    </button>
  );

  return (
    <Page
      title={<Text of={id} />}
      actions={actions}
      above={<BackLink to={linkTo('sessions')}>{pageNames.sessions}</BackLink>}
    >
      <Problem error={timeline.error ? undefined : session.error} />
      {session.value && (
        <Facts
          of={[
            [common.agent, session.value.agent],
            [common.user, session.value.subject],
            [words.parent, session.value.parent && <SessionLink id={session.value.parent} />],
            [words.started, dateTime(session.value.createdAt)],
            [words.active, <Ago at={session.value.lastAt} />],
          ]}
        />
      )}
      {limits.value && <Budget session={id} limits={limits.value} />}
      <Section title={words.timeline} note={words.newestFirst}>
        <PagedList from={timeline}>
          {(items) => (
            <ol class="card rows">
              {byCall(items).map(([key, steps]) => (
                <LogEntry
                  key={key}
                  isInSession
                  steps={steps}
                  isLinked={key === soughtCall}
                  action={mayAct() && steps.some(({ undoable }) => undoable) && undoButton(key)}
                />
              ))}
            </ol>
          )}
        </PagedList>
      </Section>
      {dialog === 'halt' && <HaltDialog suggested={{ session: id, agent: session.value?.agent }} onClose={close} />}
      {typeof dialog === 'object' && <UndoDialog session={id} callId={dialog.callId} onClose={close} />}
    </Page>
  );
}
