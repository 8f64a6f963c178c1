import { type HashKey, hashOf } from './hash.js';
import { percentDecoded } from './spellings.js';
import { atomsOf } from './tokens.js';
import type { OriginState, Source } from './types.js';

/** A longer value is kept in pieces of this length, so that a part of it is found too. */
const PIECE = 12;

/** Hashes of a sensitive value, without its case, spaces and punctuation. */
export function sensitivePieces(key: HashKey, value: string): number[] {
  const letters = atomsOf(value).join('');
  if (letters.length < 2) return [];
  const pieces = [hashOf(key, letters.slice(-PIECE))];
  for (let start = 0; start + PIECE < letters.length; start += PIECE)
    pieces.push(hashOf(key, letters, start, start + PIECE));
  return pieces;
}

/** Below this length a value counts only as whole words: `123` is in too many numbers. */
const SHORTEST_INSIDE_WORD = 6;

/** The result whose sensitive value a text carries, however it is spaced or percent-encoded. */
export function sensitiveSource(state: OriginState, text: string): Source | undefined {
  const known = state.notes('sensitive');
  if (!known || known.isEmpty) return undefined;
  const atoms = atomsOf(text.replace(/(?:%[\da-f]{2})+/gi, (escapes) => percentDecoded(escapes)));
  const letters = atoms.join('');
  const isEdge = new Uint8Array(letters.length + 1);
  let edge = 0;
  isEdge[0] = 1;
  for (const atom of atoms) {
    edge += atom.length;
    isEdge[edge] = 1;
  }
  for (let start = 0; start < letters.length; start++) {
    for (let end = start + 2; end <= Math.min(start + PIECE, letters.length); end++) {
      if (end - start < SHORTEST_INSIDE_WORD && !(isEdge[start] && isEdge[end])) continue;
      const note = known.first([hashOf(state.key, letters, start, end)]);
      if (note) return note.source;
    }
  }
  return undefined;
}
