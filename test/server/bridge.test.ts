import { expect, test } from 'vitest';
import { by } from '../support/gate.js';
import { sessionOf, testServer } from './support.js';

async function waiting() {
  const world = await testServer({
    policy: { tools: { pay: { approver: 'FINANCE', quorum: 2, otherApprover: true } } },
  });
  const agent = await world.as('agent', { subject: 'rita' });
  const { approvalId } = (await agent(`POST ${await sessionOf(agent)}/calls`, { tool: 'pay' })).body;
  const path = `/v1/approvals/${approvalId}`;
  const press = async (token, subject, roles = ['approver', 'FINANCE'], verb = 'approve') => {
    const { body } = await token(`POST ${path}/${verb}`, { person: { subject, roles } });
    return body.code ?? body.status;
  };
  return { ...world, path, press, bridge: await world.as(['bridge', 'FINANCE'], { subject: 'slack' }) };
}

test("a bridge's answer is the person's: counted once, however they answer, and logged in their name", async () => {
  const { as, gate, path, press, bridge } = await waiting();
  expect(await press(bridge, 'rita')).toBe('self_approval');
  expect([await press(bridge, 'ana'), await press(bridge, 'ana')]).toEqual(['pending', 'already_approved']);
  const ana = await as(['approver', 'FINANCE'], { subject: 'ana' });
  expect(await ana(`POST ${path}/approve`)).toMatchObject({ status: 409, body: { code: 'already_approved' } });
  expect(await press(bridge, 'bo')).toBe('approved');
  expect((await bridge(`GET ${path}`)).body.approvals.map((each) => each.by.subject)).toEqual(['ana', 'bo']);
  expect(await gate.audit.query({ event: 'approval.approved' })).toMatchObject([{ approver: 'bo', via: 'slack' }]);
});

test('a bridge grants no role that it lacks, and nobody else names a person', async () => {
  const { as, gate, path, press, bridge } = await waiting();
  expect(await press(await as('bridge'), 'ana')).toBe('approver_role_missing');
  expect(await press(bridge, 'ana', ['FINANCE'])).toBe('no_role');
  expect(await press(await as(['bridge', 'FINANCE'], { tenant: 'acme' }), 'ana')).toBe('not_found');
  expect(await press(await as(['approver', 'FINANCE']), 'ana')).toBe('forbidden');
  expect((await bridge(`POST ${path}/approve`)).body.detail).toContain('must name the `person`');
  await gate.credentials.revokeSubject({ subject: 'ana', tenant: 'default' }, by, { force: true });
  expect(await press(bridge, 'ana')).toBe('forbidden');
  expect(await press(bridge, 'bo', undefined, 'reject')).toBe('rejected');
});
