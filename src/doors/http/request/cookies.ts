import { parse, serialize } from 'hono/utils/cookie';
import type { RouteRequest } from './route.js';
import { originOf } from './site.js';

type Site = Pick<RouteRequest, 'gate' | 'http'>;
/** `attempt` must come back with the provider's redirect, which is a visit from another site. */
const SAME_SITE = { session: 'Strict', attempt: 'Lax' } as const;
type Purpose = keyof typeof SAME_SITE;

/** The port is in the name, so that two services on one host do not sign each other out. */
function nameOf(site: Site, purpose: Purpose): { name: string; secure: boolean } {
  const { protocol, port } = new URL(originOf(site));
  const secure = protocol === 'https:';
  return { name: `${secure ? '__Host-' : ''}gatelatch-${purpose}${port}`, secure };
}

export function cookieIn(site: Site, purpose: Purpose): string | undefined {
  const { name } = nameOf(site, purpose);
  return parse(site.http.env.incoming.headers.cookie ?? '', name)[name];
}

/** With no value, it removes the cookie. */
export function setCookie(site: Site, purpose: Purpose, value = '', maxAge = 0): { 'set-cookie': string } {
  const { name, secure } = nameOf(site, purpose);
  const attributes = { path: '/', httpOnly: true, sameSite: SAME_SITE[purpose], secure, maxAge };
  return { 'set-cookie': serialize(name, value, attributes) };
}
