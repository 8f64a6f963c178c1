import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Approval } from '../../../../src/approvals/types.js';
import { pageNames } from '../../i18n/common.js';
import { inbox } from '../../i18n/inbox.js';
import { useKeys } from '../../lib/keys.js';
import { linkTo, replaceRoute, route } from '../../lib/route.js';
import { Segments } from '../../ui/controls.js';
import { Icon } from '../../ui/icon.js';
import { Loading, Problem } from '../../ui/loaded.js';
import { Empty } from '../../ui/parts.js';
import { List } from './list.js';
import { Pane } from './pane.js';
import type { Listing } from './queue.js';
import { matching } from './row.js';

const VIEWS = ['waiting', 'all'] as const;
type View = (typeof VIEWS)[number];
/** As in the style sheets: up to this width the list and the request take turns. */
const NARROW = matchMedia('(max-width: 56rem)');

const linkIn = (view: View, id?: string): string =>
  linkTo('approvals', id, { view: view === 'all' ? view : undefined });

interface Props {
  readonly view: View;
  readonly id: string | undefined;
  readonly listing: Listing;
  readonly more: () => void;
  readonly reload: () => void;
}

/** The list of requests beside the one that is open. */
export function Split({ view, id, listing, more, reload }: Props): VNode {
  const [filter, setFilter] = useState('');
  const field = useRef<HTMLInputElement>(null);
  const rows = useMemo(() => matching(listing.rows ?? [], filter), [listing.rows, filter]);
  const open = (next?: string): void => replaceRoute(linkIn(view, next));

  // Where the open request stands in the list, or stood before it left.
  const latest = useRef({ rows, place: 0 });
  const found = rows.findIndex((row) => row.id === id);
  latest.current = { rows, place: found < 0 ? latest.current.place : found };

  /** The request that was just answered, until the list has dropped it. */
  const answered = useRef<string | undefined>(undefined);
  const first = rows.find((row) => row.id !== answered.current)?.id;
  useLayoutEffect(() => {
    if (id === undefined && first !== undefined && !NARROW.matches) open(first);
  }, [id, first]);

  /** A request that the filter hides is closed with its row, so that no key can reach it. */
  function changeFilter(next: string): void {
    setFilter(next);
    if (!matching(listing.rows ?? [], next).some((row) => row.id === id)) open();
  }

  /** `result` is the request as the answer left it: after a correction, a new one. */
  function moveOn(from: string, result: Approval): void {
    if (route.value.page !== 'approvals' || route.value.id !== from) return;
    if (view === 'all' || result.status === 'pending') {
      open(result.id);
      return;
    }
    answered.current = from;
    const others = latest.current.rows.filter((row) => row.id !== from);
    open((others[latest.current.place] ?? others.at(-1))?.id);
  }

  function step(by: 1 | -1): void {
    const { place } = latest.current;
    const next = rows[found < 0 && by > 0 ? Math.min(place, rows.length - 1) : place + by] ?? (found < 0 && rows[0]);
    if (next) open(next.id);
  }

  function leaveFilter({ key, isComposing }: KeyboardEvent): void {
    if (isComposing || (key !== 'Enter' && key !== 'Escape')) return;
    field.current?.blur();
    if (key === 'Enter' && rows[0] && !NARROW.matches) open(rows[0].id);
  }

  useKeys({ j: () => step(1), k: () => step(-1), '/': () => field.current?.select() });

  const isEmpty = listing.rows?.length === 0 && !listing.hasMore;
  const nothing = (
    <Empty icon={view === 'waiting' ? 'check' : 'inbox'} title={view === 'waiting' ? inbox.emptyTitle : inbox.none}>
      {view === 'waiting' ? inbox.emptyText : inbox.noneText}
    </Empty>
  );
  return (
    <div class={id === undefined ? 'inbox' : 'inbox opened'}>
      <div class="queue">
        <header class="stack">
          <div class="cluster spread">
            <h1>{pageNames.approvals}</h1>
            <Segments
              isLabelHidden
              label={inbox.view}
              options={VIEWS.map((name) => [name, inbox[name]])}
              value={view}
              onChange={(next) => location.assign(linkIn(next))}
            />
          </div>
          <div class="search">
            <Icon name="search" />
            <input
              ref={field}
              type="search"
              aria-label={inbox.filter}
              placeholder={inbox.filter}
              value={filter}
              onInput={(event) => changeFilter(event.currentTarget.value)}
              onKeyDown={leaveFilter}
            />
          </div>
          <Problem error={listing.error} retry={reload} />
        </header>
        {!listing.rows && listing.error === undefined && <Loading />}
        {isEmpty && <div class="only-narrow">{nothing}</div>}
        {listing.rows && !isEmpty && rows.length === 0 && <p class="empty muted">{inbox.noMatch}</p>}
        <List
          key={filter}
          rows={rows}
          selected={id}
          linkOf={(each) => linkIn(view, each)}
          onEnd={listing.hasMore ? more : undefined}
        />
      </div>
      {id === undefined ? (
        <div class="request">{isEmpty && nothing}</div>
      ) : (
        <Pane key={id} id={id} backTo={linkIn(view)} onAnswered={moveOn} />
      )}
    </div>
  );
}
