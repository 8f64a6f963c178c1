import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { pageNames } from '../../i18n/common.js';
import { review } from '../../i18n/review.js';
import { api, me } from '../../lib/api.js';
import type { News } from '../../lib/live.js';
import { type Pages, usePages, useResource } from '../../lib/resource.js';
import { PagedList, Problem } from '../../ui/loaded.js';
import { Empty, Page, Section } from '../../ui/parts.js';
import { PolicyCard, ToolCard } from './changes.js';
import { SettleDialog, type Settling, UncertainCard } from './uncertain.js';

const about = (topic: string) => ({ on: ({ type }: News) => type.startsWith(topic) });
const isShown = ({ value, error }: Pages<unknown>): boolean => Boolean(error || value?.items.length);

export function Review(): VNode {
  const uncertain = usePages((after) => api('GET /v1/uncertain', { query: { after } }), [], about('call.'));
  const tools = usePages((after) => api('GET /v1/pins', { query: { after } }), [], about('pin.'));
  const policy = useResource(async () => (me.value?.operator ? api('GET /v1/policy') : null), [], about('policy.'));
  const policyNeedsLook = Boolean(policy.value?.waiting ?? policy.value?.problem);
  const [settling, setSettling] = useState<Settling>();
  const callIds = uncertain.value?.items.map(({ callId }) => callId) ?? [];
  const place = String([callIds, tools.value?.items.map(({ id }) => id)]);
  const isClear =
    [uncertain, tools].every((list) => list.value && !isShown(list)) && policy.value !== undefined && !policyNeedsLook;

  return (
    <Page title={pageNames.review} subtitle={review.subtitle}>
      {isClear && (
        <Empty icon="check" title={review.emptyTitle}>
          {review.emptyText}
        </Empty>
      )}
      {isShown(uncertain) && (
        <Section title={review.uncertain} note={review.uncertainNote}>
          <PagedList from={uncertain}>
            {(calls) => calls.map((call) => <UncertainCard key={call.callId} call={call} onSettle={setSettling} />)}
          </PagedList>
        </Section>
      )}
      {isShown(tools) && (
        <Section title={review.tools} note={review.toolsNote}>
          <PagedList from={tools}>
            {(changes) => changes.map((change) => <ToolCard key={change.id} change={change} place={place} />)}
          </PagedList>
        </Section>
      )}
      <Problem error={policy.error} retry={policy.reload} />
      {policy.value && policyNeedsLook && (
        <Section title={review.policy} note={policy.value.waiting && review.policyNote}>
          <PolicyCard policy={policy.value} place={place} />
        </Section>
      )}
      {settling && (
        <SettleDialog
          {...settling}
          isListed={callIds.includes(settling.call.callId)}
          onClose={() => setSettling(undefined)}
        />
      )}
    </Page>
  );
}
