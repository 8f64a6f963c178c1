import type { VNode } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';
import { type AuditQuery, CATEGORIES } from '../../../../src/store/types.js';
import { audit, categories, events } from '../../i18n/audit.js';
import { common } from '../../i18n/common.js';
import { linkTo } from '../../lib/route.js';
import { Field } from '../../ui/controls.js';

const TEXTS = ['tool', 'subject', 'session', 'event'] as const;
const TIMES = ['since', 'until'] as const;

/** The filters live in the address, so that a search can be shared and gone back to. */
export function filtersOf(query: URLSearchParams): Omit<AuditQuery, 'tenant' | 'before' | 'limit'> {
  return {
    category: CATEGORIES.find((name) => name === query.get('category')),
    ...Object.fromEntries(TEXTS.map((name) => [name, query.get(name) ?? undefined])),
    ...Object.fromEntries(TIMES.map((name) => [name, Date.parse(query.get(name) ?? '') || undefined])),
  };
}

export function Filters({ query, onRepeat }: { query: URLSearchParams; onRepeat: () => void }): VNode {
  const [draft, setDraft] = useState(Object.fromEntries(query));
  // On a phone, only the first two fields show at first.
  const [isWhole, setWhole] = useState(query.size > 0);
  useLayoutEffect(() => setDraft(Object.fromEntries(query)), [String(query)]);
  const bound = (name: string) => ({
    value: draft[name] ?? '',
    onChange: (value: string) => setDraft({ ...draft, [name]: value }),
  });

  function search(event: Event): void {
    event.preventDefault();
    const link = linkTo(
      'audit',
      undefined,
      Object.fromEntries(Object.entries(draft).map(([name, value]) => [name, value.trim()])),
    );
    if (link === location.hash) onRepeat();
    else location.assign(link);
  }

  return (
    <form class={isWhole ? 'filters' : 'filters folded'} aria-label={audit.filters} onSubmit={search}>
      <Field label={common.tool} {...bound('tool')} />
      <Field label={common.user} {...bound('subject')} />
      <Field label={common.session} {...bound('session')} />
      <Field label={audit.event} suggestions={Object.getOwnPropertyNames(events)} {...bound('event')} />
      <label class="field">
        <span>{audit.category}</span>
        <select
          value={draft.category ?? ''}
          onChange={(event) => bound('category').onChange(event.currentTarget.value)}
        >
          <option value="">{audit.any}</option>
          {CATEGORIES.map((name) => (
            <option key={name} value={name}>
              {categories[name]}
            </option>
          ))}
        </select>
      </label>
      {TIMES.map((name) => (
        <Field key={name} type="datetime-local" label={audit[name]} {...bound(name)} />
      ))}
      <div class="cluster">
        <button type="submit" class="button primary">
          {audit.search}
        </button>
        {!isWhole && (
          <button type="button" class="button quiet unfold" onClick={() => setWhole(true)}>
            {audit.moreFilters}
          </button>
        )}
        {query.size > 0 && (
          <a class="button quiet" href={linkTo('audit')}>
            {audit.clear}
          </a>
        )}
      </div>
    </form>
  );
}
