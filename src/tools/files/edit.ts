import { GateError } from '../../base/errors.js';
import type { Screen } from '../../screen/types.js';
import { tooLarge } from './read.js';

export interface Edit {
  readonly path: string;
  readonly old: string;
  readonly new: string;
  readonly all?: boolean;
}

/** Where `old` stands. A match that cuts into a secret is none: it would let a caller guess the secret letter by letter. */
function placesOf(old: string, text: string, secrets: ReturnType<Screen['secretsIn']>): number[] {
  const hidden = new Uint8Array(text.length + 1);
  for (const { start, end } of secrets) hidden.fill(1, start + 1, end);
  const places: number[] = [];
  for (let at = text.indexOf(old); at >= 0; ) {
    const isWhole = !hidden[at] && !hidden[at + old.length];
    if (isWhole) places.push(at);
    at = text.indexOf(old, at + (isWhole ? old.length : 1));
  }
  return places;
}

/** A file's text after an edit. In a file with CRLF line ends, an edit may be written with LF. */
export function applyEdit(text: string, edit: Edit, screen: Screen, maxBytes: number) {
  const usesCrlf = text.includes('\r\n') && !/(?<!\r)\n/.test(text);
  const spelt = (part: string) => (usesCrlf ? part.replace(/\r?\n/g, '\r\n') : part);
  const [old, replacement] = [spelt(edit.old), spelt(edit.new)];
  const places = placesOf(old, text, screen.secretsIn(text, edit.path));
  if (places.length === 0) throw new GateError('not_found', `\`old\` does not occur in \`${edit.path}\``);
  if (places.length > 1 && !edit.all) {
    const advice = 'Quote more of the text around it, or set `all`';
    throw new GateError('ambiguous_edit', `\`old\` occurs ${places.length} times in \`${edit.path}\`. ${advice}`);
  }
  const bytes = Buffer.byteLength(text) + places.length * (Buffer.byteLength(replacement) - Buffer.byteLength(old));
  if (bytes > maxBytes) throw new GateError('file_too_large', tooLarge('The edited file', bytes, maxBytes));
  const kept = [-old.length, ...places].map((place, index) => text.slice(place + old.length, places[index]));
  return { content: kept.join(replacement), replaced: places.length };
}
