import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Approval } from '../../../../src/approvals/types.js';
import type { ApprovalDetail } from '../../../../src/doors/http/contract.js';
import { pageNames } from '../../i18n/common.js';
import { inbox } from '../../i18n/inbox.js';
import { api } from '../../lib/api.js';
import type { News } from '../../lib/live.js';
import { useResource } from '../../lib/resource.js';
import { Icon } from '../../ui/icon.js';
import { Loaded } from '../../ui/loaded.js';
import { BackLink } from '../../ui/parts.js';
import { Decision } from './decision.js';
import { Request } from './request.js';

const POLL_MS = 2000;

/** No event tells that a call has started or ended, or that its client has gone. */
const changesSilently = ({ status, connection, call }: ApprovalDetail): boolean =>
  status === 'approved' ||
  call.result === 'running' ||
  call.result === 'uncertain' ||
  (status === 'pending' && connection !== undefined);

/** Says that the call goes on out of view, since blank lines can make it look as if it had ended. */
function MoreBelow(): VNode {
  const end = useRef<HTMLDivElement>(null);
  const [isAtEnd, setAtEnd] = useState(true);
  useLayoutEffect(() => {
    const options = { root: end.current?.parentElement, rootMargin: '0px 0px 32px' };
    const observer = new IntersectionObserver((seen) => setAtEnd(seen.at(-1)?.isIntersecting ?? true), options);
    if (end.current) observer.observe(end.current);
    return () => observer.disconnect();
  }, []);

  function pageDown(): void {
    const body = end.current?.parentElement;
    body?.scrollBy({ top: body.clientHeight * 0.8 });
  }

  return (
    <>
      <div ref={end} />
      <div class="more-below">
        {!isAtEnd && (
          <button type="button" class="button small" onClick={pageDown}>
            {inbox.moreBelow}
            <Icon name="next" />
          </button>
        )}
      </div>
    </>
  );
}

interface Props {
  readonly id: string;
  readonly backTo: string;
  readonly onAnswered: (id: string, result: Approval) => void;
}

/** One request. If it closes while it is being read it stays on show, so the buttons never pass to another. */
export function Pane({ id, backTo, onAnswered }: Props): VNode {
  const on = (item: News): boolean =>
    item.type === 'halt' ||
    item.type === 'resume' ||
    ('data' in item && 'approvalId' in item.data && item.data.approvalId === id);
  const [isPolled, setPolled] = useState(false);
  const everyMs = isPolled ? POLL_MS : undefined;
  const request = useResource(() => api('GET /v1/approvals/:id', { id }), [id], { on, everyMs });
  useLayoutEffect(() => setPolled(request.value !== undefined && changesSilently(request.value)), [request.value]);
  const body = useRef<HTMLElement>(null);

  // The focus comes here, so that the arrow keys scroll the call and a screen reader announces it.
  useLayoutEffect(() => {
    const isBusy = document.activeElement?.matches('[type=search]') || document.querySelector('dialog[open]');
    if (request.value && !isBusy) body.current?.focus({ preventScroll: true });
  }, [request.value?.id]);

  return (
    <div class="request">
      <article class="request-body" ref={body} tabIndex={-1} aria-label={request.value?.tool}>
        <div class="stack">
          <BackLink to={backTo}>{pageNames.approvals}</BackLink>
          <Loaded from={request}>{(value) => <Request request={value} />}</Loaded>
        </div>
        <MoreBelow />
      </article>
      {request.value && <Decision request={request.value} onAnswered={onAnswered} />}
    </div>
  );
}
