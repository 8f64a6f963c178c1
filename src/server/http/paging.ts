import { z } from 'zod';
import { GateError } from '../../base/errors.js';
import type { Page, Paging } from '../contract.js';

const PAGE_CHARACTERS = 4 * 1024 * 1024;

export const name = z.string().min(1).max(512);
export const wholeNumber = z.coerce.number().int().nonnegative();
export const paging = z.strictObject({
  after: z.string().max(4096).optional().describe('The `next` of the page before.'),
  limit: z.coerce.number().int().min(1).max(1000).default(100),
});
export const sessionPaging = paging.extend({ session: name.optional() });

/** The page for what a query with this limit found. It ends early once its items are large, but holds at least one. */
export function pageOf<T>(found: readonly T[], limit: number, cursorOf: (item: T, index: number) => string): Page<T> {
  let room = PAGE_CHARACTERS;
  const items: T[] = [];
  for (const item of found) {
    items.push(item);
    room -= JSON.stringify(item).length;
    if (room < 0) break;
  }
  const last = items.at(-1);
  const mayGoOn = last !== undefined && (items.length < found.length || found.length === limit);
  return { items, next: mayGoOn ? cursorOf(last, items.length - 1) : undefined };
}

export const byCursor = ({ cursor }: { readonly cursor: string }): string => cursor;

/** For lists whose cursor is a number. */
export function numberAfter({ after }: Paging): number | undefined {
  if (after === undefined) return undefined;
  if (/^\d{1,15}$/.test(after)) return Number(after);
  throw new GateError('invalid_query', '`after` must be the `next` of the page before');
}

/** A page of a list that the gate gives whole. */
export function sliceOf<T>(all: readonly T[], query: z.infer<typeof paging>): Page<T> {
  const from = numberAfter(query) ?? 0;
  return pageOf(all.slice(from, from + query.limit), query.limit, (_, index) => String(from + index + 1));
}
