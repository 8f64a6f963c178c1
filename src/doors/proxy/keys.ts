// An upstream's real keys, which the program must not learn.
import type { UpstreamSettings } from '../../policy/schema/proxy.js';

/** A shorter one may be a placeholder, such as `ollama`, which ordinary text holds too. */
const SHORTEST = 12;
export const KEY_NAME = /key|token|auth|secret/i;
const MASK = '[key]';

export function keysOf({ apiKey = '', headers = {} }: UpstreamSettings): string[] {
  const more = Object.entries(headers).flatMap(([name, value]) => (KEY_NAME.test(name) ? value : []));
  return [apiKey, ...more.map((value) => value.replace(/^\w+ +/, ''))].filter(Boolean);
}

export const isLong = ({ length }: string): boolean => length >= SHORTEST;

export const withoutKeys = (text: string, keys: readonly string[], mask = MASK): string =>
  keys.reduce((rest, key) => rest.replaceAll(key, mask), text);

/** Where the text ends in what may be the start of a key. Its length if it does not. */
function openKeyAt(text: string, keys: readonly string[]): number {
  const longest = Math.max(0, ...keys.map(({ length }) => length));
  let at = Math.max(0, text.length - longest);
  while (at < text.length && !keys.some((key) => key.startsWith(text.slice(at)))) at++;
  return at;
}

/** The same bytes without the keys, even one that is split between two chunks. */
export async function* chunksWithoutKeys(
  chunks: AsyncIterable<Buffer>,
  keys: readonly string[],
): AsyncGenerator<Buffer> {
  let held = '';
  for await (const chunk of chunks) {
    const text = withoutKeys(held + chunk.toString('latin1'), keys);
    const end = openKeyAt(text, keys);
    held = text.slice(end);
    yield Buffer.from(text.slice(0, end), 'latin1');
  }
  if (held) yield Buffer.from(held, 'latin1');
}
