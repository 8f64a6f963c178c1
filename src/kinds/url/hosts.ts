import { isLoopback } from '../../base/loopback.js';
import { type Address, type AddressClass, addressOf, classOf } from './addresses.js';

const METADATA_NAME =
  /^(metadata|instance-data)(\.(.+\.)?internal)?$|^metadata\.(goog|tencentyun\.com|platformequinix\.com|packet\.net)$/;
/** Names that usually resolve to loopback: enough to refuse a URL, not enough to trust one. */
const LOOPBACK_ALIAS =
  /\.localhost$|(^|\.)(localtest|lvh)\.me$|^(localhost([46]|[46]?\.localdomain6?)|ip6-localhost|ip6-loopback)$/;
const PRIVATE_NAME = /^[^.]*$|\.(internal|local|localdomain|lan|home|corp|intranet|svc|home\.arpa)$/;
/** Public services whose names resolve to the address that they spell. */
const SPELT_ADDRESS = /(?:^|[.-])(\d{1,3}(?:[.-]\d{1,3}){3})\.(?:nip\.io|sslip\.io|xip\.io)$/;

export interface Host {
  /** Lower case, in Punycode, without a final dot. An address has one spelling. */
  readonly name: string;
  readonly address: Address | undefined;
  /** For a name, what the name alone tells. */
  readonly addressClass: AddressClass;
}

/** @param hostname As `URL` gives it, or an address from a resolver. */
export function hostOf(hostname: string): Host {
  let end = hostname.length;
  while (hostname[end - 1] === '.') end--;
  const name = hostname.slice(0, end);
  const address = addressOf(name);
  if (address) return { name: address.toString(), address, addressClass: classOf(address) };
  const digits = SPELT_ADDRESS.exec(name)?.[1];
  const spelt = digits && URL.parse(`http://${digits.replaceAll('-', '.')}`);
  return spelt ? { ...hostOf(spelt.hostname), name } : { name, address, addressClass: classOfName(name) };
}

function classOfName(name: string): AddressClass {
  if (METADATA_NAME.test(name)) return 'metadata';
  if (isLoopback(name) || LOOPBACK_ALIAS.test(name)) return 'loopback';
  return PRIVATE_NAME.test(name) ? 'private' : 'public';
}

export type HostMatcher = (host: Host, port: number) => boolean;

/** Entries are `name`, `*.name` (what lies below it) or `*`, each with an optional port. Loopback is one host. */
export function hostMatcher(entries: readonly string[] = []): HostMatcher {
  const matchers = entries.map((entry): HostMatcher => {
    const [, pattern = '', listedPort] = /^(.*?)(?::(\d+))?$/.exec(entry) ?? [];
    const matchesName = nameMatcher(pattern);
    return (host, port) => (listedPort === undefined || Number(listedPort) === port) && matchesName(host);
  });
  return (host, port) => matchers.some((matches) => matches(host, port));
}

function nameMatcher(pattern: string): (host: Host) => boolean {
  if (pattern === '*') return () => true;
  const listed = hostOf(new URL(`http://${pattern.replace(/^\*\./, '')}`).hostname);
  if (pattern.startsWith('*.')) return (host) => host.name.endsWith(`.${listed.name}`);
  return (host) =>
    host.name === listed.name || (listed.addressClass === 'loopback' && host.addressClass === 'loopback');
}
