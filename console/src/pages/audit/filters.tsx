import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { CATEGORIES } from '../../../../src/store/types.js';
import { audit, categories } from '../../i18n/audit.js';
import { common } from '../../i18n/common.js';
import { linkTo } from '../../lib/route.js';
import { Field } from '../../ui/controls.js';
import { type Draft, eventWords, TIMES } from './search.js';

interface Props {
  readonly draft: Draft;
  /** The list shows less than the whole log. */
  readonly isNarrowed: boolean;
  readonly onChange: (draft: Draft) => void;
  readonly onSearch: () => void;
}

export function FilterForm({ draft, isNarrowed, onChange, onSearch }: Props): VNode {
  // On a phone, only the first two fields show at first.
  const [isUnfolded, setUnfolded] = useState(false);
  const isWhole = isUnfolded || isNarrowed;
  const bound = (name: string) => ({
    value: draft[name] ?? '',
    onChange: (value: string) => onChange({ ...draft, [name]: value }),
  });
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();

  function search(event: Event): void {
    event.preventDefault();
    onSearch();
  }

  return (
    <form class={isWhole ? 'filters' : 'filters folded'} aria-label={audit.filters} onSubmit={search}>
      <Field label={audit.event} suggestions={eventWords()} {...bound('event')} />
      <Field label={common.tool} {...bound('tool')} />
      <Field label={audit.person} {...bound('person')} />
      <Field label={common.session} {...bound('session')} />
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
        <Field key={name} type="datetime-local" label={audit[name](timeZone)} {...bound(name)} />
      ))}
      <div class="cluster">
        <button type="submit" class="button primary">
          {audit.search}
        </button>
        {!isWhole && (
          <button type="button" class="button quiet unfold" onClick={() => setUnfolded(true)}>
            {audit.moreFilters}
          </button>
        )}
        {isNarrowed && (
          <a class="button quiet" href={linkTo('audit')}>
            {audit.clear}
          </a>
        )}
      </div>
    </form>
  );
}
