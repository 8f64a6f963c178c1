import ipaddr from 'ipaddr.js';
import { isLoopback } from '../../base/loopback.js';

export type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type AddressClass = 'public' | 'loopback' | 'private' | 'link-local' | 'metadata' | 'fake-ip' | 'reserved';

/** The first match wins. The unspecified addresses count as loopback, which is where connecting to them leads. */
const CLASSES: readonly (readonly [AddressClass, string])[] = [
  ['metadata', '169.254.169.254 169.254.170.2 169.254.170.23 169.254.0.23 100.100.100.200 168.63.129.16 192.0.0.192'],
  ['metadata', 'fd00:ec2::254 fd00:ec2::23 fd20:ce::254 fd00:c1::a9fe:a9fe'],
  ['loopback', '0.0.0.0 ::'],
  ['private', '10.0.0.0/8 172.16.0.0/12 192.168.0.0/16 100.64.0.0/10 fc00::/7 fec0::/10'],
  ['link-local', '169.254.0.0/16 fe80::/10'],
  ['fake-ip', '198.18.0.0/15'],
  [
    'public',
    '192.0.0.9 192.0.0.10 2001:1::1 2001:1::2 2001:1::3 2001:3::/32 2001:4:112::/48 2001:20::/28 2001:30::/28',
  ],
  ['reserved', '0.0.0.0/8 192.0.0.0/24 192.0.2.0/24 192.88.99.0/24 198.51.100.0/24 203.0.113.0/24 224.0.0.0/3'],
  ['reserved', '2001::/23 2001:db8::/32 3fff::/20'],
  // All of IPv6 outside 2000::/3 is unassigned or special, and so stays reserved.
  ['public', '0.0.0.0/0 2000::/3'],
];

export function rangeMatcher(ranges: readonly string[]): (address: Address) => boolean {
  let parsed: [Address, number][] | undefined;
  return (address) => {
    parsed ??= ranges.map((range) =>
      ipaddr.parseCIDR(range.includes('/') ? range : `${range}/${range.includes(':') ? 128 : 32}`),
    );
    return parsed.some(([base, bits]) => base.kind() === address.kind() && address.match(base, bits));
  };
}

const classes = CLASSES.map(([addressClass, ranges]) => ({ addressClass, holds: rangeMatcher(ranges.split(' ')) }));
const endsInIPv4 = rangeMatcher(['::ffff:0:0/96', '::ffff:0:0:0/96', '64:ff9b::/96', '::/96']);
const isSixToFour = rangeMatcher(['2002::/16']);
const isLocalIPv6 = rangeMatcher(['::/127']);

/** The address that a host stands for, if it is one. An IPv6 form that carries an IPv4 address gives that address. */
export function addressOf(host: string): Address | undefined {
  if (!host.includes(':')) return /^\d+\.\d+\.\d+\.\d+$/.test(host) ? ipaddr.IPv4.parse(host) : undefined;
  const address = ipaddr.IPv6.parse(host.replace(/^\[|\]$/g, ''));
  if (isSixToFour(address)) return new ipaddr.IPv4(address.toByteArray().slice(2, 6));
  if (endsInIPv4(address) && !isLocalIPv6(address)) return new ipaddr.IPv4(address.toByteArray().slice(12));
  return address;
}

export const classOf = (address: Address): AddressClass =>
  isLoopback(address.toString())
    ? 'loopback'
    : (classes.find(({ holds }) => holds(address))?.addressClass ?? 'reserved');
