import { LRUCache } from 'lru-cache';
import { Phrases } from '../../decide/origin/phrases.js';
import type { Notes, OriginState, Stream } from '../../decide/origin/types.js';
import { closedPage, LAYOUT, openPage, type Page } from './pages.js';
import type { ScopeState } from './summary.js';

/** What the indexes of all scopes may take in one process. The one in use is always kept. */
const CACHE_BYTES = 64 * 2 ** 20;
const BYTES_PER_LETTER = 10;
const BYTES_PER_READER = 1024;

/** The notes of one stream that this process has read. Notes are append-only, so they are safe to cache. */
class StreamReader<S extends Stream> {
  readonly phrases: Phrases<Notes[S]>;
  /** The page being read. `#taken` is how much of it has been read. */
  page: number;
  #taken = { notes: 0, size: 0 };
  bytes = BYTES_PER_READER;

  constructor(
    stream: S,
    readonly firstPage: number,
  ) {
    this.phrases = new Phrases(LAYOUT[stream].width);
    this.page = firstPage;
  }

  take({ number, notes, size }: Page<S>, isClosed: boolean): void {
    if (number !== this.page || notes.length < this.#taken.notes) return;
    for (const note of notes.slice(this.#taken.notes)) this.phrases.add(note);
    this.bytes += (size - this.#taken.size) * BYTES_PER_LETTER;
    this.#taken = isClosed ? { notes: 0, size: 0 } : { notes: notes.length, size };
    if (isClosed) this.page++;
  }
}

/** Makes the function that reads a scope's state. It keeps the notes of recent scopes, and catches up at each read. */
export function createStateReader(): (state: ScopeState) => OriginState {
  const readers = new LRUCache<string, StreamReader<Stream>>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ bytes }) => Math.min(bytes, CACHE_BYTES),
  });

  function load<S extends Stream>(state: ScopeState, stream: S): Phrases<Notes[S]> | undefined {
    const key = stream + state.summary.epoch;
    const open = openPage(state, stream);
    const { kept } = LAYOUT[stream];
    const oldest = Math.max(0, open.number - kept);
    const known = readers.get(key) as StreamReader<S> | undefined;
    // Where pages are replaced, a reader starts again once it has missed some, or holds twice what the store does.
    const reader =
      known && known.page >= oldest && known.firstPage >= oldest - kept ? known : new StreamReader(stream, oldest);
    // The cache measures an entry only when it is added, and this one is about to grow.
    readers.delete(key);
    // Every page is asked for even after a gap, so that a store can fetch them together.
    for (let number = reader.page; number < open.number; number++) {
      const page = closedPage(state, stream, number);
      if (page) reader.take(page, true);
    }
    reader.take(open, false);
    readers.set(key, reader);
    return reader.page >= open.number ? reader.phrases : undefined;
  }

  return (state) => {
    const loaded: { [S in Stream]?: Phrases<Notes[S]> } = {};
    const { exposed, suspicious, full, key } = state.summary;
    function notes<S extends Stream>(stream: S): Phrases<Notes[S]> | undefined {
      if (!(stream in loaded)) loaded[stream] = load(state, stream) as (typeof loaded)[S];
      return loaded[stream];
    }
    return { exposed, suspicious, full, key, notes };
  };
}
