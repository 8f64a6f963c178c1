import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Page } from '../../../src/doors/http/contract.js';
import { isOutage, RETRY_MS } from './api.js';
import { type News, news } from './live.js';
import { throttled } from './throttle.js';

const PAUSE_MS = 200;

export interface Resource<T> {
  readonly value?: T;
  readonly error?: unknown;
  reload(): void;
}

interface Freshness {
  /** Which of the server's events make it stale. It is also loaded again after the person's own changes. */
  readonly on?: (item: News) => boolean;
  /** For what changes without an event. */
  readonly everyMs?: number;
}

/** Loads a value, and keeps it fresh. A value that was loaded for other `inputs` is never given. */
export function useResource<T>(
  load: () => Promise<T>,
  inputs: unknown[],
  { on, everyMs }: Freshness = {},
): Resource<T> {
  const [state, setState] = useState<{ owner?: unknown; value?: T; error?: unknown }>({});
  const loader = useMemo(() => {
    const owner = { isActive: true, reload: (): void => {} };
    owner.reload = throttled(async () => {
      if (!owner.isActive) return;
      const result = await load().then(
        (value) => ({ value, error: undefined }),
        (error: unknown) => ({ error }),
      );
      if (owner.isActive) setState((last) => ({ ...(last.owner === owner && last), owner, ...result }));
    }, PAUSE_MS);
    return owner;
  }, inputs);

  useLayoutEffect(() => {
    loader.reload();
    const unsubscribe = news.subscribe((item) => {
      if (item.type === 'missed' || item.type === 'acted' || on?.(item)) loader.reload();
    });
    return () => {
      loader.isActive = false;
      unsubscribe();
    };
  }, [loader]);

  useLayoutEffect(() => {
    const timer = everyMs && setInterval(() => document.hidden || loader.reload(), everyMs);
    return () => clearInterval(timer);
  }, [loader, everyMs]);

  useLayoutEffect(() => {
    const timer = isOutage(state.error) ? setTimeout(loader.reload, RETRY_MS) : undefined;
    return () => clearTimeout(timer);
  }, [loader, state.error]);

  return { ...(state.owner === loader && state), reload: loader.reload };
}

export interface Pages<T> extends Resource<Page<T>> {
  more(): void;
}

/** A list that grows by a page at a time. `more` fetches only the next page; any other reload fetches them all. */
export function usePages<T>(
  load: (after?: string) => Promise<Page<T>>,
  inputs: unknown[],
  freshness?: Freshness,
): Pages<T> {
  const held = useMemo(() => ({ pages: [] as Page<T>[], wanted: 1 }), inputs);
  const isGrowing = useRef(false);
  const resource = useResource(
    async () => {
      const pages = isGrowing.current ? [...held.pages] : [];
      isGrowing.current = false;
      while (pages.length === 0 || (pages.length < held.wanted && pages.at(-1)?.next)) {
        pages.push(await load(pages.at(-1)?.next));
      }
      held.pages = pages;
      return { items: pages.flatMap(({ items }) => items), next: pages.at(-1)?.next };
    },
    [held],
    freshness,
  );
  const more = (): void => {
    held.wanted = held.pages.length + 1;
    isGrowing.current = true;
    resource.reload();
  };
  return { ...resource, more };
}
