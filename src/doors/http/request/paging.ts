import { z } from 'zod';
import { GateError } from '../../../base/errors.js';
import type { Page, Paging } from '../contract.js';
import type { RouteRequest } from './route.js';

const PAGE_CHARACTERS = 4 * 1024 * 1024;
const STEP = 50;

export const name = z.string().min(1).max(512);
export const wholeNumber = z.coerce.number().int().nonnegative();
export const paging = z.strictObject({
  after: z.string().max(4096).optional().describe('The `next` of the page before.'),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});
export const sessionPaging = paging.extend({ session: name.optional() });

type PageRequest = z.infer<typeof paging>;

/**
 * Fills a page from a list. It ends early once its items are large, but holds at least one. The list is read a few
 * items at a time, because one item may hold megabytes of arguments.
 */
export async function pageFrom<T>(
  wanted: PageRequest,
  list: (step: PageRequest) => Promise<readonly T[]>,
  cursorOf: (item: T) => string,
): Promise<Page<T>> {
  const items: T[] = [];
  let room = PAGE_CHARACTERS;
  let { after } = wanted;
  while (items.length < wanted.limit) {
    const limit = Math.min(STEP, wanted.limit - items.length);
    const found = await list({ after, limit });
    for (const item of found) {
      items.push(item);
      after = cursorOf(item);
      room -= JSON.stringify(item).length;
      if (room < 0) return { items, next: after };
    }
    if (found.length < limit) return { items };
  }
  return { items, next: after };
}

/** A page of one of the gate's lists, cut to the caller's tenant. */
export const pageOf = <Q extends PageRequest, T extends { readonly cursor: string }>(
  { caller, input }: RouteRequest<Q>,
  list: (query: Q & { tenant: string }) => Promise<readonly T[]>,
): Promise<Page<T>> =>
  pageFrom(
    input,
    (step) => list({ ...input, ...step, tenant: caller.principal.tenant }),
    ({ cursor }) => cursor,
  );

/** For lists whose cursor is a number. */
export function numberAfter({ after }: Paging): number | undefined {
  if (after === undefined) return undefined;
  if (/^\d{1,15}$/.test(after)) return Number(after);
  throw new GateError('invalid_query', '`after` must be the `next` of the page before');
}

/** A page of a list of small items that the gate gives whole. */
export function sliceOf<T>(all: readonly T[], wanted: PageRequest): Page<T> {
  const from = numberAfter(wanted) ?? 0;
  const end = from + wanted.limit;
  return { items: all.slice(from, end), next: end < all.length ? String(end) : undefined };
}
