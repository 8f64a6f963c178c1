import { cutMarker } from './markers.js';
import { nameOfField, nameOfItem, secretHeader } from './redact/fields.js';
import type { Shape } from './shape.js';

export interface Caps {
  readonly bytes: number;
  readonly items: number;
  readonly depth: number;
  /** The most bytes of any one string. */
  readonly stringBytes: number;
}

/** How a copy redacts its strings, keys and fields. */
export interface Sanitizer {
  /** The first `keep` characters of a text, cleaned. */
  text(text: string, keep: number): string;
  /** A key, cleaned. */
  key(key: string): string;
  /** The marker that replaces this field's value, if the value must be redacted. */
  redactField(key: string, value: string | number): string | undefined;
  /** Whether all fields nested under this key are judged by this key. */
  covers?(key: string): boolean;
  /** Called when a cap cut something, or the schema dropped it. */
  onLoss?(code: 'shape.cut' | 'shape.dropped'): void;
}

type Fields = Record<string, unknown>;

// Other values count at about their size in JSON, so that the byte cap bounds them too.
const NOTE_BYTES = 32;
const SCALAR_BYTES = 4;
const PUNCTUATION_BYTES = 3;
/** A key up to this length is never cut. */
const SHORT_KEY = 64;
const encoder = new TextEncoder();

/** What JSON would make of an object, with a useful form for those that it would leave empty. */
function plainForm(value: object): unknown {
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Array.prototype) return value;
  if (value instanceof Uint8Array) return Buffer.from(value.buffer, value.byteOffset, value.byteLength).toString();
  if (value instanceof ArrayBuffer) return Buffer.from(value).toString();
  if ('toJSON' in value && typeof value.toJSON === 'function') return value.toJSON();
  if (prototype === Object.prototype) return value;
  if (value instanceof Error) return { ...value, name: value.name, message: value.message };
  if (value instanceof Set) return [...value];
  if (value instanceof Map) {
    const named = [...value.keys()].every((key) => typeof key === 'string');
    return named ? Object.fromEntries(value) : [...value];
  }
  if (value instanceof String || value instanceof Number || value instanceof Boolean) return value.valueOf();
  return value instanceof RegExp ? String(value) : value;
}

/** Makes well-formed, plain JSON of anything, within caps that all its copies share. Each cut leaves a marker. */
export class Copier {
  readonly #caps: Caps;
  readonly #sanitizer: Sanitizer;
  readonly #ancestors: object[] = [];
  /** The headers of the tables that are being copied, by their depth. */
  readonly #headers: (readonly unknown[] | undefined)[] = [];
  #bytesLeft: number;

  constructor(caps: Caps, sanitizer: Sanitizer) {
    this.#caps = caps;
    this.#sanitizer = sanitizer;
    this.#bytesLeft = caps.bytes;
  }

  text(text: string): string {
    const room = Math.max(0, Math.min(this.#bytesLeft, this.#caps.stringBytes));
    const bytes = Buffer.byteLength(text);
    this.#bytesLeft -= Math.min(bytes, room);
    if (bytes <= room) return this.#sanitizer.text(text.toWellFormed(), text.length);
    const { read, written } = encoder.encodeInto(text, new Uint8Array(room));
    return this.#sanitizer.text(text, read).toWellFormed() + this.#cut(`${bytes - written}-more-bytes`);
  }

  /** Gives `undefined` for what JSON leaves out. `key` is the value's field name. */
  value(value: unknown, shape?: Shape, key = ''): unknown {
    if (typeof value === 'object' && value !== null) return this.#object(value, shape, key);
    if (typeof value === 'bigint')
      return this.value(String(value), shape?.admits(Number(value)) ? undefined : shape, key);
    if (value === undefined || typeof value === 'function' || typeof value === 'symbol') return undefined;
    if (shape && !shape.admits(value)) return this.#mismatch();
    if (typeof value === 'string') return this.#redactedField(key, value) ?? this.text(value);
    this.#bytesLeft -= SCALAR_BYTES;
    if (typeof value !== 'number') return value;
    return Number.isFinite(value) ? (this.#redactedField(key, value) ?? value) : null;
  }

  #redactedField(key: string, value: string | number): string | undefined {
    const marker = this.#sanitizer.redactField(key, value);
    if (marker) this.#bytesLeft -= NOTE_BYTES;
    return marker;
  }

  #cut(what: string): string {
    this.#bytesLeft -= NOTE_BYTES;
    this.#sanitizer.onLoss?.('shape.cut');
    return cutMarker(what);
  }

  #mismatch(): string {
    return this.#cut('does-not-match-the-result-schema');
  }

