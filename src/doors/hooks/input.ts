import { readSync } from 'node:fs';

const MOST_EVENT_BYTES = 64 * 1024 * 1024;
const CHUNK_BYTES = 64 * 1024;

/** Reads without `process.stdin`, whose streams take milliseconds to load. */
export function standardInput(): string {
  const buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  const chunks: Buffer[] = [];
  for (let length = 0; length <= MOST_EVENT_BYTES; ) {
    const read = readSync(0, buffer);
    if (read === 0) return Buffer.concat(chunks).toString();
    chunks.push(Buffer.from(buffer.subarray(0, read)));
    length += read;
  }
  throw new Error(`the event is over ${MOST_EVENT_BYTES} bytes`);
}
