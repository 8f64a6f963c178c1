import type { VNode } from 'preact';
import type { SessionSummary } from '../../../../src/gate/api.js';
import { common, pageNames } from '../../i18n/common.js';
import { budget, sessions as words } from '../../i18n/sessions.js';
import { api } from '../../lib/api.js';
import { usePages } from '../../lib/resource.js';
import { linkTo, type Route, replaceRoute } from '../../lib/route.js';
import { Field } from '../../ui/controls.js';
import { PagedList } from '../../ui/loaded.js';
import { Ago, Badge, Empty, Page } from '../../ui/parts.js';
import { Text } from '../../ui/text.js';
import { Session } from './session.js';

const REFRESH_MS = 10_000;

function Table({ sessions }: { sessions: readonly SessionSummary[] }): VNode {
  return (
    <div class="card">
      <table class="sessions">
        <thead>
          <tr>
            {[common.session, common.agent, common.user, words.started, words.active].map((name) => (
              <th key={name}>{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {sessions.map(({ id, agent, subject, createdAt, lastAt, budgetSpent }) => (
            <tr key={id}>
              <td class="clipped">
                <a href={linkTo('sessions', id)}>
                  <Text of={id} />
                </a>
                {budgetSpent && (
                  <div>
                    <Badge tone="bad">{budget.spent}</Badge>
                  </div>
                )}
              </td>
              <td class="clipped">
                <Text of={agent ?? '–'} />
              </td>
              <td class="clipped">
                <Text of={subject} />
              </td>
              <td class="muted">
                <Ago at={createdAt} />
              </td>
              <td class="muted">
                <Ago at={lastAt} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function SessionList({ typed }: { typed: string }): VNode {
  const search = typed.trim();
  const sessions = usePages((after) => api('GET /v1/sessions', { query: { after, search } }), [search], {
    everyMs: REFRESH_MS,
  });
  return (
    <Page title={pageNames.sessions} subtitle={words.subtitle}>
      <Field
        label={words.search}
        value={typed}
        onChange={(text) => replaceRoute(linkTo('sessions', undefined, { search: text }))}
      />
      <PagedList
        from={sessions}
        empty={
          <Empty icon="timeline" title={search ? words.noMatch : words.emptyTitle}>
            {!search && words.emptyText}
          </Empty>
        }
      >
        {(items) => <Table sessions={items} />}
      </PagedList>
    </Page>
  );
}

export function Sessions({ route: { id, query } }: { route: Route }): VNode {
  return id === undefined ? (
    <SessionList typed={query.get('search') ?? ''} />
  ) : (
    <Session key={id} id={id} soughtCall={query.get('call')} />
  );
}