  #object(value: object, shape: Shape | undefined, key: string): unknown {
    if (this.#ancestors.includes(value)) return this.#cut('circular');
    if (this.#ancestors.length >= this.#caps.depth) return this.#cut('nested-too-deep');
    this.#ancestors.push(value);
    try {
      const plain = plainForm(value);
      if (typeof plain !== 'object' || plain === null) return this.value(plain, shape, key);
      if (shape && !shape.admits(plain)) return this.#mismatch();
      this.#bytesLeft -= 2;
      return Array.isArray(plain) ? this.#list(plain, shape, key) : this.#record(plain as Fields, shape, key);
    } catch {
      return this.#cut('unreadable');
    } finally {
      this.#ancestors.pop();
    }
  }

  #member(holder: object, name: string | number, shape: Shape | undefined, key: string): unknown {
    this.#bytesLeft -= PUNCTUATION_BYTES;
    try {
      return this.value((holder as Fields)[name], shape, key);
    } catch {
      return this.#cut('unreadable');
    }
  }

  #list(list: readonly unknown[], shape: Shape | undefined, key: string): unknown[] {
    const copy: unknown[] = [];
    const length = list.length;
    const depth = this.#ancestors.length;
    const holder = this.#ancestors.at(-2);
    const header = Array.isArray(holder) ? this.#headers[depth - 1] : undefined;
    this.#headers[depth] = secretHeader(list, holder);
    while (copy.length < length && copy.length < this.#caps.items && this.#bytesLeft > 0) {
      const itemShape = shape?.member(list, copy.length);
      if (itemShape === false) break;
      copy.push(this.#member(list, copy.length, itemShape, nameOfItem(list, copy.length, key, header)) ?? null);
    }
    if (copy.length < length) copy.push(this.#cut(`${length - copy.length}-more-items`));
    return copy;
  }

  #record(record: Fields, shape: Shape | undefined, above: string): Fields {
    const isCovered = this.#sanitizer.covers?.(above);
    const copy: Fields = {};
    const keys = Object.keys(record);
    let seen = 0;
    for (const key of keys) {
      if (seen >= this.#caps.items || this.#bytesLeft <= 0) {
        copy[this.#cut(`${keys.length - seen}-more-fields`)] = null;
        break;
      }
      seen++;
      const fieldShape = shape?.member(record, key);
      if (fieldShape === false) {
        this.#bytesLeft--;
        this.#sanitizer.onLoss?.('shape.dropped');
        continue;
      }
      const cleaned = this.#key(key);
      // Two keys may be redacted to the same marker.
      const name = cleaned !== key && Object.hasOwn(copy, cleaned) ? `${cleaned}#${seen}` : cleaned;
      const value = this.#member(record, key, fieldShape, isCovered ? above : nameOfField(record, key, above));
      if (value !== undefined) setField(copy, name, value);
    }
    return copy;
  }

  #key(key: string): string {
    if (key.length > SHORT_KEY) return this.text(key);
    this.#bytesLeft -= key.length + PUNCTUATION_BYTES;
    return this.#sanitizer.key(key);
  }
}

/** Assigns an own field, also one named `__proto__`. */
function setField(record: Fields, name: string, value: unknown): void {
  if (name !== '__proto__') record[name] = value;
  else Object.defineProperty(record, name, { value, enumerable: true, writable: true, configurable: true });
}
