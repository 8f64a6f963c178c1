// One of the servers of the proxy suite: the scripted upstream, or the gate in front of it. It tells its parent where it listens.
import { startUpstream } from '../../test/proxy/upstream.js';
import { NO_LIMITS, scratch } from '../measure.mjs';

process.once('disconnect', () => process.exit());
const [kind, upstream] = process.argv.slice(2);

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
    const text = `Order ${count} left the depot on time, and should arrive within the week. `.repeat(3);
    return { id, text, calls: [], pause: body.model === 'held' ? pause : undefined };
  };
  process.send({ url: `${(await startUpstream({ next, keepsRequests: false })).url}/v1` });
} else {
  const { createGate, serveGate } = await import('../../dist/index.js');
  const limits = { ...NO_LIMITS, run: { ...NO_LIMITS.run, tokens: 1e12 } };
  const policy = { limits, tools: { lookup: { effect: 'read' } }, proxy: { upstreams: { model: { url: upstream } } } };
  const server = await serveGate(await createGate({ policy, store: `${scratch()}/gate.db` }), { port: 0 });
  const { token } = await server.token({ subject: 'bench', roles: ['agent'] });
  process.on('message', () => {
    globalThis.gc();
    const { heapUsed, external } = process.memoryUsage();
    process.send(heapUsed + external);
  });
  process.send({ url: `${server.url}/proxy/model`, headers: { authorization: `Bearer ${token}` } });
}
