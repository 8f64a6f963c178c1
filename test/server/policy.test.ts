import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { eventually, sessionOf, testServer } from './support.js';

const risk = (level, rest = '') => `tools: { look: { risk: ${level} } }\n${rest}`;
const BINDING = 'server: { acceptPolicy: true }\n';

async function node(folder) {
  const world = await testServer({ policy: join(folder, 'gate.yaml'), store: join(folder, 'gate.db') });
  const [agent, approver] = await Promise.all([world.as('agent'), world.as('approver')]);
  const path = await sessionOf(agent);
  const status = async () => (await approver('GET /v1/policy')).body;
  return {
    ...world,
    approver,
    status,
    verdict: async () => (await agent(`POST ${path}/check`, { tool: 'look' })).body.verdict,
    until: (field) => eventually(async () => (await status())[field] ?? expect.fail(`no ${field}`)),
    events: async () => (await world.gate.audit.query({ category: 'ops' })).map(({ event }) => event).reverse(),
  };
}

function save(folder, text) {
  writeFileSync(join(folder, 'draft'), text);
  renameSync(join(folder, 'draft'), join(folder, 'gate.yaml'));
}

test('a changed policy comes into force, and a bad one leaves the old', async () => {
  const folder = tempFolder({ 'gate.yaml': risk('low') });
  const { verdict, until, status, events } = await node(folder);
  save(folder, risk('critical'));
  await eventually(async () => expect(await verdict()).toBe('deny'));
  save(folder, risk('lwo'));
  expect(await until('problem')).toMatch(/gate\.yaml:1.*did you mean `low`/);
  expect(await verdict()).toBe('deny');
  writeFileSync(join(folder, 'gate.yaml'), risk('low'));
  await eventually(async () => expect([await verdict(), (await status()).problem]).toEqual(['allow', undefined]));
  expect(await events()).toEqual(['policy.loaded', 'policy.refused', 'policy.loaded']);
});

test('with acceptPolicy, only the version that was shown comes into force, on every node', async () => {
  const folder = tempFolder({ 'gate.yaml': risk('critical', BINDING) });
  const [first, second] = [await node(folder), await node(folder)];
  const oidc = 'oidc: { issuer: "https://id.example", clientId: a, clientSecret: hunter2-hunter2 }';
  save(folder, risk('high', `server: { acceptPolicy: true, ${oidc} }`));
  const overtaken = await first.until('waiting');
  expect(overtaken.diff).toMatch(/- +risk: critical\n\+ +risk: high[\s\S]*clientSecret: .*secret/);
  expect(overtaken.diff).not.toContain('hunter2');
  expect((await first.approver('GET /v1/summary')).body.policyWaiting).toBe(true);

  save(folder, risk('low'));
  await eventually(async () => expect((await second.status()).waiting.hash).not.toBe(overtaken.hash));
  expect((await first.approver('POST /v1/policy/accept', { hash: overtaken.hash })).status).toBe(409);
  expect([await first.verdict(), await second.verdict()]).toEqual(['deny', 'deny']);

  const { hash } = await second.until('waiting');
  expect((await second.approver('POST /v1/policy/accept', { hash })).body).toMatchObject({ hash });
  await eventually(async () => expect([await first.verdict(), await second.verdict()]).toEqual(['allow', 'allow']));
  const [accepted] = await first.gate.audit.query({ event: 'policy.accepted' });
  expect(accepted).toMatchObject({ subject: 'an-approver', policyHash: hash });

  // The accepted version no longer asks for acceptance.
  save(folder, risk('high'));
  await eventually(async () => expect([await first.verdict(), await second.verdict()]).toEqual(['ask', 'ask']));
});

test('a restart does not get round acceptance, and restoring the file withdraws the proposal', async () => {
  const folder = tempFolder({ 'gate.yaml': risk('critical', BINDING) });
  await (await node(folder)).server.close();
  save(folder, risk('low'));
  const { verdict, until, status } = await node(folder);
  expect([await verdict(), (await until('waiting')).diff]).toEqual([
    'deny',
    expect.stringContaining('-  acceptPolicy'),
  ]);
  save(folder, risk('critical', BINDING));
  await eventually(async () => expect((await status()).waiting).toBeUndefined());
});
