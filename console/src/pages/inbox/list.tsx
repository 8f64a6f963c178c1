import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { effects } from '../../i18n/common.js';
import { inbox } from '../../i18n/inbox.js';
import { Badge } from '../../ui/parts.js';
import { Code, Text } from '../../ui/text.js';
import { ApprovalState } from './approval-state.js';
import type { Row } from './row.js';

const ROW_HEIGHT = 5.5 * Number.parseFloat(getComputedStyle(document.documentElement).fontSize);
const SPARE_ROWS = 6;

function Summary({ row }: { row: Row }): VNode {
  return (
    <>
      <span class="cluster spread">
        <strong class="clipped">
          <Text of={row.tool} />
        </strong>
        <ApprovalState of={row} />
      </span>
      <span class="clipped muted">
        <Code of={row.argumentSummary} />
      </span>
      <span class="cluster spread">
        <span class="clipped muted">
          <Text of={row.who} />
        </span>
        <span class="cluster row-marks">
          {row.quorum && <Badge>{inbox.approvedOf(...row.quorum)}</Badge>}
          {row.isSuspect ? (
            <Badge tone="warn">{inbox.suspect}</Badge>
          ) : (
            row.effect === 'destructive' && <Badge tone="bad">{effects.destructive}</Badge>
          )}
        </span>
      </span>
    </>
  );
}

interface Props {
  readonly rows: readonly Row[];
  readonly selected: string | undefined;
  readonly linkOf: (id: string) => string;
  /** Told when the last row is drawn, if there are more to load. */
  readonly onEnd: (() => void) | undefined;
}

/** Draws only the rows in view, so its cost does not grow with the queue. */
export function List({ rows, selected, linkOf, onEnd }: Props): VNode {
  const scroller = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const inView = Math.ceil(screen.height / ROW_HEIGHT);
  const first = Math.max(0, Math.min(Math.floor(top / ROW_HEIGHT), rows.length - inView) - SPARE_ROWS);
  const end = first + inView + 2 * SPARE_ROWS;
  const place = rows.findIndex(({ id }) => id === selected);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || place < 0) return;
    const lowest = (place + 1) * ROW_HEIGHT - element.clientHeight;
    element.scrollTop = Math.min(place * ROW_HEIGHT, Math.max(element.scrollTop, lowest));
  }, [selected, place < 0]);

  useLayoutEffect(() => {
    if (end >= rows.length) onEnd?.();
  }, [end >= rows.length, rows.length, onEnd === undefined]);

  return (
    <div class="queue-scroll" ref={scroller} onScroll={(event) => setTop(event.currentTarget.scrollTop)}>
      <ul aria-label={inbox.requests} style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
        {rows.slice(first, end).map((row, offset) => (
          <li
            key={row.id}
            aria-posinset={first + offset + 1}
            aria-setsize={rows.length}
            style={{ top: `${(first + offset) * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
          >
            <a
              class="queue-row"
              href={linkOf(row.id)}
              aria-current={row.id === selected}
              tabIndex={row.id === selected || place < first || place >= end ? 0 : -1}
            >
              <Summary row={row} />
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}
