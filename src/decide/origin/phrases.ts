/** Stands between two texts, so that no phrase runs from one into the next. */
export const GAP = 0;
/** The letters that hold a whole hash. */
export const WHOLE = 9;

const FIRST_LETTER = 59;
/** An index costs about as much to build as this many searches without one. */
const SEARCHES_BEFORE_INDEX = 64;
/** More than the letters in any one note. */
const NOTE_SPAN = 2 ** 26;

const decoder = new TextDecoder();

/** Writes each hash as `width` letters, lowest bits first, so that a run of them can be searched for as text. */
export function packed(hashes: readonly number[], width = WHOLE): string {
  const letters = new Uint8Array(hashes.length * width);
  let end = 0;
  for (const hash of hashes) {
    let bits = hash | 0;
    for (let index = 0; index < width; index++, bits >>>= 6) {
      if (index === 5) bits = Math.floor(hash / 2 ** 30);
      letters[end++] = FIRST_LETTER + (bits & 63);
    }
  }
  return decoder.decode(letters);
}

const lowBitsOf = (hash: number): number => hash & (2 ** 30 - 1);

function lowBitsAt(text: string, offset: number): number {
  let bits = 0;
  for (let index = 0; index < 5; index++) bits |= (text.charCodeAt(offset + index) - FIRST_LETTER) << (index * 6);
  return bits;
}

/**
 * Finds runs of hashed tokens in notes. A process that asks a few times, as a hook does, searches them as they are.
 * One that keeps asking gets an index, and then pays the same however many notes there are.
 */
export class Phrases<Note extends { readonly tokens: string }> {
  readonly #notes: Note[] = [];
  readonly #places = new Map<number, number[]>();
  #indexed = 0;
  #searches = 0;

  constructor(private readonly width = WHOLE) {}

  get isEmpty(): boolean {
    return this.#notes.length === 0;
  }

  add(note: Note): void {
    this.#notes.push(note);
  }

  /** The oldest note that holds the phrase and that `accepts` takes. */
  first(phrase: readonly number[], accepts: (note: Note) => boolean = () => true): Note | undefined {
    if (phrase.length === 0 || this.isEmpty) return undefined;
    if (++this.#searches > SEARCHES_BEFORE_INDEX) return this.#lookUp(phrase, accepts);
    const wanted = packed(phrase, this.width);
    return this.#notes.find((note) => note.tokens.includes(wanted) && accepts(note));
  }

  /** The position of the newest note that holds a token, or -1. */
  lastPosition(token: number): number {
    const wanted = packed([token], this.width);
    return this.#notes.findLastIndex((note) => note.tokens.includes(wanted));
  }

  /** Tries only the places of the phrase's rarest token. */
  #lookUp(phrase: readonly number[], accepts: (note: Note) => boolean): Note | undefined {
    while (this.#indexed < this.#notes.length) this.#index(this.#indexed++);
    let rarest: readonly number[] = [];
    let lead = 0;
    for (const [index, token] of phrase.entries()) {
      const places = this.#places.get(lowBitsOf(token));
      if (!places) return undefined;
      if (index > 0 && rarest.length <= places.length) continue;
      rarest = places;
      lead = index * this.width;
    }
    const wanted = packed(phrase, this.width);
    for (const place of rarest) {
      const note = this.#notes[Math.floor(place / NOTE_SPAN)] as Note;
      const start = (place % NOTE_SPAN) - lead;
      if (start >= 0 && note.tokens.startsWith(wanted, start) && accepts(note)) return note;
    }
    return undefined;
  }

  #index(position: number): void {
    const { tokens } = this.#notes[position] as Note;
    for (let offset = 0; offset < tokens.length; offset += this.width) {
      const bits = lowBitsAt(tokens, offset);
      const place = position * NOTE_SPAN + offset;
      const places = this.#places.get(bits);
      if (places) places.push(place);
      else this.#places.set(bits, [place]);
    }
  }
}
