const SHORTEST_RUN = 24;

const IN_ALPHABET = new Uint8Array(128);
for (const character of 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/') {
  IN_ALPHABET[character.charCodeAt(0)] = 1;
}

function inAlphabet(text: string, position: number): boolean {
  const code = text.charCodeAt(position);
  return code < 128 && IN_ALPHABET[code] === 1;
}

const sample = Buffer.alloc(18);

/** Whether a run starts as text does: ASCII or whole UTF-8 characters, and no control characters. */
function startsAsText(run: string, encoding: BufferEncoding): boolean {
  const length = sample.write(run.slice(0, 36), encoding);
  let broken = 0;
  for (let index = 0; index < length; index++) {
    const byte = sample[index] ?? 0;
    if (byte < 9 || (byte > 13 && byte < 32) || byte > 0xf4) return false;
    if (byte >= 0xc0 && ((sample[index + 1] ?? 0x80) & 0xc0) !== 0x80) broken++;
  }
  return length >= 12 && broken === 0;
}

/** The text that the runs of base64 and hex in a text stand for. Binary data is left out. */
export function decodeRuns(text: string): string {
  const pieces: Buffer[] = [];
  let previousEnd = Number.NEGATIVE_INFINITY;
  // A run of the least length covers one of these probes, so most of an ordinary text is never read.
  for (let probe = SHORTEST_RUN - 1; probe < text.length; probe += SHORTEST_RUN) {
    if (!inAlphabet(text, probe)) continue;
    let start = probe;
    while (start > 0 && inAlphabet(text, start - 1)) start--;
    while (probe < text.length && inAlphabet(text, probe)) probe++;
    if (probe - start < SHORTEST_RUN) continue;
    const run = text.slice(start, probe);
    const encoding = /^[\da-f]{24}/i.test(run) ? 'hex' : 'base64';
    if (!startsAsText(run, encoding)) continue;
    // Lines of one block are joined; separate runs are not.
    if (start - previousEnd > 2) pieces.push(Buffer.from('\n'));
    pieces.push(Buffer.from(run, encoding));
    previousEnd = probe;
  }
  return pieces.length === 0 ? '' : Buffer.concat(pieces).toString();
}
