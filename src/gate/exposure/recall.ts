import { Phrases } from '../../decide/origin/phrases.js';
import type { Heard, OriginState, ResultLabel, Source } from '../../decide/origin/types.js';
import type { View } from '../../store/types.js';
import {
  type Head,
  NOTES,
  type Notes,
  noteCount,
  noteKey,
  type Scope,
  SIGHTING,
  SIGHTINGS_KEPT,
  type Stream,
  sightingCode,
  unpack,
} from './records.js';

/** What the indexes of all scopes may take in one process. The one in use is always kept. */
const CACHE_BYTES = 64 * 2 ** 20;
const BYTES_PER_HASH = 80;
const BYTES_PER_SCOPE = 2048;

/** Indexes over one epoch's notes. Notes never change, so an index can only be behind, never wrong. */
class Indexes {
  readonly heard: Heard = { phrases: new Phrases(), stems: new Set() };
  readonly results = new Phrases<ResultLabel>();
  /** For each piece, the first write that held it. */
  readonly written = new Map<number, number>();
  readonly sensitive = new Map<number, Source>();
  readonly taken: Record<Stream, number> = { heard: 0, results: 0, written: 0, sensitive: 0 };
  bytes = BYTES_PER_SCOPE;
}

const TAKE: { readonly [S in Stream]: (indexes: Indexes, note: Notes[S], position: number) => void } = {
  heard({ heard }, note) {
    heard.phrases.add(unpack(note.tokens), undefined);
    for (const stem of unpack(note.stems)) heard.stems.add(stem);
  },
  results({ results }, { tokens, supplied, writesBefore }) {
    results.add(unpack(tokens), { supplied: new Set(unpack(supplied)), writesBefore });
  },
  written({ written }, note, position) {
    for (const piece of unpack(note.pieces)) if (!written.has(piece)) written.set(piece, position);
  },
  sensitive({ sensitive }, note) {
    for (const piece of unpack(note.pieces)) if (!sensitive.has(piece)) sensitive.set(piece, note.source);
  },
};

function firstSighting(
  view: View,
  scope: Scope,
  head: Head,
  phrases: readonly (readonly number[])[],
): Source | undefined {
  const wanted = phrases.map((phrase) => phrase.slice(0, 32).map(sightingCode));
  const kept = Math.min(head.sightings, SIGHTINGS_KEPT);
  for (let position = head.sightings - kept; position < head.sightings; position++) {
    const sighting = view.get(SIGHTING, noteKey(scope, position % SIGHTINGS_KEPT));
    if (sighting && wanted.some((codes) => codes.every((code) => sighting.tokens.includes(code))))
      return sighting.source;
  }
  return undefined;
}

/** Makes the function that reads a scope's state. It keeps the indexes of recent scopes, and catches up at each read. */
export function createRecall(): (view: View, scope: Scope, head: Head) => OriginState {
  const cache = new Map<string, Indexes>();
  let cachedBytes = 0;

  function indexesOf(head: Head): Indexes {
    const known = cache.get(head.epoch);
    const indexes = known ?? new Indexes();
    const hashes = Object.values(head.streams).reduce((sum, [, size]) => sum + size, 0);
    const bytes = BYTES_PER_SCOPE + hashes * BYTES_PER_HASH;
    cachedBytes += bytes - (known?.bytes ?? 0);
    indexes.bytes = bytes;
    cache.delete(head.epoch);
    for (const [epoch, oldest] of cachedBytes > CACHE_BYTES ? cache : []) {
      cache.delete(epoch);
      cachedBytes -= oldest.bytes;
      if (cachedBytes <= CACHE_BYTES) break;
    }
    cache.set(head.epoch, indexes);
    return indexes;
  }

  return (view, scope, head) => {
    let loaded: Indexes | undefined;
    const indexes = (): Indexes => {
      loaded ??= indexesOf(head);
      return loaded;
    };
    const tried = new Set<Stream>();

    /** Says whether the stream is whole. Every note is asked for even after a gap, so that a store can fetch them together. */
    function catchUp<S extends Stream>(stream: S): boolean {
      const { taken } = indexes();
      const count = noteCount(head, stream);
      for (let position = tried.has(stream) ? count : taken[stream]; position < count; position++) {
        const note = view.get(NOTES[stream], noteKey(scope, position));
        if (note?.epoch !== head.epoch || position !== taken[stream]) continue;
        TAKE[stream](indexes(), note, position);
        taken[stream]++;
      }
      tried.add(stream);
      return taken[stream] >= count;
    }

    return {
      exposed: head.exposed,
      suspicious: head.suspicious,
      get full() {
        return head.full || !catchUp('sensitive');
      },
      key: head.key,
      heard() {
        catchUp('heard');
        return indexes().heard;
      },
      results() {
        catchUp('results');
        return indexes().results;
      },
      wasWritten: (piece, writes) =>
        writes > 0 && (!catchUp('written') || (indexes().written.get(piece) ?? writes) < writes),
      sensitive() {
        catchUp('sensitive');
        return indexes().sensitive;
      },
      firstSighting: (phrases) => firstSighting(view, scope, head, phrases),
    };
  };
}
