import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import { GateError } from '../../../base/errors.js';
import type { ServerSettings } from '../../../policy/schema/server.js';
import type { RouteRequest } from './route.js';

/** Refuses a name that the operator has not given, as DNS rebinding brings, and a request from another site's page. */
export function checkSite({ host = '', origin }: IncomingHttpHeaders, { url, hosts }: ServerSettings = {}): void {
  const name = host.replace(/:\d+$/, '').toLowerCase();
  const isKnown =
    name === 'localhost' ||
    isIP(name.startsWith('[') ? name.slice(1, -1) : name) !== 0 ||
    hosts?.some((each) => each.toLowerCase() === name) ||
    (url !== undefined && new URL(url).hostname === name);
  if (!isKnown) throw new GateError('host_refused', 'this host name is in neither `server.url` nor `server.hosts`');
  if (origin === undefined || origin === `http://${host}` || origin === `https://${host}`) return;
  if (url === undefined || origin !== new URL(url).origin)
    throw new GateError('origin_refused', 'pages of other origins may not use this service');
}

/** Where the client reaches the service, with no slash at the end. */
export const originOf = ({ gate, http }: Pick<RouteRequest, 'gate' | 'http'>): string =>
  new URL(gate.policy.document.server?.url ?? http.req.url).origin;
