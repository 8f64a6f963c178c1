import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { pageNames } from '../../i18n/common.js';
import { api } from '../../lib/api.js';
import type { News } from '../../lib/live.js';
import { useResource } from '../../lib/resource.js';
import { Loaded } from '../../ui/loaded.js';
import { BackLink } from '../../ui/parts.js';
import { Decision } from './decision.js';
import { Request } from './request.js';

interface Props {
  readonly id: string;
  readonly backTo: string;
  readonly onAnswered: (id: string) => void;
}

/** One request. If it closes while it is being read it stays on show, so the buttons never pass to another. */
export function Pane({ id, backTo, onAnswered }: Props): VNode {
  const on = (item: News): boolean => item.type === 'interrupt.resolved' && item.data.approvalId === id;
  const request = useResource(() => api('GET /v1/approvals/:id', { id }), [id], { on });
  const body = useRef<HTMLElement>(null);

  // The focus comes here, so that the arrow keys scroll the call and a screen reader announces it.
  useLayoutEffect(() => {
    const isBusy = document.activeElement?.matches('input') || document.querySelector('dialog[open]');
    if (request.value && !isBusy) body.current?.focus({ preventScroll: true });
  }, [request.value?.id]);

  return (
    <div class="request">
      <article class="request-body" ref={body} tabIndex={-1} aria-label={request.value?.tool}>
        <div class="stack">
          <BackLink to={backTo}>{pageNames.approvals}</BackLink>
          <Loaded from={request}>{(value) => <Request request={value} />}</Loaded>
        </div>
      </article>
      {request.value?.status === 'pending' && <Decision request={request.value} onAnswered={onAnswered} />}
    </div>
  );
}
