import type { Objection } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import type { UrlSettings } from '../../policy/schema/urls.js';
import type { Reading } from '../types.js';
import { type AddressClass, rangeMatcher } from './addresses.js';
import { type Host, hostMatcher, hostOf } from './hosts.js';

export type UrlKind = ReturnType<typeof createUrlKind>;

const MAX_URL_LENGTH = 65_536;
const MAX_HOST_LENGTH = 254;
/** Parsers disagree on where the host ends when it holds one of these, so another program might go elsewhere. */
const AMBIGUOUS_HOST = /^https?:(?!\/\/[^/\\])|^https?:\/\/[^/?#]*[\\\s]/i;

const ADVICE: Readonly<Record<Exclude<AddressClass, 'public'>, string>> = {
  loopback: 'this machine (`urls.allowLoopback`)',
  private: 'on a private network (`urls.privateHosts`, `urls.allowRanges`)',
  'link-local': 'a link-local address (`urls.allowRanges`)',
  metadata: "a cloud's metadata service",
  'fake-ip': 'in the range that fake-IP proxies hand out (behind one, add `198.18.0.0/15` to `urls.allowRanges`)',
  reserved: 'a reserved address (`urls.allowRanges`)',
};

const refusal = (code: string, message: string): Objection => ({ code, message, risk: 'critical' });
export const portOf = (url: URL): number => Number(url.port || (url.protocol === 'https:' ? 443 : 80));
const unusable = (code: string, problem: string): Reading => ({
  objections: [refusal(code, `${problem} A whole http or https URL, such as \`https://example.com/\`, is accepted.`)],
});

export function createUrlKind(settings: UrlSettings = {}) {
  const { allowHosts = [], allowRanges = [] } = settings;
  const isAllowed = hostMatcher(allowHosts);
  const isDenied = hostMatcher(settings.denyHosts);
  const mayBePrivate = hostMatcher(settings.privateHosts);
  const inAllowedRange = rangeMatcher(allowRanges);
  const isAllowedAddress = rangeMatcher(allowRanges.filter((range) => !range.includes('/')));

  function reachable({ addressClass, address }: Host, named: Host, port: number): boolean {
    // A wide range must not take in the metadata service by accident.
    if (addressClass === 'metadata') return address !== undefined && isAllowedAddress(address);
    if (addressClass === 'loopback' && settings.allowLoopback) return true;
    if (addressClass === 'private' && mayBePrivate(named, port)) return true;
    return address !== undefined && inAllowedRange(address);
  }

  /** `host` is the `named` host itself, or an address that it resolved to. */
  function vet(host: Host, named: Host, port: number): Objection | undefined {
    const denied = isDenied(host, port);
    if (!denied && (host.addressClass === 'public' || reachable(host, named, port))) return undefined;
    const subject = host === named ? `\`${host.name}\`` : `\`${named.name}\` resolves to \`${host.name}\`, which`;
    if (denied || host.addressClass === 'public') {
      return refusal('url_denied_host', `${subject} is on the list of refused hosts (\`urls.denyHosts\`).`);
    }
    const found = refusal('url_not_public', `${subject} is ${ADVICE[host.addressClass]}. Public hosts are accepted.`);
    return host.addressClass === 'private' && settings.privateNetwork === 'ask' ? { ...found, risk: 'high' } : found;
  }

  function unlisted(host: Host, port: number): Objection | undefined {
    if (allowHosts.length === 0 || isAllowed(host, port)) return undefined;
    const accepted = allowHosts.slice(0, 20).join(', ') + (allowHosts.length > 20 ? ' and more' : '');
    return refusal('url_unlisted_host', `\`${host.name}:${port}\` is not in \`urls.allowHosts\`: ${accepted}.`);
  }

  return {
    /** Judges a URL by its text alone. It asks no resolver. */
    read(value: string): Reading {
      if (value.length > MAX_URL_LENGTH)
        return unusable('url_invalid', `The URL is over ${MAX_URL_LENGTH} characters.`);
      const url = URL.parse(value);
      if (!url) return unusable('url_invalid', `\`${visible(value.slice(0, 200))}\` is not a URL.`);
      if (url.protocol !== 'http:' && url.protocol !== 'https:') {
        return unusable('url_scheme', `The scheme \`${url.protocol.slice(0, 40)}\` is refused.`);
      }
      if (url.hostname.length > MAX_HOST_LENGTH) return unusable('url_invalid', 'The host name is too long.');
      if (AMBIGUOUS_HOST.test(value.trim())) return unusable('url_invalid', 'The host can be read in two ways.');
      const host = hostOf(url.hostname);
      const found = [vet(host, host, portOf(url)), unlisted(host, portOf(url))].filter((entry) => entry !== undefined);
      return {
        objections: found[0]?.risk === 'critical' ? [found[0]] : found,
        normalised: url.href,
        addresses: [url.href],
      };
    },
    /** Judges one address that the URL's host resolved to. */
    vetAnswer: (url: URL, address: string) => vet(hostOf(address), hostOf(url.hostname), portOf(url)),
  };
}
