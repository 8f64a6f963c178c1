// What an HTTP action costs beside a bare `fetch` of the same loopback back end, and what channels add to a waiting call.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createGate } from '../../dist/index.js';
import { compare, NO_LIMITS, scratch } from '../measure.mjs';

const rows = (count) =>
  Array.from({ length: count }, (_, id) => ({ id, title: `Order ${id}`, internal: 'x'.repeat(40) }));
const REPLIES = { '/1': rows(1), '/1000': rows(1000), '/10000': rows(10_000) };
const input = { type: 'object', properties: { n: { type: 'integer' } } };
const result = {
  type: 'array',
  items: { type: 'object', properties: { id: { type: 'integer' }, title: { type: 'string' } } },
};

export default async function (report) {
  const server = createServer((request, response) => {
    request.resume().on('end', () => response.end(JSON.stringify(REPLIES[request.url.split('?')[0]] ?? {})));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  async function open(policy, tools) {
    const gate = await createGate({
      policy: { limits: NO_LIMITS, ...policy },
      tools,
      store: join(scratch(), 'gate.db'),
    });
    const session = await gate.session();
    let n = 0;
    return async (tool, expected) => {
      const { status, text } = await session.call({ tool, args: { n: n++ } });
      if (status !== expected) throw new Error(text);
    };
  }

  for (const [name, effect, path] of [
    ['write', 'write', '/1'],
    ['read, 1 row', 'read', '/1'],
    ['read, 1,000 rows', 'read', '/1000'],
    ['read, 10,000 rows', 'read', '/10000'],
  ]) {
    const action = { effect, risk: 'low', output: 'trusted', input, result, http: { url: origin + path } };
    const call = await open({ tools: { action } });
    const init = effect === 'write' ? { method: 'POST', body: '{"n":1}' } : {};
    const times = await compare({
      ours: () => call('action', 'ok'),
      bare: async () => (await fetch(origin + path, init)).json(),
    });
    report({ name: `recorded action: ${name}`, ours: times.ours, unit: 'µs', against: ['bare fetch', times.bare] });
  }

  const tools = { pay: { input, run() {} } };
  const silent = await open({}, tools);
  const announced = await open({ notify: { channels: { ops: { type: 'slack', url: origin } } } }, tools);
  const times = await compare({ ours: () => announced('pay', 'pending'), bare: () => silent('pay', 'pending') });
  report({ name: 'filing a request with a channel', ours: times.ours, unit: 'µs', against: ['with none', times.bare] });
}
