import type { ComponentChildren, VNode } from 'preact';
import { messageOf } from '../../../src/base/errors.js';
import { common, problems } from '../i18n/common.js';
import { phraseFor } from '../i18n/phrases.js';
import type { Action } from '../lib/action.js';
import { ApiError } from '../lib/api.js';
import type { Pages, Resource } from '../lib/resource.js';
import { Notice } from './parts.js';
import { Message } from './text.js';

const headline = (error: unknown): string =>
  (error instanceof ApiError && phraseFor(problems, error.code)) || problems.unknown;

/** A failure in one line, for a toast. */
export const explained = (error: unknown): string => `${headline(error)} ${messageOf(error)}`.trim();

/** Shown while a change waits for a server that is slow or frozen. */
export function Unanswered({ action }: { action: Action }): VNode | null {
  if (!action.isSlow) return null;
  return (
    <div role="alert">
      <Notice tone="warn" icon="clock">
        {common.unanswered}
      </Notice>
    </div>
  );
}

/** What went wrong, in the person's language, and under it the server's own account. */
export function Problem({ error, retry }: { error: unknown; retry?: () => void }): VNode | null {
  if (error === undefined) return null;
  const action = retry && (
    <button type="button" class="button small" onClick={retry}>
      {common.retry}
    </button>
  );
  return (
    <div role="alert">
      <Notice tone="bad" icon="warning" action={action}>
        <strong>{headline(error)}</strong>
        {error instanceof Error && error.message && <Message of={error.message} />}
      </Notice>
    </div>
  );
}

export function Loading(): VNode {
  return <p class="loading muted">{common.loading}</p>;
}

/** A value that failed to refresh stays on show, under the problem. */
export function Loaded<T>({ from, children }: { from: Resource<T>; children: (value: T) => ComponentChildren }): VNode {
  return (
    <>
      <Problem error={from.error} retry={from.reload} />
      {from.value === undefined ? from.error === undefined && <Loading /> : children(from.value)}
    </>
  );
}

interface ListProps<T> {
  readonly from: Pages<T>;
  readonly empty?: ComponentChildren;
  readonly children: (items: readonly T[]) => ComponentChildren;
}

export function PagedList<T>({ from, empty, children }: ListProps<T>): VNode {
  return (
    <Loaded from={from}>
      {({ items, next }) => (
        <>
          {items.length > 0 ? children(items) : empty}
          {next && (
            <button type="button" class="button more" onClick={from.more}>
              {common.more}
            </button>
          )}
        </>
      )}
    </Loaded>
  );
}
