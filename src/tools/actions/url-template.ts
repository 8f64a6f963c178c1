import { fillText, placeholdersIn, scalarText, solePlaceholder, type Values } from './placeholders.js';

export interface UrlTemplate {
  readonly origin: URL;
  readonly segments: readonly string[];
  /** Each `key=value` as written. */
  readonly query: readonly string[];
  readonly placeholders: readonly string[];
}

const PARTS = /^(https?:\/\/[^/?#\\]+)((?:\/[^?#]*)?)(?:\?([^#]*))?$/i;
/** Proxies and frameworks may decode a path before they route it, some of them twice, so encoding is not enough. */
const LEAVES_SEGMENT = /[/\\\p{Cc}]|%(?:2e|2f|5c|25)/iu;
/** Empty, or dots alone. Servlet containers ignore what follows a `;`. */
const NAMES_NOTHING = /^(?:\.|%20)*(?:$|;|%3B)/;

export const queryKey = (pair: string): string => pair.split('=', 1)[0] ?? '';

/** Throws the problem in words, without the URL, which may hold a secret. */
export function parseUrlTemplate(text: string): UrlTemplate {
  const [, authority = '', path = '', search] = PARTS.exec(text) ?? [];
  if (/[{}]/.test(authority)) throw new Error('has a placeholder in its host, which must be fixed');
  if (!URL.canParse(authority)) throw new Error('must be an http or https URL with no fragment');
  const origin = new URL(authority);
  if (origin.username || origin.password) throw new Error('holds credentials: put them in `token` or `headers`');

  const segments = path.split('/').slice(1);
  const query = search ? search.split('&') : [];
  if (query.some((pair) => /[{}]/.test(queryKey(pair))))
    throw new Error('has a placeholder in the name of a query value');
  const parts = [...segments, ...query];
  if (parts.some((part) => /[{}]/.test(fillText(part, () => ''))))
    throw new Error('has a brace that is no placeholder');
  return { origin, segments, query, placeholders: parts.flatMap(placeholdersIn) };
}

/** The request's path and query. */
export function fillUrl(template: UrlTemplate, values: Values): string {
  const path = template.segments.map((segment) => fillSegment(segment, values)).join('/');
  const query = template.query.flatMap((pair) => fillPair(pair, values)).join('&');
  // Values are encoded by now: what is left is the policy's own text, such as a path in Chinese.
  return `/${path}${query && `?${query}`}`.replace(/[^!-~]+/g, encodeURIComponent);
}

function fillSegment(segment: string, values: Values): string {
  const [first] = placeholdersIn(segment);
  if (first === undefined) return segment;
  const filled = fillText(segment, values, (value, name) => {
    if (value === '' || LEAVES_SEGMENT.test(value.normalize('NFKC'))) throw notASegment(name);
    return encodeURIComponent(value);
  });
  if (NAMES_NOTHING.test(filled)) throw notASegment(first);
  return filled;
}

const notASegment = (name: string): Error =>
  new Error(`\`${name}\` must be one path segment: not empty, not only dots, with no slash or control character`);

/** A value that is a sole placeholder is dropped if its argument was left out, and repeated for a list. */
function fillPair(pair: string, values: Values): string[] {
  const key = queryKey(pair);
  const name = solePlaceholder(pair.slice(key.length + 1));
  if (name === undefined) return [fillText(pair, values, encodeURIComponent)];
  return [values(name) ?? []].flat().map((value) => `${key}=${encodeURIComponent(scalarText(name, value))}`);
}
