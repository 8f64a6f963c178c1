// One of the two servers that the http suite loads. It tells its parent where it listens.
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { NO_LIMITS, scratch } from '../measure.mjs';

const lookup = async ({ order }) => ({ order, state: 'shipped' });
process.once('disconnect', () => process.exit());

if (process.argv[2] === 'bare') {
  const app = new Hono().post('/v1/sessions/:id/calls', async (c) =>
    c.json({ status: 'ok', value: await lookup((await c.req.json()).args) }),
  );
  serve({ fetch: app.fetch, hostname: '127.0.0.1', port: 0 }, ({ port }) => {
    process.send({ url: `http://127.0.0.1:${port}` });
  });
} else {
  const { createGate, serveGate } = await import('../../dist/index.js');
  const input = { type: 'object', properties: { order: { type: 'integer' }, note: { type: 'string' } } };
  const tools = { lookup: { input, effect: 'read', run: lookup }, update: { input, risk: 'low', run: lookup } };
  const gate = await createGate({ policy: { limits: NO_LIMITS }, tools, store: `${scratch()}/gate.db` });
  const server = await serveGate(gate, { port: 0, logLevel: 'warn' });
  const { token } = await server.token({ subject: 'bench', roles: ['agent'] });
  await gate.session({ id: 'bench', principal: { subject: 'bench' } });
  process.send({ url: server.url, token });
}
