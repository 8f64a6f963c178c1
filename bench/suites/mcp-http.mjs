// What each proxy adds to a call of one stdio server, over calling that server directly. The gate runs with all of its
// checks and its log on disk; the others check nothing. Each figure includes what HTTP costs the client.
import { added, closeAll, echo, large, onStdio, policyFor, SERVER } from '../mcp/calls.mjs';
import { file, node, onHttp, serve } from '../mcp/support.mjs';

async function httpClients() {
  const bin = (name) => file(`bench/node_modules/.bin/${name}`);
  const superFlags = ['--outputTransport', 'streamableHttp', '--stateful', '--logLevel', 'none'];
  const [ours, floor, mcpProxy, supergateway] = await Promise.all([
    serve(policyFor(0)),
    onHttp(([, port]) => [file('bench/mcp/bare-relay.mjs'), port, node, SERVER]),
    onHttp((port) => [bin('mcp-proxy'), ...port, '--host', '127.0.0.1', '--', node, SERVER]),
    onHttp((port) => [
      ...['--import', new URL('../mcp/loopback.mjs', import.meta.url).href, bin('supergateway')],
      ...[...port, ...superFlags, '--stdio', `"${node}" "${SERVER}"`],
    ]),
  ]);
  const modern = { pin: '2026-07-28' };
  return {
    legacy: {
      ours: await ours.connect(),
      floor: await floor.connect(),
      mcpProxy: await mcpProxy.connect(),
      supergateway: await supergateway.connect(),
    },
    modern: { oursModern: await ours.connect(modern), mcpProxyModern: await mcpProxy.connect(modern) },
  };
}

export default async function (report) {
  const say = (name, ours, against, goal) => report({ name, ours, unit: 'ms', against, goal });
  const direct = await onStdio(SERVER);
  const { legacy, modern } = await httpClients();
  const web = await added({ direct, ...legacy, ...modern }, echo, { warmUp: 2000, turn: 50 });
  say('added to a call over HTTP', web.ours, ['mcp-proxy', web.mcpProxy], { faster: 2 });
  say('added to a call over HTTP', web.ours, ['supergateway', web.supergateway], { faster: 2 });
  say('added to a call over HTTP', web.ours, ['a bare relay', web.floor]);
  say('added to a modern call over HTTP', web.oursModern, ['mcp-proxy', web.mcpProxyModern], { faster: 2 });
  const bulk = await added({ direct, ...legacy }, large, { turn: 1, rounds: 7 });
  say('added to a 5 MB result over HTTP', bulk.ours, ['the faster peer', Math.min(bulk.mcpProxy, bulk.supergateway)]);
  await closeAll({ direct, ...legacy, ...modern });
}
