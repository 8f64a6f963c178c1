import { isLoopback } from '../../base/loopback.js';
import { wildcardMatcher } from '../../base/wildcard.js';
import { couldBeFetched, hasScheme, linksIn } from './links.js';

/** An argument's `trusted` list. A `*` never reaches past the part of a value in which it stands. */
export type TrustedList = ReturnType<typeof compileTrustedList>;

const ONE_MAILBOX = /^[\w.+'-]+@[a-z\d.-]+$/i;
const ADDRESS_PATTERN = /^(?:([a-z]+):\/\/)?(\[[\da-f:]+\]|[^/:@\s]+)(?::(\d+|\*))?(\/.*)?$/i;
const NETWORK_SCHEMES = ['http:', 'https:', 'ws:', 'wss:', 'git:', 'ssh:', 'git+https:', 'git+ssh:'];
/** What would let a wildcard cover a second value, or climb out of a prefix. */
const ESCAPES = /[,;\r\n]|(?:^|[/\\])\.\.(?:[/\\]|$)/;

/** Undefined for an address that two parsers might read differently. */
function parse(address: string): URL | undefined {
  const text = address.includes('://') ? address : `https://${address}`;
  if (/[\s\\]|^[^/]*\/\/[^/]*[,;]/.test(text) || !URL.canParse(text)) return undefined;
  const url = new URL(text);
  const hidesHost = url.password !== '' || (url.username !== '' && url.username !== 'git');
  return hidesHost || !NETWORK_SCHEMES.includes(url.protocol) ? undefined : url;
}

export const isLoopbackAddress = (address: string): boolean => isLoopback(parse(address)?.hostname ?? '');

function addressMatcher(pattern: string): ((url: URL) => boolean)[] {
  const [, scheme, host, port, path] = ADDRESS_PATTERN.exec(pattern) ?? [];
  if (host === undefined) return [];
  // `https://a.com*` means the site, not every host that starts so.
  const site = host.replace(/(?<=[a-z])\*$/i, '');
  const hostMatches = wildcardMatcher([site.toLowerCase()]);
  const anyPath = scheme === undefined || site !== host || port === '*';
  const pathMatches = wildcardMatcher([path ?? (anyPath ? '*' : '/')]);
  const anyPort = port === '*' || (port === undefined && scheme === undefined);
  const portOf = (url: URL): string => url.port || (url.protocol === 'http:' ? '80' : '443');
  return [
    (url) =>
      (scheme === undefined || url.protocol === `${scheme.toLowerCase()}:`) &&
      hostMatches(url.hostname) &&
      (anyPort || (port === undefined ? url.port === '' : portOf(url) === port)) &&
      (path === undefined || !/\.\.%2f|%2f\.\.|%2e%2e/i.test(url.pathname)) &&
      pathMatches(url.pathname + url.search),
  ];
}

export function compileTrustedList(patterns: readonly string[]) {
  const exact = new Set(patterns);
  const isListed = (value: string): boolean => exact.has(value) || exact.has('*');
  const isMailPattern = (pattern: string): boolean => /^[^/]+@[^/:]+$/.test(pattern);
  const mailMatches = wildcardMatcher(patterns.filter(isMailPattern).map((pattern) => pattern.toLowerCase()));
  const nameMatches = wildcardMatcher(patterns.filter((pattern) => !isMailPattern(pattern)));
  let addressMatchers: ReturnType<typeof addressMatcher> | undefined;

  /** A URL or a bare host. */
  function hasAddress(address: string): boolean {
    if (isListed(address)) return true;
    const url = parse(address);
    addressMatchers ??= patterns.flatMap(addressMatcher);
    return url !== undefined && addressMatchers.some((matches) => matches(url));
  }

  function hasValue(value: string): boolean {
    if (isListed(value)) return true;
    if (ONE_MAILBOX.test(value)) return mailMatches(value.toLowerCase());
    if (ESCAPES.test(value)) return false;
    const isWeb = hasScheme(value) ? /^(?:http|ws)/i.test(value) : couldBeFetched(value);
    if (isWeb) return hasAddress(value);
    // A name or a locator such as `s3://bucket/key`, with no other address tucked into it.
    return nameMatches(value) && linksIn(value).every((link) => link === value);
  }

  return { hasValue, hasAddress, hasPath: wildcardMatcher(patterns) };
}

export const trustedMatcher = (patterns: readonly string[]): ((value: string) => boolean) =>
  compileTrustedList(patterns).hasValue;
