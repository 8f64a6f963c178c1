import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { audit } from '../../i18n/audit.js';
import { pageNames } from '../../i18n/common.js';
import { useAction } from '../../lib/action.js';
import { api, hasCode } from '../../lib/api.js';
import { number } from '../../lib/format.js';
import { usePages, useResource } from '../../lib/resource.js';
import type { Route } from '../../lib/route.js';
import { LogEntry } from '../../ui/entry.js';
import { Icon } from '../../ui/icon.js';
import { PagedList, Problem } from '../../ui/loaded.js';
import { Empty, Notice, Page } from '../../ui/parts.js';
import { Message } from '../../ui/text.js';
import { ChainStatus } from './chain.js';
import { FORMATS, saveExport } from './export.js';
import { FilterForm } from './filters.js';
import { draftOf, filtersOf, searchLink } from './search.js';

function ExportFailure({ error }: { error: unknown }): VNode {
  if (!hasCode(error, 'audit_broken')) return <Problem error={error} />;
  return (
    <div role="alert">
      <Notice tone="bad" icon="download">
        <strong>{audit.notExported}</strong>
        <Message of={audit.exportByCommand} />
      </Notice>
    </div>
  );
}

/** `#/audit/NUMBER` starts the list at that entry, and opens it. */
export function Audit({ route: { id, query } }: { route: Route }): VNode {
  const sought = /^\d{1,14}$/.test(id ?? '') ? Number(id) : undefined;
  const filters = filtersOf(Object.fromEntries(query));
  const shown = [String(query), sought];
  const [draft, setDraft] = useState(draftOf(filters));
  useLayoutEffect(() => setDraft(draftOf(filters)), shown);
  const start = sought === undefined ? undefined : String(sought + 1);
  const entries = usePages((after = start) => api('GET /v1/audit', { query: { ...filters, after } }), shown);
  const count = useResource(async () => (start ? null : api('GET /v1/audit/count', { query: filters })), shown);
  const exporting = useAction();
  const typed = filtersOf(draft);

  function search(): void {
    if (searchLink(typed) !== location.hash) location.assign(searchLink(typed));
    else for (const each of [entries, count]) each.reload();
  }

  const exports = FORMATS.map((format) => (
    <button
      key={format}
      type="button"
      class="button"
      disabled={exporting.isBusy}
      onClick={() => {
        search();
        exporting.run(() => saveExport(typed, format));
      }}
    >
      <Icon name="download" />
      {audit.export(format.toUpperCase())}
    </button>
  ));
  const found =
    count.value && (count.value.more ? audit.foundMore(number(count.value.entries)) : audit.found(count.value.entries));
  const place =
    sought !== undefined &&
    entries.value &&
    (entries.value.items[0]?.seq === sought ? audit.from : audit.missing)(sought);

  return (
    <Page title={pageNames.audit} subtitle={audit.subtitle} actions={exports}>
      <ExportFailure error={exporting.error} />
      <ChainStatus />
      <FilterForm
        draft={draft}
        isNarrowed={query.size > 0 || start !== undefined}
        onChange={setDraft}
        onSearch={search}
      />
      <p class="muted found" role="status">
        {place || found}
      </p>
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
              <LogEntry key={entry.seq} steps={[entry]} isLinked={entry.seq === sought} />
            ))}
          </ol>
        )}
      </PagedList>
    </Page>
  );
}
