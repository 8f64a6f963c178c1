import { hash } from 'node:crypto';
import { expect, test } from 'vitest';
import { by, objectOf, testGate } from '../support/gate.js';
import { collect } from './logs.js';

const text = { type: 'string' };
const input = objectOf({ order: text, pin: text, customer: objectOf({ street: text, city: text }) }, []);
const args = { order: 'A-7', pin: 'seven-owls', customer: { street: '12 Elm Street', city: 'Leeds' } };

async function gateWith(labels) {
  const run = () => ({ diagnosis: 'diabetes', password: 'hunter2-hunter2' });
  const gate = await testGate({ tools: { ship: { effect: 'write', input, run, ...labels } } });
  const session = await gate.session();
  const call = async (given = args, correction?) => {
    const { approvalId } = await session.call({ id: 'one', tool: 'ship', args: given });
    expect((await gate.approvals.get(approvalId)).args).toEqual(given);
    await gate.approvals.approve(approvalId, { by, args: correction });
    expect((await session.call({ id: 'one', tool: 'ship', args: given })).status).toBe('ok');
    return (await gate.audit.query({ event: 'call.ok' }))[0];
  };
  const kept = async () =>
    (await collect(gate.audit.export({ format: 'jsonl' }))).join('') +
    JSON.stringify(await gate.approvals.list({ status: 'spent' }));
  return { gate, session, call, kept };
}

test('an argument labelled `log: digest` is shown to the approver, and kept only as a digest', async () => {
  const { gate, session, call, kept } = await gateWith({
    args: { pin: { log: 'digest' }, 'customer.street': { log: 'digest' } },
  });
  await session.observe({ source: 'mail', value: 'Ship it to 12 Elm Street with the pin seven-owls.' });
  const entry = await call();
  await session.call({ tool: 'ship', args: { ...args, customer: '12 Elm Street' } });
  expect(entry.args).toMatchObject({
    order: 'A-7',
    pin: '[gatelatch:REDACTED:not-logged]',
    customer: { city: 'Leeds' },
  });
  expect(entry.argDigests.pin).toEqual({ sha256: await gate.audit.digest('seven-owls'), bytes: 10 });
  expect(await kept()).not.toMatch(/seven-owls|Elm/);
});

test("a tool labelled `log: digest` keeps no value, also of an approver's correction", async () => {
  const { call, kept } = await gateWith({ log: 'digest' });
  expect(Object.keys((await call(args, { ...args, order: 'B-8' })).argDigests).sort()).toEqual([
    'customer',
    'order',
    'pin',
  ]);
  expect(await kept()).not.toMatch(/"A-7|"B-8|seven-owls|Leeds/);
});

test('the model is told corrected values that the log does not keep', async () => {
  const { session, call, kept } = await gateWith({ log: 'digest' });
  await call(args, { ...args, order: 'B-8' });
  expect((await session.call({ id: 'one', tool: 'ship', args })).notice).toContain('"order":"B-8"');
  expect(await kept()).not.toContain('"B-8');
});

test('a result is kept, redacted, only with `logResult`', async () => {
  expect((await (await gateWith({})).call()).result.value).toBeUndefined();
  const { value } = (await (await gateWith({ logResult: true })).call()).result;
  expect(value).toEqual({ diagnosis: 'diabetes', password: expect.stringContaining('REDACTED') });
});

test('no digest in the log confirms a guess, and two stores give different ones', async () => {
  const logs = [];
  for (const { gate, session, call, kept } of [await gateWith({ log: 'digest' }), await gateWith({ log: 'digest' })]) {
    await session.turn('yes');
    await call(args, { ...args, order: 'B-8' });
    const requests = await gate.approvals.list({ status: 'withdrawn' });
    const log = (await kept()).split('\n').slice(0, -1).join('');
    for (const guess of [hash('sha256', 'yes'), hash('sha256', 'seven-owls'), requests[0].fingerprint]) {
      expect(log).not.toContain(guess);
    }
    logs.push(log.match(/"(sha256|fingerprint)":"\w+"/g));
  }
  expect(logs[0].length).toBeGreaterThan(5);
  expect(logs[0].filter((digest) => logs[1].includes(digest))).toEqual([]);
});
