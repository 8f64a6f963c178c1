import { isLoopback } from '../../base/loopback.js';
import { type Arg, HOLE } from './arg.js';
import type { Shell } from './types.js';

const SCHEME = /^[a-z][a-z\d+.-]{0,30}:\/\//i;
/** `user@host:path` or `host.name:path`, as git, scp and rsync take them. */
const REMOTE_PATH = /^(?:[^@/:\s]+@)?(\[[\da-f:.]+\]|[^@/:\s]+):/i;

const URL_HOST = /^(?:\w+:\/\/)?(?:[^/@\\?#]*@)?(\[[^\]]*\]|[^:/?]*)(:[\d\uFFFC]+)?(?:[/?]|$)/;

/** A port that the command computes could hold `@` and another host. One from a variable or a counter does not. */
export function isLoopbackUrl({ text, unknown }: Arg): boolean {
  const [, host = '', port = ''] = URL_HOST.exec(text) ?? [];
  return isLoopback(host) && !(unknown === 'computed' && port.includes(HOLE));
}

export const isRemotePath = (text: string): boolean => SCHEME.test(text) || REMOTE_PATH.test(text);

/** A URL that a program requests. Without a scheme it is taken for http, as curl and wget do. */
export function useUrl(arg: Arg, shell: Shell): void {
  const { findings } = shell;
  const url = SCHEME.test(arg.text) || /^file:/i.test(arg.text) ? arg.text : `http://${arg.text}`;
  if (isLoopbackUrl(arg)) {
    findings.reach('fetch', { local: true });
    const known =
      url
        .replace(/(?<=\/\/)[^/@]*@/, '')
        .replace(/:\d*\uFFFC[\d\uFFFC]*/, '')
        .split(HOLE, 1)[0] ?? '';
    if (!shell.remote) findings.include(shell.url.read(known));
    return;
  }
  findings.reach('fetch', { opaque: arg.unknown !== undefined });
  if (!arg.unknown) {
    findings.include(shell.url.read(url));
    return;
  }
  const known = url.slice(0, url.indexOf(HOLE));
  if (/\/\/[^/]+\//.test(known)) findings.include(shell.url.read(known));
}

/** A host that is reached by another protocol than http. It gets the checks of a URL all the same. */
export function useHost(arg: Arg, shell: Shell): void {
  const authority = arg.text.replace(SCHEME, '').split('/', 1)[0] ?? '';
  const place = authority.slice(authority.lastIndexOf('@') + 1);
  const bareIpv6 = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(place);
  const [, host = '', port = ''] = bareIpv6 ? ['', `[${place}]`] : (/^(\[[^\]]*\]|[^:]*)(:\d+$)?/.exec(place) ?? []);
  shell.findings.reach('fetch', { opaque: host.includes(HOLE) });
  if (host === '' || host.includes(HOLE)) return;
  shell.findings.address(host);
  // A name without a dot is usually an alias in the client's own settings, so it asks.
  const isAlias = !isLoopback(host) && /^(?!metadata$)[a-z][\w-]*$/i.test(host);
  for (const objection of shell.url.read(`http://${host}${port}/`).objections) {
    shell.findings.object(isAlias && objection.code === 'url_not_public' ? { ...objection, risk: 'high' } : objection);
  }
}

/** Where a repository or package comes from. Tells whether that is an address, rather than a name or a path. */
export function useSource(arg: Arg, shell: Shell): boolean {
  const web = /(?:^|[+@=\s])(https?:\/\/.*)/is.exec(arg.text)?.[1];
  if (web) useUrl({ ...arg, text: web }, shell);
  else if (/^(file|unix):/i.test(arg.text)) return false;
  else if (SCHEME.test(arg.text) || /^[\w.-]+@[\w.-]+\.[a-z\d]+:/i.test(arg.text)) useHost(arg, shell);
  else if (/^[\w-]+\.[\w.-]+:(?!:)/.test(arg.text)) useHost(arg, shell);
  else return false;
  return true;
}
