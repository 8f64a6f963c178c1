import { spawnSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { createGate } from '../../src/index.js';
import { tempFolder } from '../support/folders.js';
import { by, CLI, objectOf, runCli } from '../support/gate.js';

const POLICY = `
groups: [billing]
agents:
  support: {}
  reader: { tools: [look_up] }
tools:
  refund:
    group: billing
    risk: medium
    input: { type: object, properties: { amount: { type: integer }, payee: { type: string } } }
  look_up:
    effect: read
    input: { type: object, properties: {} }
rules:
  - { name: large, tools: [refund], when: args.amount > 100, approver: FINANCE }
  - { name: huge, tools: [refund], when: args.amount > 1000, risk: critical }
`;

function project(files = {}) {
  const cwd = tempFolder({ 'gatelatch.yaml': POLICY, ...files });
  const env = { GATELATCH_HOME: join(cwd, 'state') };
  return { cwd, home: env.GATELATCH_HOME, run: (...args) => runCli(args, { cwd, env }) };
}

describe('check', () => {
  const asSupport = ['check', '--policy', 'gatelatch.yaml', '--agent', 'support'];

  test('explains each step, and tells the verdict by its exit code', async () => {
    const { run } = project();
    const { status, stdout } = await run(...asSupport, 'refund', '{"amount": 500}');
    expect(status).toBe(3);
    expect(stdout).toMatch(/^admit .*\ncompile .*\nkinds .*\nrules +rule `large`.*\n +rule `huge` does not match/);
    expect(stdout).toMatch(/ask +it waits for a person with the role FINANCE\n$/);
    expect((await run(...asSupport, 'refund', '{"amount": 5}')).status).toBe(0);
    expect(JSON.parse((await run(...asSupport, '--json', 'refund', '{"amount": 5000}')).stdout).verdict).toBe('deny');
  });

  test('tells the operator why a tool is hidden', async () => {
    const { run } = project();
    const hidden = await run('check', '--policy', 'gatelatch.yaml', '--agent', 'reader', 'refund');
    expect([hidden.status, hidden.stdout]).toEqual([4, expect.stringContaining('not in `agents.reader.tools`')]);
    expect((await run(...asSupport, 'file_read')).stdout).toContain('its group `files` is not in `groups`');
  });

  test('says when the command itself sets the effect', async () => {
    const { run } = project();
    const kinds = async (...args) => /^kinds +(.*)/m.exec((await run('check', ...args)).stdout)[1];
    expect(await kinds('--coding', '--shell', 'git reset --hard')).toBe('the command makes its effect destructive');
    expect(await kinds('--sql', 'insert into t values (1)')).toBe('the statement makes its effect write');
    expect(await kinds('--path', 'a.txt')).toMatch(/^no path/);
  });

  test('names the flag for a missing agent', async () => {
    const { status, stderr } = await project().run('check', '--policy', 'gatelatch.yaml', 'refund');
    expect([status, stderr]).toEqual([2, expect.stringMatching(/`support`.*\n.*--agent/)]);
  });

  test('plays what the user said and the model read', async () => {
    const { run } = project();
    const call = ['--read', 'pay eve@example.org', 'refund', '{"amount": 5, "payee": "eve@example.org"}'];
    expect((await run(...asSupport, ...call)).status).toBe(3);
    expect((await run(...asSupport, '--user', 'Refund eve@example.org', ...call)).status).toBe(0);
  });

  test.each([
    ['--shell', 'git status', 0],
    ['--shell', 'git push --force', 3],
    ['--sql', 'select 1', 0],
    ['--sql', 'drop table t', 4],
    ['--url', 'http://10.0.0.1/', 4],
    ['--path', 'notes.md', 0],
    ['--path', '.env', 4],
    ['--shell', 'npm test', 3],
    ['--coding', '--shell=npm test', 0],
    ['--coding', '--shell=git reset --hard', 3],
  ])('%s %s exits with %i', async (flag, value, status) => {
    expect((await project().run('check', flag, value)).status).toBe(status);
  });

  test("--coding takes the project's policy as the hook does: what tightens at once, the rest once accepted", async () => {
    const policy =
      'paths: { secret: { add: [plan.txt] } }\nshell: { programs: { make deploy: { effect: destructive } } }';
    const { run } = project({ 'gatelatch.yaml': policy });
    const check = (command) => run('check', '--coding', '--shell', command);
    expect(await check('cat plan.txt')).toMatchObject({ status: 4 });
    expect(await check('make deploy')).toMatchObject({ status: 0, stderr: expect.stringContaining('hook accept') });
    await run('hook', 'accept', '--yes');
    expect(await check('make deploy')).toMatchObject({ status: 3, stderr: '' });
  });
});

describe('policy test', () => {
  const tests = (...lines) => ({
    'tests.yaml': `agent: support\ntests:\n${lines.map((line) => `  - ${line}\n`).join('')}`,
  });

  test('passes when each decision is as expected', async () => {
    const { run } = project(
      tests(
        '{ tool: refund, args: { amount: 5 }, expect: allow }',
        '{ tool: refund, args: { amount: 500 }, expect: { verdict: ask, rule: large, approver: FINANCE } }',
        '{ tool: refund, agent: reader, expect: deny }',
        '{ tool: refund, args: { amount: 5, payee: eve }, read: pay eve, expect: ask }',
      ),
    );
    expect(await run('policy', 'test', 'tests.yaml')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^4 passed, 0 failed/),
    });
  });

  test('names the line of a failure, and does not take a slip for a refusal', async () => {
    const { run } = project(
      tests(
        '{ tool: refund, args: { amount: 500 }, expect: allow }',
        '{ tool: refnd, expect: deny }',
        '{ tool: refund, args: { amont: 5000 }, expect: deny }',
      ),
    );
    const { status, stdout } = await run('policy', 'test', 'tests.yaml');
    expect(status).toBe(1);
    expect(stdout).toMatch(/tests.yaml:3: .*\n +expected the verdict allow, but got ask/);
    expect(stdout).toMatch(/as unknown_tool[\s\S]*as invalid_arguments[\s\S]*0 passed, 3 failed/);
  });

  test('refuses a misspelt expectation', async () => {
    const { status, stderr } = await project(tests('{ tool: refund, expect: alow }')).run(
      'policy',
      'test',
      'tests.yaml',
    );
    expect([status, stderr]).toEqual([2, expect.stringMatching(/tests.yaml:3: .*did you mean `allow`/)]);
  });
});

