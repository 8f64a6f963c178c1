import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { api } from '../../lib/api.js';
import type { News } from '../../lib/live.js';
import { usePages } from '../../lib/resource.js';
import type { Route } from '../../lib/route.js';
import { useShared } from '../../lib/shared.js';
import { Queue } from './queue.js';
import { rowOf } from './row.js';
import { Split } from './split.js';

/** No event tells that an approved call has started. */
const UNSPENT_POLL_MS = 2000;

function Waiting({ id }: { id?: string }): VNode {
  const queue = useMemo(() => new Queue(), []);
  const listing = useShared(queue.listing);
  useLayoutEffect(() => queue.start(), [queue]);
  return <Split view="waiting" id={id} listing={listing} more={queue.more} reload={queue.reload} />;
}

function All({ id }: { id?: string }): VNode {
  const on = ({ type }: News): boolean => type.startsWith('interrupt');
  const [isUnspent, setUnspent] = useState(false);
  const { value, error, more, reload } = usePages(
    async (after) => {
      const { items, next } = await api('GET /v1/approvals', { query: { after } });
      return { items: items.map(rowOf), next };
    },
    [],
    { on, everyMs: isUnspent ? UNSPENT_POLL_MS : undefined },
  );
  useLayoutEffect(() => setUnspent(value?.items.some(({ status }) => status === 'approved') ?? false), [value]);
  const listing = { rows: value?.items, hasMore: value?.next !== undefined, error };
  return <Split view="all" id={id} listing={listing} more={more} reload={reload} />;
}

export function Inbox({ route: { id, query } }: { route: Route }): VNode {
  return query.get('view') === 'all' ? <All id={id} /> : <Waiting id={id} />;
}
