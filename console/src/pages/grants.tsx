import type { VNode } from 'preact';
import type { Grant } from '../../../src/decide/types.js';
import { pageNames, reaches } from '../i18n/common.js';
import { grants as words } from '../i18n/review.js';
import { api, mayAct } from '../lib/api.js';
import { dateTime } from '../lib/format.js';
import { usePages } from '../lib/resource.js';
import { ActionButton } from '../ui/controls.js';
import { PagedList } from '../ui/loaded.js';
import { Badge, caller, Empty, Facts, Page } from '../ui/parts.js';
import { Code, Text } from '../ui/text.js';

function GrantItem({ grant }: { grant: Grant }): VNode {
  const { id, answer, until, session } = grant;
  const ends = until ? dateTime(until) : session ? words.withSession : words.never;
  const revoke = () => api('DELETE /v1/grants/:id', { id }).then(() => words.revoked);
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
          <ActionButton look="small wary" run={revoke}>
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
      <Facts of={[...caller(grant), [words.by, grant.by.subject], [words.ends, ends]]} />
    </li>
  );
}

export function Grants(): VNode {
  const grants = usePages((after) => api('GET /v1/grants', { query: { after } }), [], {
    on: ({ type }) => type === 'interrupt.resolved',
  });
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
              <GrantItem key={grant.id} grant={grant} />
            ))}
          </ul>
        )}
      </PagedList>
    </Page>
  );
}
