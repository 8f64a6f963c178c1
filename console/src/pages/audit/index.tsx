import type { VNode } from 'preact';
import { audit } from '../../i18n/audit.js';
import { pageNames } from '../../i18n/common.js';
import { address, api } from '../../lib/api.js';
import { usePages } from '../../lib/resource.js';
import type { Route } from '../../lib/route.js';
import { LogEntry } from '../../ui/entry.js';
import { Icon } from '../../ui/icon.js';
import { PagedList } from '../../ui/loaded.js';
import { Empty, Page } from '../../ui/parts.js';
import { ChainStatus } from './chain.js';
import { Filters, filtersOf } from './filters.js';

export function Audit({ route: { query } }: { route: Route }): VNode {
  const filters = filtersOf(query);
  const entries = usePages((after) => api('GET /v1/audit', { query: { ...filters, after } }), [String(query)]);
  const exports = ['jsonl', 'csv'].map((format) => (
    <a key={format} class="button" download href={address('/v1/audit/export', { ...filters, format })}>
      <Icon name="download" />
      {audit.export(format.toUpperCase())}
    </a>
  ));
  return (
    <Page title={pageNames.audit} subtitle={audit.subtitle} actions={exports}>
      <ChainStatus />
      <Filters query={query} onRepeat={entries.reload} />
      <PagedList
        from={entries}
        empty={
          <Empty icon="search" title={audit.emptyTitle}>
            {audit.emptyText}
          </Empty>
        }
      >
        {(items) => (
          <ol class="card rows">
            {items.map((entry) => (
              <LogEntry key={entry.seq} steps={[entry]} />
            ))}
          </ol>
        )}
      </PagedList>
    </Page>
  );
}
