// One of the servers of the proxy suite: the scripted upstream or, in front of it, the gate or a plain proxy. It tells its
// parent where it listens.
import { createServer } from 'node:http';
import { startUpstream } from '../../test/proxy/upstream.js';
import { NO_LIMITS, scratch } from '../measure.mjs';

process.once('disconnect', () => process.exit());
const [kind, upstream] = process.argv.slice(2);

const eventOf = (delta, finish_reason = null) =>
  `data: ${JSON.stringify({ id: 'reply', object: 'chat.completion.chunk', model: 'mock', choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
const LONG_STREAM = {
  headers: { 'content-type': 'text/event-stream' },
  body: `${eventOf({ content: 'Order ' }).repeat(2000)}${eventOf({}, 'stop')}data: [DONE]\n\n`,
};

if (kind === 'upstream') {
  let count = 0;
  // A stream for the model `held` stays open until the parent says so.
  let release;
  let pause;
  const rearm = () => {
    release?.();
    pause = new Promise((resolve) => {
      release = resolve;
    });
  };
  rearm();
  process.on('message', rearm);
  const next = ({ body }) => {
    const id = `reply_${++count}`;
    if (body.model === 'calling')
      return { id, calls: [{ id: `call_${count}`, tool: 'lookup', args: { order: count } }] };
    if (body.model === 'long') return { raw: LONG_STREAM };
    const text = `Order ${count} left the depot on time, and should arrive within the week. `.repeat(3);
    return { id, text, calls: [], pause: body.model === 'held' ? pause : undefined };
  };
  process.send({ url: `${(await startUpstream({ next, keepsRequests: false })).url}/v1` });
} else if (kind === 'plain') {
  // The least that any proxy which reads a request and a whole reply has to do.
  const { request } = await import('undici');
  const server = createServer(async (incoming, outgoing) => {
    const asked = JSON.parse(Buffer.concat(await incoming.toArray()));
    const { body } = await request(upstream + incoming.url, { method: 'POST', body: JSON.stringify(asked) });
    if (asked.stream) body.pipe(outgoing);
    else outgoing.end(JSON.stringify(await body.json()));
  });
  server.listen(0, '127.0.0.1', () => process.send({ url: `http://127.0.0.1:${server.address().port}` }));
} else {
  const { createGate, serveGate } = await import('../../dist/index.js');
  const limits = { ...NO_LIMITS, run: { ...NO_LIMITS.run, tokens: 1e12 } };
  const policy = {
    limits,
    tools: { lookup: { effect: 'read' } },
    proxy: { upstreams: { model: { url: upstream, apiKey: 'key-of-the-upstream' } } },
  };
  const server = await serveGate(await createGate({ policy, store: `${scratch()}/gate.db` }), { port: 0 });
  const { token } = await server.token({ subject: 'bench', roles: ['agent'] });
  process.on('message', () => {
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    process.send(heapUsed + external);
  });
  process.send({ url: `${server.url}/proxy/model`, headers: { authorization: `Bearer ${token}` } });
}
