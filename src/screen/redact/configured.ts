import { unescape as percentDecoded } from 'node:querystring';
import { redactionMarker } from '../markers.js';
import { withinBase64 } from './base64.js';
import { KINDS, type SecretRule } from './span.js';
import { looksRandom } from './values.js';

const SHORTEST = 6;
const STOCK_PASSWORD = /^(?:secrets?|password|tokens?|postgres|example|default|changeme)$/i;
const SAYS_SECRET = /secret|passw|token/i;
const NUMBER = /^[\d.:]{1,9}$|^v?\d+(?:\.\d+){1,3}(?::\d+)?$/;
/** One word, or a short name such as `acme-corp` or `ap-southeast-1`. */
const NAME = /^(?:[A-Z]?[a-z]{1,12}|[A-Z]{1,12}|(?=.{1,15}$)[a-z]+(?:[-_ /][a-z]+)+(?:-\d)?)$/;
const PATH = /^(?:~?\/|\.\.?\/|[A-Za-z]:[\\/])/;
const HOST_OR_MAILBOX = /^(?:[\w.+-]+@)?(?:localhost|(?:[a-z\d-]+\.)+[a-z]{2,12})(?::\d+)?$/;

/** Too common to redact: it would garble ordinary text, and the markers would reveal the value. */
const isTooCommon = (value: string): boolean =>
  value.length < SHORTEST || STOCK_PASSWORD.test(value) || KINDS.some((kind) => redactionMarker(kind).includes(value));

/** Base64 can start with a slash too. */
const isPath = (value: string): boolean => PATH.test(value) && !(/^[A-Za-z\d+/=]+$/.test(value) && looksRandom(value));

function isOrdinary(value: string): boolean {
  if (NUMBER.test(value) || HOST_OR_MAILBOX.test(value) || isPath(value)) return true;
  return NAME.test(value) && !SAYS_SECRET.test(value);
}

/** What is secret in a value. Of a URL that is its password and its random-looking parts, not its host. */
function secretParts(value: string): string[] {
  const url = /^[a-z][a-z\d+.-]*:\/\//i.test(value) && URL.canParse(value) ? new URL(value) : undefined;
  if (!url) return [value, value.replace(/^(?:bearer|basic|token|bot) /i, '')];
  const named = [...url.searchParams].filter(([name]) => /key|token|secret|passw|sig/i.test(name));
  const pieces = [url.username, ...url.pathname.split('/'), ...url.searchParams.values()];
  const parts = [
    url.password,
    percentDecoded(url.password),
    ...named.map(([, part]) => part),
    ...pieces.filter(looksRandom),
  ];
  return parts.some(Boolean) ? [value, ...parts] : [];
}

/** The forms in which a tool is likely to echo a secret. */
const spellings = (secret: string): string[] => [
  secret,
  JSON.stringify(secret).slice(1, -1),
  encodeURIComponent(secret),
  Buffer.from(secret).toString('base64').replace(/=+$/, ''),
  ...(secret.length < 2 * SHORTEST ? [] : withinBase64(secret)),
];

const partsOf = (values: readonly string[]): string[] =>
  values.flatMap((value) => secretParts(value.trim().toWellFormed()));

/** The texts to redact for what the gate was configured with: `values` may be secret, and `credentials` are. */
export function configuredSecrets(values: readonly string[], credentials: readonly string[]): string[] {
  const parts = [
    ...partsOf(values).filter((part) => !isOrdinary(part)),
    ...partsOf(credentials).filter((part) => !isPath(part)),
  ];
  return [...new Set(parts.filter((part) => !isTooCommon(part)).flatMap(spellings))];
}

export const exactRule = (secret: string): SecretRule => ({
  keywords: [secret.slice(0, SHORTEST).replace(/[A-Z]/g, (letter) => letter.toLowerCase())],
  overlaps: true,
  find: (text, start) =>
    text.startsWith(secret, start) ? { start, end: start + secret.length, kind: 'secret' } : undefined,
});