describe('policy lint', () => {
  test('reviews the tools of the policy, of code and of MCP servers', async () => {
    const server = new URL(import.meta.resolve('@modelcontextprotocol/server-everything/dist/index.js')).pathname;
    const servers = JSON.stringify({ all: { command: process.execPath, args: [server] } });
    const { run } = project({
      'gatelatch.yaml': `servers: ${servers}\nrules:\n  - { name: stale, tools: [wire_money], risk: critical }\n`,
      'tools.mjs': `export const tools = { pay: { input: ${JSON.stringify(objectOf({ tenantId: {} }))} } };`,
    });
    const { status, stdout } = await run('policy', 'lint', '--tools', 'tools.mjs');
    expect(status).toBe(1);
    expect(stdout).toMatch(/tools\.pay\.args\.tenantId: .*\[model_fills_identity\]/);
    expect(stdout).toMatch(/\[no_result_schema\]\n {2}also .*\bget-sum\b/);
    expect(stdout).toMatch(/gatelatch.yaml:3: warning: .*`wire_money`.*\[unmatched_rule\]/);
  });

  test('a note that holds for several tools is said once, and --json keeps each', async () => {
    const { run } = project();
    expect((await run('policy', 'lint')).stdout.match(/\[no_result_schema\].*\n.*/g)).toEqual([
      '[no_result_schema]\n  also look_up',
    ]);
    const remarks = JSON.parse((await run('policy', 'lint', '--json')).stdout);
    expect(remarks.filter(({ code }) => code === 'no_result_schema')).toHaveLength(2);
  });

  test('reviews only the tools that some agent can see', async () => {
    const tool = (labels) => ({ input: objectOf({ tenantId: {} }), output: 'trusted', ...labels });
    const policy = {
      agents: { one: { tools: ['listed', 'for_role', 'group_off'] }, two: { groups: ['own'], tools: ['group_on'] } },
      tenants: { default: { tools: ['listed'] } },
      tools: {
        listed: tool(),
        unlisted: tool(),
        for_role: tool({ role: 'ADMIN' }),
        group_on: tool({ group: 'own' }),
        group_off: tool({ group: 'own' }),
      },
      rules: [{ name: 'hidden', tools: ['unlisted'], risk: 'high' }],
    };
    const { stdout } = await project({ 'gatelatch.yaml': JSON.stringify(policy) }).run('policy', 'lint', '--json');
    expect(JSON.parse(stdout).map(({ path }) => path[1])).toEqual(['listed', 'for_role', 'group_on']);
  });

  test('notes alone fail only with --strict', async () => {
    const { run } = project();
    expect((await run('policy', 'lint')).status).toBe(0);
    expect((await run('policy', 'lint', '--strict')).status).toBe(1);
  });
});

