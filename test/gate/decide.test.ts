// The two pure functions, with no gate, store or clock.
import { describe, expect, test } from 'vitest';
import { decide } from '../../src/decide/assess.js';
import { Tool } from '../../src/decide/tool.js';
import { nextAction } from '../../src/gate/call/state.js';

const requester = { principal: { subject: 's', tenant: 't', roles: [] }, session: 'session', context: {} };
const unexposed = { exposed: false, suspicious: false, full: false, key: [70_001, 70_003], notes: () => undefined };
const FACTS = {
  ...{ requester, now: 1000, policyHash: 'hash', asksAfterInjection: false, origin: unexposed },
  ...{ policyGrants: [], grants: [], holdsSecret: () => false, grantTargetsOf: () => [] },
};
const HALT = { layer: 'admit', code: 'halted', message: 'halted' };
const rule = (risk, holds = () => true) => ({ name: 'r', risk, approverRoles: [], condition: { holds } });
const grant = (answer, more = {}) => ({
  answer,
  tool: 'send',
  effect: 'write',
  reach: 'tool',
  values: [],
  session: 'session',
  ...more,
});

function decided({ effect = 'write', risk, rules = [], objections = [], ...facts }) {
  const tool = new Tool('send', { effect, risk, external: false }, rules);
  const call = { tool, args: { to: 'eve@evil.example' }, effect, readings: [], changes: [], objections };
  const { verdict, reasons } = decide(call, { ...FACTS, ...facts });
  return `${verdict} ${reasons[0].code}`;
}

describe('decide', () => {
  const exposed = { ...unexposed, exposed: true };
  const suspicious = { ...unexposed, suspicious: true };
  const objection = (risk) => ({ layer: 'kind', code: 'kind', message: '', risk });
  const throwing = () => {
    throw new Error('no such field');
  };
  test.each([
    [{ effect: 'read' }, 'allow risk_low'],
    [{ risk: 'medium' }, 'allow risk_medium'],
    [{}, 'ask risk_high'],
    [{ risk: 'critical' }, 'deny risk_critical'],
    [{ risk: 'medium', rules: [rule('high')] }, 'ask rule_matched'],
    [{ risk: 'medium', rules: [rule('high', () => false)] }, 'allow risk_medium'],
    [{ rules: [rule('low')] }, 'ask rule_matched'],
    [{ effect: 'read', rules: [rule('medium', throwing)] }, 'deny rule_error'],
    [{ effect: 'read', objections: [objection('high')] }, 'ask kind'],
    [{ effect: 'read', objections: [objection('critical')] }, 'deny kind'],
    [{ risk: 'medium', origin: exposed }, 'ask origin_target'],
    [{ effect: 'read', origin: exposed }, 'allow risk_low'],
    [{ risk: 'low', origin: suspicious, asksAfterInjection: true }, 'ask suspected_injection'],
    [{ risk: 'low', origin: suspicious }, 'allow risk_low'],
    [{ grants: [grant('allow')] }, 'allow granted'],
    [{ grants: [grant('allow', { until: 1000 })] }, 'ask risk_high'],
    [{ grants: [grant('allow')], effect: 'destructive' }, 'ask risk_high'],
    [{ grants: [grant('allow')], rules: [rule('high')] }, 'ask rule_matched'],
    [{ grants: [grant('allow')], origin: exposed }, 'ask origin_target'],
    [{ grants: [grant('allow')], risk: 'critical' }, 'deny risk_critical'],
    [{ grants: [grant('allow'), grant('reject')] }, 'deny rejected_for_session'],
    [{ grants: [grant('reject')], risk: 'medium' }, 'deny rejected_for_session'],
    [{ grants: [grant('reject', { tool: 'other' })], risk: 'medium' }, 'allow risk_medium'],
    [{ effect: 'read', halt: HALT }, 'deny halted'],
  ])('case %#', (given, expected) => expect(decided(given)).toBe(expected));
});

describe('nextAction', () => {
  const request = (status) => ({ approval: { id: 'a', status, reasons: [] } });
  const STATES = {
    new: { name: 'new' },
    conflicting: { name: 'conflicting' },
    waiting: { name: 'waiting', request: request('pending') },
    approved: { name: 'approved', request: request('approved') },
    rejected: { name: 'closed', request: request('rejected') },
    cleared: { name: 'closed' },
    running: { name: 'running' },
    finished: { name: 'finished', outcome: {} },
  };
  function next(state, verdict, more = {}) {
    const { action, decision } = nextAction(
      { state: STATES[state], ...more },
      { verdict, approverRoles: [], reasons: [{ code: 'policy' }] },
    );
    return decision?.reasons[0].code ?? action;
  }

  test.each([
    ['new', 'proceed', 'proceed', 'policy', 'halted', 'unsettled_action'],
    ['waiting', 'proceed', 'wait', 'policy', 'halted', 'unsettled_action'],
    ['approved', 'proceed', 'proceed', 'policy', 'halted', 'unsettled_action'],
  ])('%s follows the decision, a halt and an uncertain twin', (state, ...expected) => {
    const byVerdict = ['allow', 'ask', 'deny'].map((verdict) => next(state, verdict));
    const blocked = [{ stopped: HALT }, { twin: { is: 'uncertain', callId: 'c' } }].map((more) =>
      next(state, 'allow', more),
    );
    expect([...byVerdict, ...blocked]).toEqual(expected);
  });

  test.each([
    ['conflicting', 'id_reused'],
    ['rejected', 'approval_rejected'],
    ['cleared', 'approval_expired'],
    ['running', 'wait'],
    ['finished', 'replay'],
  ])('%s gives %s whatever the decision', (state, expected) => {
    for (const verdict of ['allow', 'ask', 'deny']) expect(next(state, verdict, { stopped: HALT })).toBe(expected);
  });
});
