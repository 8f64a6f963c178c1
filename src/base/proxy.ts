import { BlockList, isIP } from 'node:net';
import { GateError } from './errors.js';
import { isLoopback } from './loopback.js';

/** The variables that choose a proxy, in both spellings. A child process that makes requests needs them too. */
export const PROXY_VARIABLES = ['HTTPS_PROXY', 'HTTP_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]);

const variable = (name: string): string => (process.env[name.toLowerCase()] || process.env[name] || '').trim();
const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, '$1');

/** `range` is an address, or an address and a prefix length. */
function isInRange(address: string, range: string): boolean {
  const family = isIP(address);
  const longest = family === 4 ? 32 : 128;
  const [start = '', bits = String(longest)] = range.split('/');
  if (isIP(start) !== family || !/^\d+$/.test(bits) || Number(bits) > longest) return false;
  const type = family === 4 ? 'ipv4' : 'ipv6';
  const list = new BlockList();
  list.addSubnet(start, Number(bits), type);
  return list.check(address, type);
}

/** Whether one entry of `NO_PROXY` covers the URL. A name covers its subdomains, and is never resolved. */
function covers(entry: string, url: URL): boolean {
  if (entry === '*') return true;
  const [, name = entry, port] = /^([^:]+|\[.+\]):(\d+)$/.exec(entry) ?? [];
  if (port && port !== (url.port || (url.protocol === 'https:' ? '443' : '80'))) return false;
  const host = withoutBrackets(url.hostname);
  return isIP(host) ? isInRange(host, withoutBrackets(name)) : `.${host}`.endsWith(`.${name.replace(/^\*?\./, '')}`);
}

/** The proxy that the environment names for a URL. Loopback never has one: to a proxy it means another machine. */
export function proxyFor(url: URL): URL | undefined {
  const name = url.protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY';
  const value = variable(name);
  if (!value || isLoopback(url.hostname)) return undefined;
  const exceptions =
    variable('NO_PROXY')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? [];
  if (exceptions.some((entry) => covers(entry, url))) return undefined;
  const proxy = URL.parse(value.includes('://') ? value : `http://${value}`);
  if (proxy?.protocol === 'http:' || proxy?.protocol === 'https:') return proxy;
  // The value is not quoted, since it may hold a password.
  throw new GateError('bad_proxy', `\`${name}\` is not an http or https URL, such as \`http://proxy.example:3128\``);
}