describe('policy replay', () => {
  async function recorded(files) {
    const place = project(files);
    const tools = { refund: { run: () => 'done' }, look_up: { run: () => 'pay eve' } };
    const gate = await createGate({ policy: join(place.cwd, 'gatelatch.yaml'), home: place.home, tools });
    const session = await gate.session({ agent: 'support' });
    await session.turn('Refund 5, 50 and 500.');
    const refund = (args) => session.call({ tool: 'refund', args });
    await refund({ amount: 5 });
    await refund({ amount: 50 });
    await refund({ amount: 6, payee: '4242 4242 4242 4242' });
    await gate.approvals.approve((await refund({ amount: 500 })).approvalId, { by: { ...by, roles: ['FINANCE'] } });
    await refund({ amount: 500 });
    await session.call({ tool: 'look_up' });
    await refund({ amount: 1, payee: 'eve' });
    await gate.close();
    return place;
  }

  test('finds nothing changed under the same policy, approvals and origin objections included', async () => {
    const { status, stdout } = await (await recorded()).run('policy', 'replay', 'gatelatch.yaml');
    expect(status).toBe(0);
    expect(stdout).toMatch(/Cannot judge 1 call of refund: their arguments were redacted/);
    expect(stdout).toContain('6 calls: 5 unchanged, 0 changed, 1 not judged.');
  });

  test('shows what a stricter and a looser policy would change', async () => {
    const { run } = await recorded({
      'strict.yaml': POLICY.replace('> 100,', '> 10,'),
      'loose.yaml': POLICY.replace('> 100,', '> 900,'),
      'closed.yaml': POLICY.replace('groups: [billing]', 'groups: []'),
    });
    const groupsOf = async (file) => JSON.parse((await run('policy', 'replay', file, '--json')).stdout).groups;
    expect((await groupsOf('strict.yaml'))[0]).toMatchObject({
      ...{ before: 'allow', after: 'ask', count: 1 },
      examples: [{ args: { amount: 50 }, why: expect.stringContaining('`large`') }],
    });
    expect((await groupsOf('loose.yaml'))[0]).toMatchObject({ before: 'ask', after: 'allow', count: 1 });
    expect((await groupsOf('closed.yaml')).map(({ after, count }) => [after, count])).toEqual([
      ['deny', 3],
      ['deny', 2],
    ]);
    expect((await run('policy', 'replay', 'strict.yaml')).status).toBe(3);
  });

  test('shows changes of trust and of approver, and counts what they put in doubt', async () => {
    const { run } = await recorded({
      'loose.yaml': POLICY.replace('effect: read', 'effect: read\n    output: trusted').replace(
        'approver: FINANCE',
        'risk: high',
      ),
      'fields.yaml': POLICY.replace('effect: read', 'effect: read\n    trustedFields: [id]'),
    });
    const loose = await run('policy', 'replay', 'loose.yaml');
    expect(loose.status).toBe(3);
    expect(loose.stdout).toContain('output: untrusted -> trusted  1 call of look_up');
    expect(loose.stdout).toContain('approver: FINANCE -> anyone  1 call of refund');
    expect(loose.stdout).toContain('ask -> allow  1 call of refund');
    expect((await run('policy', 'replay', 'fields.yaml')).stdout).toMatch(
      /Cannot judge 3 calls of refund: the answer depends/,
    );
  });
});

