// Small contents are stored many to a blob, since flushing 50,000 files one by one would take minutes.
import { writeFileSync } from 'node:fs';
import { sha256 } from '../base/digest.js';
import { type Blobs, contentOf } from './blobs.js';

/** Content in the store: a blob of its own, or `bytes` of the blob `pack` from `offset`. */
export interface Stored {
  readonly hash: string;
  readonly bytes: number;
  readonly pack?: string;
  readonly offset?: number;
}

/** From this size content has its own blob, which is shared with every equal file. */
export const LARGE_BYTES = 1024 * 1024;
const PACK_BYTES = 4 * LARGE_BYTES;

export const blobOf = ({ hash, pack }: Stored): string => pack ?? hash;

export class Packer {
  #waiting: { data: Buffer; stored: { pack?: string } }[] = [];
  #bytes = 0;

  constructor(private readonly blobs: Blobs) {}

  /** The result is complete only after the next `flush`, which names its pack. `earlier` may be the same content. */
  async add(data: Buffer, earlier?: Stored): Promise<Stored> {
    const whole = { hash: sha256(data), bytes: data.length };
    if (earlier?.hash === whole.hash) return { ...whole, pack: earlier.pack, offset: earlier.offset };
    if (data.length >= LARGE_BYTES) {
      await this.blobs.keep([{ ...whole, write: (fd) => writeFileSync(fd, data) }]);
      return whole;
    }
    const stored = { ...whole, pack: undefined, offset: this.#bytes };
    this.#waiting.push({ data, stored });
    this.#bytes += data.length;
    if (this.#bytes >= PACK_BYTES) await this.flush();
    return stored;
  }

  async flush(): Promise<void> {
    if (this.#waiting.length === 0) return;
    const pack = contentOf(Buffer.concat(this.#waiting.map(({ data }) => data)));
    for (const { stored } of this.#waiting) stored.pack = pack.hash;
    this.#waiting = [];
    this.#bytes = 0;
    await this.blobs.keep([pack]);
  }
}

/** Undefined if it is gone or damaged. */
export function readStored(blobs: Blobs, stored: Stored): Buffer | undefined {
  const data = blobs.readPart(blobOf(stored), stored.offset ?? 0, stored.bytes);
  return data && sha256(data) === stored.hash ? data : undefined;
}

/** Whether content is there and undamaged, in its pack or else by itself. It is copied to the descriptor `copy`. */
export async function isIntact(blobs: Blobs, stored: Stored, copy?: number): Promise<boolean> {
  const packed = stored.pack === undefined ? undefined : readStored(blobs, stored);
  if (packed && copy !== undefined) writeFileSync(copy, packed);
  return packed !== undefined || blobs.intact(stored.hash, copy);
}
