import {
  type CompleteRequestParams,
  INVALID_PARAMS,
  ProtocolError,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { callTool } from './call-tool.js';
import { advertised } from './capabilities.js';
import { redacted } from './content.js';
import { type Exchange, legacyExchange } from './exchange.js';
import type { Gateway } from './gateway.js';
import { atMost, type Fields, IDENTITY, type Message } from './protocol.js';
import { inServerSpan } from './spans.js';
import { relay } from './upstream/relay.js';

type Work = (params: Fields, exchange: Exchange) => Promise<Fields>;

const LOG_LEVELS = ['debug', 'info', 'notice', 'warning', 'error', 'critical', 'alert', 'emergency'];

/** The SDK server that answers for a gateway. It keeps no state, so a modern client over HTTP gets one per request. */
export function serverFor(gateway: Gateway): Server {
  const { catalog, resources, prompts, upstreams, input, rounds } = gateway;
  const { era } = gateway.context;
  const capabilities = advertised(upstreams);
  const server = new Server(IDENTITY, { capabilities, instructions: gateway.instructions });

  // The SDK has validated each request by its method. The cast only spares this file a type for each.
  const handle = (method: string, handler: (request: Message, context: ServerContext) => Promise<Fields>): void =>
    server.setRequestHandler(method as 'ping', (request: Message, context) => {
      const { _meta: meta, id: requestId } = context.mcpReq;
      const name = method === 'tools/call' ? String(request.params?.name) : undefined;
      const tool = name && catalog.find(catalog.nameInGate(name)) ? name : undefined;
      const operation = { method, tool, meta, requestId, sessionId: context.sessionId };
      return gateway.track(() => inServerSpan(operation, () => handler(request, context)));
    });
  const answer = (method: string, work: Work): void =>
    handle(method, ({ params = {} }, { mcpReq }) => work(params, legacyExchange(mcpReq)));
  /** For the requests in which a server or the gate may ask the client for input. */
  const handleInteractive = (method: string, work: Work): void => {
    if (era === 'legacy') answer(method, work);
    else {
      handle(method, (request, { mcpReq }) =>
        rounds.serve(request, mcpReq, (exchange) =>
          input.sendDeferred(exchange).then(() => work(request.params ?? {}, exchange)),
        ),
      );
    }
  };
  /** The servers' pages are joined, so the gateway hands out no cursor. */
  const list = (method: string, whole: () => Promise<Fields>): void =>
    answer(method, async ({ cursor }) => {
      if (cursor) throw new ProtocolError(INVALID_PARAMS, 'Unknown cursor: the first page holds the whole list.');
      return whole();
    });

  list('tools/list', async () => ({ tools: await catalog.list() }));
  handleInteractive('tools/call', async (params, exchange) => {
    const name = catalog.nameInGate(params.name as string);
    const result = await callTool(gateway, name, params.arguments, exchange);
    const served = catalog.find(name);
    if (served && capabilities.resources) resources.noteLinks(served.upstream, result.content);
    return server.projectCallToolResult(result as never, served?.tool.outputSchema);
  });

  if (capabilities.resources) {
    list('resources/list', () => resources.list('resources'));
    list('resources/templates/list', () => resources.list('resourceTemplates'));
    handleInteractive('resources/read', ({ uri }, exchange) => resources.read(uri as string, exchange));
    answer('resources/subscribe', async ({ uri }) => {
      if (!resources.isSubscribed(uri as string)) await resources.subscribe(uri as string);
      return {};
    });
    answer('resources/unsubscribe', ({ uri }) => resources.unsubscribe(uri as string).then(() => ({})));
  }
  if (capabilities.prompts) {
    list('prompts/list', () => prompts.list());
    handleInteractive('prompts/get', (params, exchange) =>
      prompts.get(params.name as string, params.arguments as Fields, exchange),
    );
  }
  if (capabilities.completions) {
    answer('completion/complete', (params, exchange) => complete(gateway, params as CompleteRequestParams, exchange));
  }
  if (era === 'legacy') {
    server.use('logging/setLevel', async (request, context, next) => {
      const level = String(request.params?.level);
      if (LOG_LEVELS.includes(level))
        await atMost(1000, Promise.all(upstreams.map((upstream) => upstream.setLogLevel(level))));
      return next(request, context);
    });
    server.setNotificationHandler('notifications/roots/list_changed', () => {
      for (const upstream of upstreams) upstream.rootsChanged();
    });
  }
  return server;
}

async function complete(
  gateway: Gateway,
  { _meta, ...params }: CompleteRequestParams,
  exchange: Exchange,
): Promise<Fields> {
  const { ref } = params;
  const read =
    ref.type === 'ref/prompt'
      ? await gateway.prompts.requestFor(ref.name, params.context?.arguments)
      : await gateway.resources.requestFor(ref.uri);
  const upstream = await gateway.readables.ifAllowed(read);
  if (!upstream?.capabilities?.completions) return { completion: { values: [] } };
  const renamed = ref.type === 'ref/prompt' && { name: read.args._prompt };
  const request = { method: 'completion/complete', params: { ...params, ref: { ...ref, ...renamed } } };
  return (await redacted(gateway.context.gate, await relay(upstream, request, exchange))) as Fields;
}
