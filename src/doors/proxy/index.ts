import type { IncomingMessage, ServerResponse } from 'node:http';
import { LRUCache } from 'lru-cache';
import type { Approval } from '../../approvals/types.js';
import { fingerprintOf } from '../../base/digest.js';
import { GateError } from '../../base/errors.js';
import { outboundDispatcher } from '../../base/outbound.js';
import { suggest } from '../../base/suggest.js';
import type { Principal } from '../../base/types.js';
import type { OpenGate } from '../../gate/api.js';
import type { Session } from '../../gate/session-api.js';
import type { UpstreamSettings } from '../../policy/schema/proxy.js';
import type { Api } from './apis/api.js';
import { chat } from './apis/chat.js';
import { messages } from './apis/messages.js';
import { responses } from './apis/responses.js';
import { Conversation } from './conversation.js';
import { Downstream } from './downstream.js';
import { answer, screenedHistory } from './exchange.js';
import { checkRoute, forward, spendsTokens } from './other-routes.js';
import { UpstreamError } from './rounds.js';
import { returnedHeaders, Upstream } from './upstream.js';

/** With the group `history`, the route takes a model's request and answers with a count or a summary of it. */
const APIS: readonly (readonly [RegExp, Api])[] = [
  [/\/chat\/completions$/, chat],
  [/\/responses(?<history>\/input_tokens|\/compact)?$/, responses],
  [/^(?!.*\/threads\/).*\/messages(?<history>\/count_tokens)?$/, messages],
];
const CONVERSATIONS = { max: 1000, ttl: 300_000 };

export interface ProxyRequest {
  readonly incoming: IncomingMessage;
  readonly outgoing: ServerResponse;
  readonly body: Buffer;
  readonly caller: { readonly principal: Required<Principal>; readonly agent?: string; readonly credential: string };
  /** The session that the request or its token names. */
  readonly session?: string;
  /** Opens a session of the caller's: that of this id, or a new one. */
  open(id?: string): Promise<Session>;
  /** Aborts when the program leaves or shutdown begins. */
  leave(): AbortSignal;
  /** Told of a fault that is not the program's. */
  onFault(error: unknown): void;
}

export interface ProxyOptions {
  /** Besides the policy's, which win. */
  readonly upstreams?: Readonly<Record<string, UpstreamSettings>>;
  readonly onPending?: (approval: Approval) => void;
}

export interface ModelProxy {
  /** Answers a request for `/proxy/UPSTREAM/…`. */
  handle(request: ProxyRequest): Promise<void>;
  close(): Promise<void>;
}

/** The path as any server might read it, so that no spelling of a model's route passes for another route. */
function routeOf(path: string): string {
  const [written = ''] = path.split('?');
  const route = written.replace(/%([\da-f]{2})/gi, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));
  if (/(^|\/)\.\.?(\/|$)|[\\;#?%]/.test(route)) throw new GateError('invalid_input', 'the path is not a plain one');
  return route.toLowerCase().replace(/\/+/g, '/').replace(/\/$/, '');
}

export async function createProxy(
  gate: OpenGate,
  { upstreams: more, onPending }: ProxyOptions = {},
): Promise<ModelProxy> {
  const dispatcher = await outboundDispatcher();
  const conversations = new LRUCache<string, Conversation>(CONVERSATIONS);

  function settingsOf(name: string): UpstreamSettings {
    const upstreams = { ...more, ...gate.policy.document.proxy?.upstreams };
    if (Object.hasOwn(upstreams, name)) return upstreams[name] as UpstreamSettings;
    throw new GateError(
      'not_found',
      `\`proxy.upstreams\` has no \`${name}\`; ${suggest(name, Object.keys(upstreams))}`,
    );
  }

  async function dispatch(request: ProxyRequest, downstream: Downstream): Promise<void> {
    const { incoming, body, caller, session: named, leave } = request;
    const { method = '', url = '', headers } = incoming;
    const [, name = '', path = ''] = /^\/proxy\/([^/?]*)(.*)$/.exec(url) ?? [];
    const route = routeOf(path);
    const upstream = new Upstream(dispatcher, settingsOf(name), incoming, path, downstream.left);
    const [pattern, api] = (method === 'POST' && APIS.find(([each]) => each.test(route))) || [];
    const payerOf = (id: string | undefined) => (spendsTokens(method, route) ? request.open(id) : undefined);
    if (!pattern || !api) {
      checkRoute(method, route, body);
      return forward({ upstream, downstream, body, isScanned: true, payer: await payerOf(named) });
    }

    const records = gate.doorRecords(caller.principal, caller.agent);
    const keyOf = (id: string): string => JSON.stringify([caller.credential, caller.principal, id]);
    async function conversation(id: string | undefined, root: string | undefined): Promise<Conversation> {
      const known = id === undefined ? undefined : conversations.get(keyOf(id));
      if (known) return known;
      const session = await request.open(id);
      const opened = new Conversation(gate, session, records, root ?? session.id);
      conversations.set(keyOf(session.id), opened);
      return opened;
    }
    const isRetry = Number(headers['x-stainless-retry-count']) > 0;
    const given = { gate, api, body, upstream, downstream, records, named, isRetry, leave, onPending, conversation };
    if (!pattern.exec(route)?.groups?.history) return answer(given);
    const shared = `histories-${fingerprintOf([caller.principal.subject, caller.agent ?? null]).slice(0, 16)}`;
    const screened = await screenedHistory(given, named ?? shared);
    const payer = await payerOf(named ?? screened.session);
    await forward({ upstream, downstream, body: screened.body, isScanned: false, payer });
  }

  return {
    async handle(request) {
      const { outgoing } = request;
      const left = new AbortController();
      outgoing.once('close', () => outgoing.writableFinished || left.abort());
      const downstream = new Downstream(outgoing, left.signal);
      try {
        await dispatch(request, downstream);
      } catch (error) {
        if (left.signal.aborted) return;
        if (error instanceof UpstreamError)
          downstream.fail(error.reply.statusCode, error.body, returnedHeaders(error.reply));
        else if (downstream.refuse(error) >= 500) request.onFault(error);
      }
    },
    close: () => dispatcher.destroy(),
  };
}
