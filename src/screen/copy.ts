import { cutMarker } from './markers.js';

export interface Caps {
  readonly bytes: number;
  readonly items: number;
  readonly depth: number;
  /** The most bytes of any one string. */
  readonly stringBytes: number;
}

/** What a copy does with the texts that it meets. */
export interface Treatment {
  /** The first `keep` characters of a text, cleaned. */
  text(text: string, keep: number): string;
  /** What stands for a string or number under this key, if it may not be copied. */
  conceal(key: string, value: string | number): string | undefined;
  onCut?(): void;
}

/** The most that the note of a cut takes from a budget, so that a flood of notes runs out too. */
const NOTE_BYTES = 32;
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
  readonly #treatment: Treatment;
  readonly #ancestors: object[] = [];
  #bytesLeft: number;

  constructor(caps: Caps, treatment: Treatment) {
    this.#caps = caps;
    this.#treatment = treatment;
    this.#bytesLeft = caps.bytes;
  }

  text(text: string): string {
    const room = Math.max(0, Math.min(this.#bytesLeft, this.#caps.stringBytes));
    const bytes = Buffer.byteLength(text);
    this.#bytesLeft -= Math.min(bytes, room);
    if (bytes <= room) return this.#treatment.text(text.toWellFormed(), text.length);
    const { read, written } = encoder.encodeInto(text, new Uint8Array(room));
    return this.#treatment.text(text, read).toWellFormed() + this.#cut(`${bytes - written}-more-bytes`);
  }

  /** Gives `undefined` for what JSON leaves out. `key` is the name that the value stands under. */
  value(value: unknown, key = ''): unknown {
    switch (typeof value) {
      case 'string':
        this.#bytesLeft -= 2;
        return this.#treatment.conceal(key, value) ?? this.text(value);
      case 'number':
        this.#bytesLeft -= String(value).length;
        return Number.isFinite(value) ? (this.#treatment.conceal(key, value) ?? value) : null;
      case 'bigint':
        return this.value(String(value), key);
      case 'boolean':
        this.#bytesLeft -= 4;
        return value;
      case 'object':
        return value === null ? null : this.#object(value, key);
      default:
        return undefined;
    }
  }

  #cut(what: string): string {
    this.#bytesLeft -= NOTE_BYTES;
    this.#treatment.onCut?.();
    return cutMarker(what);
  }

  #object(value: object, key: string): unknown {
    if (this.#ancestors.includes(value)) return this.#cut('circular');
    if (this.#ancestors.length >= this.#caps.depth) return this.#cut('nested-too-deep');
    this.#ancestors.push(value);
    try {
      const plain = plainForm(value);
      if (typeof plain !== 'object' || plain === null) return this.value(plain, key);
      this.#bytesLeft -= 2;
      return Array.isArray(plain) ? this.#list(plain, key) : this.#record(plain as Record<string, unknown>);
    } catch {
      return this.#cut('unreadable');
    } finally {
      this.#ancestors.pop();
    }
  }

  #member(holder: object, name: string | number, key: string): unknown {
    this.#bytesLeft -= 1;
    try {
      return this.value((holder as Record<string, unknown>)[name], key);
    } catch {
      return this.#cut('unreadable');
    }
  }

  #list(list: readonly unknown[], key: string): unknown[] {
    const copy: unknown[] = [];
    const length = list.length;
    while (copy.length < length && copy.length < this.#caps.items && this.#bytesLeft > 0) {
      copy.push(this.#member(list, copy.length, key) ?? null);
    }
    if (copy.length < length) copy.push(this.#cut(`${length - copy.length}-more-items`));
    return copy;
  }

  #record(record: Record<string, unknown>): Record<string, unknown> {
    const copy: Record<string, unknown> = {};
    const keys = Object.keys(record);
    let done = 0;
    for (const key of keys) {
      if (done >= this.#caps.items || this.#bytesLeft <= 0) {
        copy[this.#cut(`${keys.length - done}-more-fields`)] = null;
        break;
      }
      done++;
      this.#bytesLeft -= 3;
      const cleaned = this.text(key);
      // Two keys may be redacted to the same marker.
      const name = cleaned !== key && Object.hasOwn(copy, cleaned) ? `${cleaned}#${done}` : cleaned;
      const value = this.#member(record, key, key);
      if (value !== undefined) setField(copy, name, value);
    }
    return copy;
  }
}

/** Assigns an own field, also one named `__proto__`. */
export function setField(record: Record<string, unknown>, name: string, value: unknown): void {
  if (name !== '__proto__') record[name] = value;
  else Object.defineProperty(record, name, { value, enumerable: true, writable: true, configurable: true });
}
