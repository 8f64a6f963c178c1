// Frameworks put summaries, tool output and sub-agents' prompts into user messages. The gate knows such a message by a
// sentence in it that a model or a tool wrote earlier for the same caller. Only digests are kept.
import { sha256 } from '../../base/digest.js';
import type { DoorRecords } from '../../gate/door-records.js';

/** A shorter piece may well be the user's own words too. */
const SHORTEST = 24;
/** From each end of a text. */
const NOTED = { characters: 2000, pieces: 3 };
const CHECKED = { characters: 100_000, pieces: 1000 };
const SENTENCE_END = /[.!?:;,](?=\s|$)|[<>"`。！？：；，]|\\n/;
const TOOL_OUTPUT = /<(untrusted:|tool_(response|result|output)\b|function_results?\b)|^Observation:/m;

const ends = <Part>(parts: readonly Part[], count: number): readonly Part[] =>
  parts.length > 2 * count ? [...parts.slice(0, count), ...parts.slice(-count)] : parts;

/** Its sentences, and its lines too, since a text may have only short sentences. */
function piecesOf(text: string, { characters, pieces }: typeof NOTED): readonly string[] {
  const part = text.length > 2 * characters ? `${text.slice(0, characters)}\n${text.slice(-characters)}` : text;
  const all = part.split('\n').flatMap((line) => [...line.split(SENTENCE_END), line].map((piece) => piece.trim()));
  // Three bytes of another script say about as much as three letters.
  return ends([...new Set(all.filter((piece) => Buffer.byteLength(piece) >= SHORTEST))], pieces);
}

const nameOf = (piece: string): string => `wrote:${sha256(piece)}`;

/** A piece that is `prompted` stood in the system prompt already, so it says nothing of a later one. */
export type Mark = readonly [name: string, origin: 'prompted' | 'new'];

/** What to note for these texts, but for what only repeats the user. */
export function machineMarks(texts: readonly string[], userTexts: readonly string[], prompt: string): Mark[] {
  const pieces = texts.flatMap((text) => piecesOf(text, NOTED));
  return pieces
    .filter((piece) => !userTexts.some((said) => said.includes(piece)))
    .map((piece) => [nameOf(piece), prompt.includes(piece) ? 'prompted' : 'new']);
}

export function noteMachineText(records: DoorRecords, marks: readonly Mark[], session: string): void {
  for (const [name, origin] of marks) if (!records.get(name)) records.set(name, origin, session);
}

/** Whether a system prompt holds a summary, or other text from an earlier conversation. */
export const holdsMachineText = (records: DoorRecords, prompt: string): boolean =>
  piecesOf(prompt, CHECKED).some((piece) => records.get(nameOf(piece)) === 'new');

export const isMachineText = (records: DoorRecords, text: string): boolean =>
  TOOL_OUTPUT.test(text) || piecesOf(text, CHECKED).some((piece) => records.get(nameOf(piece)));
