import type { VNode } from 'preact';
import type { Suggestion } from '../../../src/gate/suggest/types.js';
import { pageNames } from '../i18n/common.js';
import { suggestionText } from '../i18n/suggestion-wordings.js';
import { cautions, suggestionKinds, suggestions as words } from '../i18n/suggestions.js';
import { api, mayAct } from '../lib/api.js';
import { summary } from '../lib/live.js';
import { useResource } from '../lib/resource.js';
import { linkTo } from '../lib/route.js';
import { useSettled } from '../lib/settled.js';
import { useShared } from '../lib/shared.js';
import { ActionButton } from '../ui/controls.js';
import { Fields } from '../ui/fields.js';
import { Loaded } from '../ui/loaded.js';
import { Badge, Empty, Facts, Notice, Page } from '../ui/parts.js';
import { Message, Text } from '../ui/text.js';

function Card({ of, isSettled }: { of: Suggestion; isSettled: boolean }): VNode {
  const { id, saved, savedWithOthers } = of;
  const accept = () =>
    api('POST /v1/policy/suggestions/:id/accept', { id }).then(() => words.accepted(suggestionText(of.summary)));
  return (
    <article class="card padded stack">
      <div class="cluster">
        <h2>
          <Text of={of.tool} />
        </h2>
        <Badge>{suggestionKinds[of.kind]}</Badge>
        {saved > 0 && <Badge tone="good">{words.saves(saved)}</Badge>}
        {savedWithOthers > saved && <Badge tone="good">{words.savesWithOthers(savedWithOthers)}</Badge>}
      </div>
      <strong>
        <Message of={suggestionText(of.summary)} />
      </strong>
      <Facts
        of={[
          [words.evidence, <Message of={suggestionText(of.evidence)} />],
          [words.consequence, <Message of={suggestionText(of.consequence)} />],
        ]}
      />
      {of.cautions.map((caution) => (
        <Notice key={caution} tone="bad" icon="warning">
          {cautions[caution]}
        </Notice>
      ))}
      <details>
        <summary>{words.change}</summary>
        <Fields of={of.change} />
      </details>
      {mayAct() && (
        <footer>
          <ActionButton look="primary" isDisabled={!isSettled} run={accept}>
            {words.accept}
          </ActionButton>
        </footer>
      )}
    </article>
  );
}

/** Listing reads the log and starts the policy's MCP servers, so it is not polled. */
export function Suggestions(): VNode {
  const list = useResource(() => api('GET /v1/policy/suggestions'), [], {
    on: ({ type }) => type === 'policy.changed',
  });
  const isSettled = useSettled(list.value?.items.map(({ id }) => id).join());
  const refresh = (
    <button type="button" class="button" onClick={list.reload}>
      {words.refresh}
    </button>
  );
  return (
    <Page title={pageNames.suggestions} subtitle={words.subtitle} actions={refresh}>
      {useShared(summary)?.policyWaiting && (
        <Notice tone="warn" icon="flag">
          <a href={linkTo('review')}>{words.waits}</a>
        </Notice>
      )}
      <Loaded from={list}>
        {({ items }) =>
          items.length > 0 ? (
            items.map((item) => <Card key={item.id} of={item} isSettled={isSettled} />)
          ) : (
            <Empty icon="bulb" title={words.emptyTitle}>
              {words.emptyText}
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
