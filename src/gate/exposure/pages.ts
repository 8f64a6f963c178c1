import { WHOLE } from '../../decide/origin/phrases.js';
import type { Notes, Stream } from '../../decide/origin/types.js';
import { recordKind, type Transaction } from '../../store/types.js';
import { type ExposureScope, type ScopeState, SUMMARY } from './summary.js';

interface Layout {
  /** The letters that a hash is packed in. */
  readonly width: number;
  /** A page is closed at this size. The open one is rewritten for each note, so it should fit one page of the database. */
  readonly pageSize: number;
  /** The most that the stream takes, in all. */
  readonly capacity: number;
  /** How many closed pages are kept. Later ones replace the oldest. */
  readonly kept: number;
}

const UNBOUNDED = Number.POSITIVE_INFINITY;
const keptWhole = (hashes: number): Layout => ({
  width: WHOLE,
  pageSize: 1536,
  capacity: hashes * WHOLE,
  kept: UNBOUNDED,
});

export const LAYOUT: Readonly<Record<Stream, Layout>> = {
  heard: keptWhole(500_000),
  results: keptWhole(1_000_000),
  written: keptWhole(1_000_000),
  sensitive: keptWhole(250_000),
  fetched: keptWhole(1_000_000),
  // A value that has been dropped from these only brings a prompt back.
  links: { width: WHOLE, pageSize: 1536, capacity: UNBOUNDED, kept: 128 },
  // Nearly every call adds to these, so their pages are small. Their tokens decide nothing, so 36 bits of each will do.
  sighted: { width: 6, pageSize: 640, capacity: UNBOUNDED, kept: 128 },
};

/** What a note counts for besides its hashes, so that the number of notes is bounded too. */
const NOTE_OVERHEAD = 72;

/** One stored part of a stream. Notes are only ever added, and only to the open page. */
export interface Page<S extends Stream> {
  readonly scope: string;
  readonly epoch: string;
  readonly number: number;
  readonly notes: readonly Notes[S][];
  /** The notes on earlier pages, and their size. */
  readonly before: readonly [count: number, size: number];
  readonly size: number;
}

const PAGE = recordKind<Page<Stream>>('exposure_page', ({ scope }) => ({ owner: { kind: SUMMARY.name, key: scope } }));

const keyOf = (scope: ExposureScope, stream: Stream, number?: number): string =>
  `${stream}:${number === undefined ? 'open' : number % LAYOUT[stream].kept}:${scope.key}`;

export function openPage<S extends Stream>({ store, scope, summary }: ScopeState, stream: S): Page<S> {
  const page = store.get(PAGE, keyOf(scope, stream)) as Page<S> | undefined;
  const { epoch } = summary;
  return page?.epoch === epoch ? page : { scope: scope.key, epoch, number: 0, notes: [], before: [0, 0], size: 0 };
}

export function closedPage<S extends Stream>({ store, scope, summary }: ScopeState, stream: S, number: number) {
  const page = store.get(PAGE, keyOf(scope, stream, number)) as Page<S> | undefined;
  return page?.epoch === summary.epoch && page.number === number ? page : undefined;
}

export const noteCount = ({ before, notes }: Page<Stream>): number => before[0] + notes.length;

function sizeOf(note: Notes[Stream]): number {
  const values = 'values' in note && note.values;
  const ofValues = values ? values.fields.reduce((sum, [path]) => sum + path.length, sizeOf(values)) : 0;
  return note.tokens.length + ('supplied' in note ? note.supplied.length : 0) + ofValues + NOTE_OVERHEAD;
}

/** Adds a note, at the cost of one record for most. False if the stream has no room for it. */
export function append<S extends Stream>(state: ScopeState<Transaction>, stream: S, note: Notes[S]): boolean {
  const { capacity, pageSize } = LAYOUT[stream];
  const { store: tx, scope } = state;
  const open = openPage(state, stream);
  const size = open.size + sizeOf(note);
  const total = open.before[1] + size;
  if (total > capacity) return false;
  const page = { ...open, notes: [...open.notes, note], size };
  if (size < pageSize) tx.put(PAGE, keyOf(scope, stream), page);
  else {
    tx.put(PAGE, keyOf(scope, stream, page.number), page);
    const before = [noteCount(page), total] as const;
    tx.put(PAGE, keyOf(scope, stream), { ...open, number: open.number + 1, notes: [], before, size: 0 });
  }
  return true;
}
