import type { VNode } from 'preact';
import type { Grant } from '../../../src/decide/types.js';
import { pageNames, reaches } from '../i18n/common.js';
import { granting } from '../i18n/inbox.js';
import { grants as words } from '../i18n/review.js';
import { api, mayAct } from '../lib/api.js';
import { argumentSummary } from '../lib/argument-summary.js';
import { dateTime } from '../lib/format.js';
import { usePages } from '../lib/resource.js';
import { useSettled } from '../lib/settled.js';
import { ActionButton } from '../ui/controls.js';
import { PagedList } from '../ui/loaded.js';
import { Badge, caller, Empty, Facts, Page } from '../ui/parts.js';
import { Code, Text } from '../ui/text.js';

/** A grant also ends with its time or its client, of which no event tells. */
const POLL_MS = 2000;

function endOf({ until, connection, session }: Grant): string {
  if (until) return dateTime(until);
  if (connection) return granting.withClient;
  return session ? words.withSession : words.never;
}

function GrantItem({ grant, isSettled }: { grant: Grant; isSettled: boolean }): VNode {
  const { id, answer, tool, values } = grant;
  const revoke = () =>
    api('DELETE /v1/grants/:id', { id }).then(() => granting.revoked(tool, argumentSummary(values) || reaches.tool));
  return (
    <li class="padded stack">
      <div class="cluster spread unbroken">
        <div class="cluster">
          <Badge tone={answer === 'allow' ? 'good' : 'bad'}>{words[answer]}</Badge>
          <strong>
            <Text of={grant.tool} />
          </strong>
          <span class="muted">{reaches[grant.reach]}</span>
        </div>
        {mayAct() && (
          <ActionButton look="small wary" isDisabled={!isSettled} run={revoke}>
            {words.revoke}
          </ActionButton>
        )}
      </div>
      {grant.values.length > 0 && (
        <div class="cluster chips">
          {grant.values.map((value) => (
            <Code key={value} of={value} />
          ))}
        </div>
      )}
      {grant.anyEdit && <p class="muted">{granting.anyEdit}</p>}
      <Facts of={[...caller(grant), [words.by, grant.by.subject], [words.ends, endOf(grant)]]} />
    </li>
  );
}

export function Grants(): VNode {
  const grants = usePages((after) => api('GET /v1/grants', { query: { after } }), [], {
    on: ({ type }) => type === 'interrupt.resolved',
    everyMs: POLL_MS,
  });
  const isSettled = useSettled(grants.value?.items.map(({ id }) => id).join());
  return (
    <Page title={pageNames.grants} subtitle={words.subtitle}>
      <PagedList
        from={grants}
        empty={
          <Empty icon="key" title={words.emptyTitle}>
            {words.emptyText}
          </Empty>
        }
      >
        {(items) => (
          <ul class="card rows">
            {items.map((grant) => (
              <GrantItem key={grant.id} grant={grant} isSettled={isSettled} />
            ))}
          </ul>
        )}
      </PagedList>
    </Page>
  );
}
