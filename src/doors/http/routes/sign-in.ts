import { z } from 'zod';
import { GateError } from '../../../base/errors.js';
import { BadCredential, describeCaller, NoRole } from '../identity/caller.js';
import { CONSOLE_SECONDS, endReplaced, providerLink, signIn } from '../identity/console-sessions.js';
import { cookieIn, setCookie } from '../request/cookies.js';
import { empty, json } from '../request/replies.js';
import { EVERYONE, PEOPLE, type RouteRequest, route } from '../request/route.js';
import { originOf } from '../request/site.js';
import * as shapes from './shapes.js';

const ATTEMPT_SECONDS = 600;
const CALLBACK = '/auth/oidc/callback';

type AnonymousRequest = RouteRequest<unknown, undefined>;

/** Runs one step of the OpenID Connect flow. It runs in a browser, so a failure redirects to the sign-in page, which keeps `next`. */
async function oidcStep(
  { gate, service, http }: AnonymousRequest,
  next: string,
  step: (provider: NonNullable<ReturnType<typeof providerOf>>) => Promise<Response>,
): Promise<Response> {
  const provider = providerOf(gate);
  if (!provider) throw new GateError('not_found', 'the policy has no `server.oidc`');
  try {
    return await step(provider);
  } catch (thrown) {
    const error = await service.failures.note(thrown, 'oidc', http.env.incoming.socket.remoteAddress);
    if (!(error instanceof GateError)) throw error;
    if (error.code === 'provider_unavailable') service.log.error({ problem: error.message }, 'sign-in is not possible');
    const code = ['too_many_failures', 'provider_unavailable'].includes(error.code) ? error.code : 'sign_in_failed';
    const told = new URLSearchParams({ error: error instanceof NoRole ? error.kind : code, next });
    return empty(303, { location: `/#/sign-in?${told}` });
  }
}

const providerOf = (gate: AnonymousRequest['gate']) => gate.policy.document.server?.oidc;

export const signInRoutes = [
  route(
    'GET /v1/me',
    { summary: 'See who the credential names', who: [...EVERYONE, 'bridge'], reply: shapes.me },
    ({ caller }) => describeCaller(caller),
  ),
  route(
    'GET /auth/methods',
    { summary: 'See how one can sign in to the console', who: 'anyone', reply: z.looseObject({ oidc: z.boolean() }) },
    ({ gate, service }) => ({ oidc: providerOf(gate) !== undefined, help: service.signInHelp }),
  ),
  route(
    'POST /auth/link',
    {
      summary: "Spend a one-time link's code on a console session",
      who: 'anyone',
      input: z.strictObject({ code: z.string().max(512) }),
      reply: shapes.me.extend({ csrf: z.string() }),
    },
    async (request) => {
      const { gate, service, http, input } = request;
      const { caller, cookie, csrf } = await signIn(gate, input.code).catch(async (error: unknown) => {
        throw await service.failures.note(error, 'link', http.env.incoming.socket.remoteAddress);
      });
      await endReplaced(gate, cookieIn(request, 'session'));
      return json({ ...describeCaller(caller), csrf }, setCookie(request, 'session', cookie, CONSOLE_SECONDS));
    },
  ),
  route('POST /auth/sign-out', { summary: 'End a console session', who: PEOPLE }, async (request) => {
    const { credential, principal, csrfDigest } = request.caller;
    if (csrfDigest) await request.gate.credentials.revoke(credential, principal, 'signin.ended');
    return empty(204, setCookie(request, 'session'));
  }),
  route(
    'GET /auth/oidc/start',
    {
      summary: 'Go to the OpenID Connect provider',
      who: 'anyone',
      input: z.strictObject({
        next: z.string().max(1000).default('/').describe("The console's page to come back to."),
      }),
      reply: 'redirect',
    },
    (request) => {
      const next = /^\/(?!\/)/.test(request.input.next) ? request.input.next : '/';
      return oidcStep(request, next, async (provider) => {
        const { begin } = await import('../identity/oidc.js');
        const { url, attempt } = await begin(provider, originOf(request) + CALLBACK);
        const kept = new URLSearchParams({ ...attempt, next }).toString();
        return empty(303, { location: url, ...setCookie(request, 'attempt', kept, ATTEMPT_SECONDS) });
      });
    },
  ),
  route(`GET ${CALLBACK}`, { summary: 'Come back from the provider', who: 'anyone', reply: 'redirect' }, (request) => {
    const { gate, http } = request;
    const kept = new URLSearchParams(cookieIn(request, 'attempt'));
    const { state, nonce, verifier, next = '/' } = Object.fromEntries(kept);
    return oidcStep(request, next, async (provider) => {
      if (!state || !nonce || !verifier) throw new BadCredential('this browser began no sign-in, or took too long');
      const { complete } = await import('../identity/oidc.js');
      const answer = new URL(http.req.url).searchParams;
      const claims = await complete(provider, originOf(request) + CALLBACK, answer, { state, nonce, verifier });
      const link = await providerLink(gate, claims);
      return empty(303, { location: `${link}?next=${encodeURIComponent(next)}`, ...setCookie(request, 'attempt') });
    });
  }),
];
