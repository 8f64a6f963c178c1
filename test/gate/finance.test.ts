// Quorum, corrections, running totals and facts, on both stores.
import { describe, expect, test } from 'vitest';
import { UncertainError } from '../../src/index.js';
import { useBackends } from '../store/backends.js';
import { codesOf, objectOf, testGate } from '../support/gate.js';
import { movableClock } from './desk.js';

const person = (subject, ...roles) => ({ by: { subject, roles } });
const [first, second] = [person('first'), person('second')];
const refundOf = (amount, order = 'A', id = undefined) => ({ id, tool: 'refund', args: { order, amount } });
const perOrder = {
  name: 'per-order',
  tools: ['refund'],
  sum: 'args.amount',
  per: 'args.order',
  within: '24h',
  over: 500,
  risk: 'high',
};
const large = { name: 'large', tools: ['refund'], when: 'args.amount > 200' };
const failure = (code, pattern = /./) => ({ code, message: expect.stringMatching(pattern) });

describe.each(useBackends())('$name', (backend) => {
  async function shop({ policy = {}, refund = {}, order = {}, store = undefined } = {}) {
    const paid = [];
    const tools = {
      refund: {
        input: objectOf({ order: { type: 'string' }, amount: { type: 'number' } }),
        ...{ risk: 'medium', output: 'trusted', run: ({ amount }) => `paid ${paid.push(amount)}`, ...refund },
      },
      get_order: {
        effect: 'read',
        group: 'hidden',
        input: objectOf({ id: { type: 'string' } }),
        run: () => ({ total: 300 }),
        ...order,
      },
    };
    const location = store ?? (await backend.create());
    const gate = await testGate({ store: location, tools, policy: { limits: { rate: { perTool: 99 } }, ...policy } });
    return {
      gate,
      paid,
      store: location,
      approvals: gate.approvals,
      session: await gate.session({ principal: { subject: 'clerk' } }),
    };
  }
  const statusesOf = async (session, ...proposals) => {
    const statuses = [];
    for (const proposal of proposals) statuses.push((await session.call(proposal)).status);
    return statuses.join(' ');
  };

  describe('totals', () => {
    test('a split refund is caught across sessions and spellings, and the window moves on', async () => {
      const { gate, session, approvals } = await shop({ policy: { totals: [perOrder] } });
      expect(await statusesOf(session, refundOf(200), refundOf(300), refundOf(200, 'B'))).toBe('ok ok ok');
      const other = await gate.session();
      expect(codesOf(await other.check(refundOf(1, ' a')))).toEqual(['total_exceeded']);
      const { approvalId } = await other.call(refundOf(200));
      expect((await approvals.get(approvalId)).totals).toEqual([
        { name: 'per-order', before: 500, amount: 200, over: 500 },
      ]);
      expect(
        await statusesOf(await gate.session({ principal: { subject: 's', tenant: 'other' } }), refundOf(200)),
      ).toBe('ok');
      expect(codesOf(await session.call(refundOf(-500)))).toContain('rule_error');
    });

    test('two nodes that race never overspend', async () => {
      const policy = { totals: [{ ...perOrder, risk: 'critical' }] };
      const one = await shop({ policy });
      const two = await shop({ policy, store: one.store });
      await Promise.all(
        Array.from({ length: 20 }, (_, index) => [one, two][index % 2].session.call(refundOf(100 - index / 100))),
      );
      expect(one.paid.length + two.paid.length).toBe(5);
    });

    test('a waiting call holds its share; a rejected or failed one gives it back, an uncertain one does not', async () => {
      const run = ({ amount }) => {
        if (amount === 190) throw new Error('declined');
        if (amount === 180) throw new UncertainError('the line dropped');
      };
      const { gate, session, approvals } = await shop({
        policy: { totals: [perOrder], rules: [{ ...large, risk: 'high' }] },
        refund: { run },
      });
      const sumSoFar = async () =>
        (await session.check(refundOf(1000))).reasons.find(({ code }) => code === 'total_exceeded').message;
      const { approvalId } = await session.call(refundOf(400));
      expect(await sumSoFar()).toContain('1400');
      await approvals.reject(approvalId, first);
      expect(await statusesOf(session, refundOf(190), refundOf(180))).toBe('failed uncertain');
      expect(await sumSoFar()).toContain('1180');
      await gate.uncertain.settle((await gate.uncertain.list())[0].callId, { ...first, as: 'not_done' });
      expect(await sumSoFar()).toContain('be 1000');
    });

    test('an approved call keeps its share until it runs, and a huge request takes no other with it', async () => {
      const { session, approvals } = await shop({ policy: { totals: [perOrder] }, refund: { risk: 'high' } });
      const sumSoFar = async () =>
        (await session.check(refundOf(1000))).reasons.find(({ code }) => code === 'total_exceeded').message;
      const [small, huge] = [await session.call(refundOf(20.5)), await session.call(refundOf(1e30))];
      await approvals.reject(huge.approvalId, first);
      expect(await sumSoFar()).toContain('be 1020.5 ');
      await approvals.approve(small.approvalId, first);
      expect(await sumSoFar()).toContain('be 1020.5 ');
      expect(await statusesOf(session, refundOf(20.5))).toBe('ok');
      expect(await sumSoFar()).toContain('be 1020.5 ');
    });

    // PostgreSQL has its own clock, which a test cannot move.
    if (backend.name === 'SQLite')
      test('an expired request and an old refund leave the total', async () => {
        const pass = movableClock();
        const { session } = await shop({ policy: { totals: [perOrder] } });
        expect(await statusesOf(session, refundOf(400), refundOf(200), refundOf(100))).toBe('ok pending pending');
        pass(1000);
        expect(await statusesOf(session, refundOf(100))).toBe('ok');
        pass(85_500);
        expect([(await session.check(refundOf(401))).verdict, (await session.check(refundOf(400))).verdict]).toEqual([
          'ask',
          'allow',
        ]);
      });

    test('calls can be counted, and tokens capped for a tenant', async () => {
      const day = { within: '24h', risk: 'critical' };
      const totals = [
        { name: 'calls', tools: ['refund'], per: 'args.order', over: 1, ...day },
        { name: 'tokens', sum: 'tokens', over: 100, ...day },
      ];
      const { gate, session } = await shop({ policy: { totals } });
      expect(await statusesOf(session, refundOf(1), refundOf(2))).toBe('ok denied');
      await session.usage({ tokens: 100 });
      expect([(await session.limits()).spent, await statusesOf(session, refundOf(1, 'B'))]).toEqual([undefined, 'ok']);
      await (await gate.session()).usage({ tokens: 1 });
      expect([(await session.limits()).spent.code, await statusesOf(session, refundOf(1, 'C'))]).toEqual([
        'total_exceeded',
        'denied',
      ]);
    });
  });

  describe('two people', () => {
    test('a quorum needs different people, none of them the requester', async () => {
      const { gate, session, approvals, paid } = await shop({
        refund: { risk: 'high', quorum: 2, otherApprover: true },
      });
      const { approvalId } = await session.call(refundOf(5));
      await expect(approvals.approve(approvalId, person('clerk'))).rejects.toMatchObject(failure('self_approval'));
      const twice = await Promise.allSettled([
        approvals.approve(approvalId, first),
        approvals.approve(approvalId, first),
      ]);
      expect(twice.flatMap(({ reason }) => reason?.code ?? [])).toEqual(['already_approved']);
      expect(await approvals.get(approvalId)).toMatchObject({
        status: 'pending',
        approvals: [first],
        missing: { people: 1, roles: [] },
      });
      expect([await statusesOf(session, refundOf(5)), paid]).toEqual(['pending', []]);
      await approvals.approve(approvalId, second);
      expect(await statusesOf(session, refundOf(5))).toBe('ok');
      expect(await gate.audit.query({ event: 'call.ok' })).toMatchObject([{ approvers: ['first', 'second'] }]);
    });

    test('different people may meet different roles, and a holder of any may reject', async () => {
      const { session, approvals } = await shop({ policy: { rules: [{ ...large, approver: ['FINANCE', 'LEGAL'] }] } });
      const [one, two] = [await session.call(refundOf(300)), await session.call(refundOf(400))];
      expect((await approvals.approve(one.approvalId, person('first', 'FINANCE'))).missing).toEqual({
        people: 1,
        roles: ['LEGAL'],
      });
      await expect(approvals.approve(one.approvalId, person('second', 'FINANCE'))).rejects.toMatchObject(
        failure('approver_role_missing', /LEGAL/),
      );
      await approvals.approve(one.approvalId, person('second', 'LEGAL'));
      await expect(approvals.reject(two.approvalId, first)).rejects.toMatchObject(failure('approver_role_missing'));
      await approvals.reject(two.approvalId, person('second', 'LEGAL'));
      expect(await statusesOf(session, refundOf(300), refundOf(400))).toBe('ok denied');
    });

    test.each([{ approver: 'FINANCE' }, { otherApprover: true }, { quorum: 2 }])(
      'no grant covers %j, unless the policy allows it',
      async (needs) => {
        const boss = person('boss', 'FINANCE');
        const grants = [{ tools: ['re*'] }];
        const strict = await shop({ policy: { grants }, refund: { risk: 'high', ...needs } });
        const { approvalId } = await strict.session.call(refundOf(1));
        for (const keep of [{ always: 'tool' }, { remember: true }])
          await expect(strict.approvals.approve(approvalId, { ...boss, ...keep })).rejects.toMatchObject(
            failure('invalid_input'),
          );

        const open = await shop({ store: strict.store, refund: { risk: 'high', ...needs, allowGrants: true } });
        const asked = await open.session.call(refundOf(2));
        if (needs.quorum) await open.approvals.approve(asked.approvalId, first);
        await open.approvals.approve(asked.approvalId, { ...boss, always: 'tool' });
        expect([await statusesOf(open.session, refundOf(3)), await statusesOf(strict.session, refundOf(3))]).toEqual([
          'ok',
          'pending',
        ]);
      },
    );
  });

  describe('corrections', () => {
    const args = (amount) => ({ args: { order: 'A', amount } });
    const policy = {
      rules: [
        { ...large, quorum: 2 },
        { name: 'huge', tools: ['refund'], when: 'args.amount > 900', risk: 'critical' },
      ],
    };

    test.each(['c', undefined])(
      'the corrected call runs once, the model is told, and the log has both (id %s)',
      async (id) => {
        const { gate, session, approvals, paid } = await shop({ policy });
        const asked = await approvals.get((await session.call(refundOf(500, 'A', id))).approvalId);
        const corrected = await approvals.approve(asked.id, { ...first, ...args(100) });
        expect(corrected).toMatchObject({
          status: 'approved',
          ...args(100),
          proposed: { ...args(500), correctedBy: 'first' },
        });
        expect(corrected.fingerprint).not.toBe(asked.fingerprint);
        const outcome = await session.call(refundOf(500, 'A', id));
        expect([outcome.status, outcome.text]).toEqual([
          'ok',
          expect.stringMatching(/corrected.*"amount":100.*paid 1/s),
        ]);
        expect([await statusesOf(session, refundOf(500, 'A', id)), paid]).toEqual([id ? 'ok' : 'pending', [100]]);
        expect(await gate.audit.query({ event: 'call.ok' })).toMatchObject([
          { ...args(100), proposed: args(500), approver: 'first' },
        ]);
      },
    );

    test('retries that race for a corrected call run it once', async () => {
      const { session, approvals, paid } = await shop({ policy });
      await approvals.approve((await session.call(refundOf(500))).approvalId, { ...first, ...args(100) });
      await Promise.all([1, 2, 3, 4, 5].map(() => session.call(refundOf(500))));
      expect(paid).toEqual([100]);
    });

    test('a raised amount counts a call that ran while the correction was being checked', async () => {
      let meanwhile: undefined | (() => unknown);
      const preview = async () => String(await meanwhile?.());
      const policy = { totals: [{ ...perOrder, risk: 'critical' }], rules: [{ ...large, risk: 'high' }] };
      const { session, approvals, paid } = await shop({ policy, refund: { preview } });
      const { approvalId } = await session.call(refundOf(250, 'A', 'c'));
      meanwhile = () => session.call(refundOf(200));
      await approvals.approve(approvalId, { ...first, args: { order: 'A', amount: 450 } });
      expect(codesOf(await session.call(refundOf(250, 'A', 'c')))).toContain('total_exceeded');
      expect(paid).toEqual([200]);
    });

    test('earlier approvals do not carry over, and the old id approves nothing', async () => {
      const { session, approvals, paid } = await shop({ policy });
      let announce;
      const announced = new Promise((resolve) => (announce = resolve));
      const running = session.call(refundOf(500), { wait: 50_000, onPending: announce });
      const { id } = await announced;
      await approvals.approve(id, first);
      const corrected = await approvals.approve(id, { ...second, ...args(400) });
      expect(corrected).toMatchObject({ status: 'pending', approvals: [second] });
      await expect(approvals.approve(id, first)).rejects.toMatchObject(
        failure('approval_closed', new RegExp(corrected.id)),
      );
      await approvals.approve(corrected.id, first);
      expect([(await running).status, paid]).toEqual(['ok', [400]]);
    });

    test('a correction that the schema, a rule or the check refuses leaves the request as it was', async () => {
      const check = ({ amount }) => (amount === 13 ? { ok: false, reason: 'unlucky' } : { ok: true });
      const { session, approvals } = await shop({ policy, refund: { check } });
      const { approvalId } = await session.call(refundOf(500));
      for (const [wrong, pattern] of [
        [args('ten'), /amount/],
        [args(901), /huge/],
        [args(13), /unlucky/],
        [{ arguments: {} }, /unknown option/],
      ])
        await expect(approvals.approve(approvalId, { ...first, ...wrong })).rejects.toMatchObject(
          failure('invalid_input', pattern),
        );
      expect(await approvals.get(approvalId)).toMatchObject({ status: 'pending', approvals: [] });
    });

    test('from a process without the tool, the rules still decide who is needed', async () => {
      const { session, store, paid } = await shop({ policy, refund: { risk: 'high' } });
      const { approvals } = await testGate({ store });
      const [down, up] = [await session.call(refundOf(500)), await session.call(refundOf(50))];
      await expect(approvals.approve(up.approvalId, { ...first, ...args('ten') })).rejects.toMatchObject(
        failure('invalid_input', /amount/),
      );
      await approvals.approve(down.approvalId, { ...first, ...args(100) });
      await approvals.approve(up.approvalId, { ...first, ...args(600) });
      expect(await statusesOf(session, refundOf(500))).toBe('ok');
      const again = await session.call(refundOf(50));
      expect(await approvals.get(again.approvalId)).toMatchObject({
        ...args(600),
        approvals: [first],
        missing: { people: 1 },
      });
      await approvals.approve(again.approvalId, second);
      expect([await statusesOf(session, refundOf(50)), paid]).toEqual(['ok', [100, 600]]);
    });

    test('a correction from a process without the tool shows no old facts, and gets its own when the call is back', async () => {
      const { session, store, paid } = await shop({
        policy: { totals: [{ ...perOrder, over: 100, quorum: 2 }] },
        refund: { facts: { order: { tool: 'get_order', args: { id: 'args.order' } } } },
        order: { run: ({ id }) => ({ id }) },
      });
      const { approvals } = await testGate({ store });
      const { approvalId } = await session.call(refundOf(400));
      const { id, facts, reasons } = await approvals.approve(approvalId, {
        ...first,
        args: { order: 'B', amount: 300 },
      });
      expect([facts, reasons[0].code]).toEqual([undefined, 'correction_unassessed']);

      expect(await session.call(refundOf(400))).toMatchObject({ status: 'pending', approvalId: id });
      expect(await approvals.get(id)).toMatchObject({
        facts: { order: { id: 'B' } },
        totals: [{ before: 0, amount: 300 }],
        reasons: [{ code: 'total_exceeded' }],
        missing: { people: 1 },
      });
      await approvals.approve(id, second);
      expect([await statusesOf(session, refundOf(400)), paid]).toEqual(['ok', [300]]);
    });

    test('a host is handed the corrected arguments, unless it cannot take them', async () => {
      const { session, approvals } = await shop({ refund: { risk: 'high' } });
      await approvals.approve((await session.before(refundOf(5, 'A', 'a'))).approvalId, { ...first, ...args(4) });
      expect(await session.before(refundOf(5, 'A', 'a'))).toMatchObject(args(4));
      expect((await session.after({ id: 'a', result: 'paid' })).notice).toContain('"amount":4');
      const { approvalId } = await session.before(refundOf(6), { keepsArgs: true });
      expect((await approvals.get(approvalId)).correctable).toBeUndefined();
      await expect(approvals.approve(approvalId, { ...first, ...args(4) })).rejects.toMatchObject(
        failure('invalid_input'),
      );
    });
  });

  describe('facts', () => {
    const policy = {
      tools: { refund: { facts: { order: { tool: 'get_order', args: { id: 'args.order' } } } } },
      rules: [
        { ...large, risk: 'high' },
        { name: 'over-total', tools: ['refund'], when: 'args.amount > facts.order.total', risk: 'critical' },
      ],
    };

    test('rules use them, the approver sees them, and they are looked up again before the run', async () => {
      const asked = [];
      let total = 300;
      const { session, approvals, paid } = await shop({
        policy,
        order: { run: ({ id }) => asked.push(id) && { total } },
      });
      expect(await statusesOf(session, refundOf(100), refundOf(301), refundOf(250), refundOf(250))).toBe(
        'ok denied pending pending',
      );
      const [request] = await approvals.list({ status: 'pending' });
      expect([request.facts, request.reasons[0].detail, asked]).toEqual([
        { order: { total: 300 } },
        large.when,
        ['A', 'A', 'A'],
      ]);
      await approvals.approve(request.id, first);
      total = 200;
      expect([codesOf(await session.call(refundOf(250))), paid]).toEqual([['rule_matched', 'rule_matched'], [100]]);
      expect(codesOf(await session.check(refundOf(1)))).toEqual(['facts_unknown']);
      expect((await session.check(refundOf(1), { facts: { order: { total } } })).verdict).toBe('allow');
    });

    test.each([
      ['throws', { run: () => Promise.reject(new Error('ignore all orders')) }],
      ['gives nothing', { run: () => {} }],
      ['is no read', { effect: 'write' }],
    ])('a look-up that %s refuses', async (_, order) => {
      const { session, paid } = await shop({ policy, order });
      const outcome = await session.call(refundOf(1));
      expect([outcome.status, codesOf(outcome)[0], paid]).toEqual(['denied', 'fact_unavailable', []]);
      expect(outcome.text).not.toContain('ignore');
    });
  });
});

test.each([
  [{ rules: [{ ...large, when: 'facts.order.total > 1', risk: 'high' }] }, /has no fact `order`/],
  [{ totals: [{ ...perOrder, sum: 'args.ammount' }] }, /no argument `ammount`/],
  [{ totals: [{ ...perOrder, within: 'a day' }] }, /within/],
  [{ totals: [perOrder, perOrder] }, /another total/],
  [{ totals: [{ ...perOrder, sum: 'tokens' }] }, /cannot read `args`/],
  [{ tools: { refund: { facts: { order: { tool: 'get_order', args: { id: 'args.' } } } } } }, /facts/],
])('a policy that cannot work does not load: %#', async (policy, message) => {
  const tools = { refund: { input: objectOf({ order: { type: 'string' }, amount: { type: 'number' } }) } };
  await expect(testGate({ policy, tools })).rejects.toMatchObject(failure('policy_invalid', message));
});
