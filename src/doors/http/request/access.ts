import { sha256 } from '../../../base/digest.js';
import { GateError } from '../../../base/errors.js';
import { BadCredential, type Caller, checkStillValid, OPERATOR_TENANT } from '../identity/caller.js';
import { consoleCaller } from '../identity/console-sessions.js';
import type { Service } from '../service.js';
import { cookieIn } from './cookies.js';
import type { Holder, HttpContext, Route } from './route.js';

const HOLDERS: Record<Holder, string> = {
  agent: "an agent's token",
  session: 'a token that is bound to a session',
  approver: 'an approver',
  auditor: 'an auditor',
  bridge: "a bridge's token",
};

export async function authenticate(service: Service, http: HttpContext, { raw }: Route): Promise<Caller> {
  const { headers, socket } = http.env.incoming;
  const key = raw && (headers['x-api-key'] ?? headers['api-key']);
  const authorization = headers.authorization ?? (key ? `Bearer ${key}` : undefined);
  if (authorization === undefined) return byCookie(service, http);
  try {
    if (!/^bearer /i.test(authorization)) throw new BadCredential('`Authorization` must be `Bearer` and a token');
    const caller = await service.bearer.verify(authorization.slice('bearer '.length).trim());
    await checkStillValid(service.gate, caller);
    return caller;
  } catch (error) {
    throw await service.failures.note(error, 'bearer', socket.remoteAddress);
  }
}

async function byCookie({ gate }: Service, http: HttpContext): Promise<Caller> {
  const cookie = cookieIn({ gate, http }, 'session');
  const caller = cookie ? await consoleCaller(gate, cookie) : undefined;
  if (!caller)
    throw new GateError('unauthenticated', 'send `Authorization: Bearer` with a token from `gatelatch token`');
  await checkStillValid(gate, caller);
  const { method, headers } = http.env.incoming;
  if (method === 'GET' || method === 'HEAD' || sha256(String(headers['x-csrf-token'])) === caller.csrfDigest)
    return caller;
  throw new GateError('csrf_failed', 'a request by cookie needs the `X-CSRF-Token` that signing in gave');
}

export function authorize({ who, operator }: Route, caller: Caller, id: string): void {
  const holder = caller.session === undefined ? caller.access : 'session';
  if (who !== 'anyone' && !who.includes(holder)) {
    const wanted = who.map((each) => HOLDERS[each]).join(' or ');
    throw new GateError('forbidden', `this is for ${wanted}, not for ${HOLDERS[holder]}`);
  }
  if (holder === 'session' && id !== '' && id !== caller.session)
    throw new GateError('forbidden', 'this token is bound to another session');
  if (operator && caller.principal.tenant !== OPERATOR_TENANT)
    throw new GateError('forbidden', `this is for the tenant that runs the service, \`${OPERATOR_TENANT}\``);
}