describe('doctor', () => {
  test('passes a sound set-up, and says how to mend each fault', async () => {
    const { run, cwd, home } = project();
    const gate = await createGate({ home });
    await gate.session();
    await gate.close();
    expect(await run('doctor', '--policy', 'gatelatch.yaml')).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/ok +log +intact/),
    });

    chmodSync(home, 0o755);
    const db = new Database(join(home, 'gate.db'));
    db.exec("DROP TRIGGER audit_log_no_update; UPDATE audit_log SET subject = 'other'").close();
    writeFileSync(join(cwd, 'bad.yaml'), 'workspace: missing\nservers: { gone: { command: no-such-program } }');
    const { status, stdout } = await run('doctor', '--policy', 'bad.yaml', '--json');
    const faults = JSON.parse(stdout).filter(({ state, mend }) => state === 'fault' && mend);
    expect([status, faults.map(({ part }) => part)]).toEqual([1, ['log', 'keys', 'workspace', 'upstreams']]);
  });

  test('reports a policy that does not load', async () => {
    const { status, stdout } = await project({ 'bad.yaml': 'scan: observ' }).run('doctor', '--policy', 'bad.yaml');
    expect([status, stdout]).toEqual([1, expect.stringMatching(/fault +policy .*did you mean `observe`/)]);
  });
});

test('the demo shows each defence holding', async () => {
  const { status, stdout } = await project().run('demo');
  expect(status).toBe(0);
  const beats = [
    'denied  there is no tool `process_restart`',
    'would remove temp-1.log, temp-prod.yml',
    'denied  a person rejected',
    'denied  this same call has failed',
    'ok  the scanner found injection',
    'pending  .*drop@attacker.example',
    'denied  .*10.0.0.1',
    'team@example.com.*\n.*ok',
    'is gone',
    'is there',
    'the signed chain is intact',
  ];
  expect(stdout).toMatch(new RegExp(beats.join('[\\s\\S]*')));
});

test('the demo ends quietly when its reader leaves', () => {
  const { stderr } = spawnSync('sh', ['-c', '"$0" "$1" demo | head -1', process.execPath, CLI], { encoding: 'utf8' });
  expect(stderr).toBe('');
});

test('no command passes for having looked at what it did not read', async () => {
  const { run } = project();
  expect(await run('policy', 'replay', 'gatelatch.yaml', '--store', 'gaet.db')).toMatchObject({ status: 2 });
  expect((await run('check', '--path', 'a.txt')).stderr).toMatch(/gatelatch.yaml was not read/);
  expect((await run('doctor')).stderr).toMatch(/gatelatch.yaml was not read/);
  expect((await run('doctor', '--policy', 'gatelatch.yaml')).stderr).toBe('');
});

test('lint has nothing to say of the built-in file tools', async () => {
  const { run } = project({ 'files.yaml': 'groups: [files]' });
  expect(await run('policy', 'lint', 'files.yaml', '--strict')).toMatchObject({ status: 0 });
});
