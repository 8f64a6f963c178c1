import { GateError } from '../../../base/errors.js';

const MOST_BYTES = 256 * 1024 * 1024;

/** One open request's share of what its credential may hold. */
export interface RequestSlot {
  /** Counts bytes of its body. Gives the refusal if there is no room for them. */
  take(bytes: number): GateError | undefined;
  leave(): void;
}

/** Bounds the requests that one credential has open, and the memory that their bodies take. */
export class OpenRequests {
  readonly #held = new Map<string, { count: number; bytes: number }>();

  constructor(
    private readonly most: number,
    private readonly what: string,
  ) {}

  enter(credential: string): RequestSlot {
    const held = this.#held.get(credential) ?? { count: 0, bytes: 0 };
    if (held.count >= this.most) throw tooMany(`${this.most} ${this.what}`);
    if (held.count++ === 0) this.#held.set(credential, held);
    let taken = 0;
    return {
      take(bytes) {
        taken += bytes;
        held.bytes += bytes;
        return held.bytes > MOST_BYTES ? tooMany(`requests of ${MOST_BYTES} bytes`) : undefined;
      },
      leave: () => {
        held.bytes -= taken;
        if (--held.count === 0) this.#held.delete(credential);
      },
    };
  }
}

const tooMany = (what: string): GateError =>
  new GateError('too_many_requests', `one token may have ${what} open at once`);
