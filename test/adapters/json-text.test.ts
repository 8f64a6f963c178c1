import { expect, test } from 'vitest';
import { objectOf, testGate } from '../support/gate.js';

async function after(labels, result) {
  const tools = { order: { effect: 'read', input: objectOf({}), ...labels } };
  const session = await (await testGate({ policy: { tools } })).session();
  await session.before({ id: 'call', tool: 'order', args: {} });
  return (await session.after({ id: 'call', result })).text;
}

test('a result that a host reports as JSON text is cut to the `result` schema by its fields', async () => {
  const text = await after({ result: objectOf({ total: { type: 'number' } }) }, '{"total": 12, "note": "hidden"}');
  expect(text).toContain('\n{"total":12}\n');
});

test('JSON text stays text where the schema asks for a string', async () => {
  expect(await after({ result: { type: 'string' } }, '{"total": 12}')).toContain('{"total": 12}');
});
