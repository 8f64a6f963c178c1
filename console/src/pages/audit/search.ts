// The filters live in the address, so that a search can be shared and gone back to.
import type { ExportFilters } from '../../../../src/audit/types.js';
import { CATEGORIES } from '../../../../src/store/types.js';
import { events } from '../../i18n/audit.js';
import { phraseFor } from '../../i18n/phrases.js';
import { linkTo } from '../../lib/route.js';

const TEXTS = ['event', 'tool', 'person', 'session'] as const;
export const TIMES = ['since', 'until'] as const;
const MINUTE_MS = 60_000;

export type Filters = Omit<ExportFilters, 'tenant'>;
/** The fields as they are typed. Times are local, to the minute. */
export type Draft = Readonly<Record<string, string | undefined>>;

export const eventWords = (): string[] =>
  Object.getOwnPropertyNames(events).map((name) => phraseFor(events, name) ?? name);

/** The word on a row stands for its event. */
const eventOf = (typed: string): string =>
  Object.getOwnPropertyNames(events).find((name) => phraseFor(events, name)?.toLowerCase() === typed.toLowerCase()) ??
  typed;

const localMinute = (at: number): string =>
  new Date(at - new Date(at).getTimezoneOffset() * MINUTE_MS).toISOString().slice(0, 16);

/** A field names a whole minute, so a period ends where its last minute does. */
function instantOf(name: (typeof TIMES)[number], text = ''): number | undefined {
  const at = Date.parse(text) + (name === 'until' && /T\d\d:\d\d$/.test(text) ? MINUTE_MS - 1 : 0);
  return Number.isNaN(at) ? undefined : Math.max(0, at);
}

export function filtersOf(fields: Draft): Filters {
  const texts = Object.fromEntries(TEXTS.map((name) => [name, fields[name]?.trim() || undefined]));
  return {
    ...texts,
    person: texts.person ?? fields.subject,
    event: texts.event && eventOf(texts.event),
    category: CATEGORIES.find((name) => name === fields.category),
    ...Object.fromEntries(TIMES.map((name) => [name, instantOf(name, fields[name])])),
  };
}

const withTimes = ({ since, until, ...texts }: Filters, write: (at: number) => string): Draft => ({
  ...texts,
  since: since === undefined ? undefined : write(since),
  until: until === undefined ? undefined : write(until),
});

export const draftOf = (filters: Filters): Draft => ({
  ...withTimes(filters, localMinute),
  event: filters.event && (phraseFor(events, filters.event) ?? filters.event),
});

/** Its times are in UTC and its event is a code, so it finds the same entries in any time zone and language. */
export const searchLink = (filters: Filters): string =>
  linkTo(
    'audit',
    undefined,
    withTimes(filters, (at) => new Date(at).toISOString()),
  );
