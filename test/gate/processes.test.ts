import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { by, PACKAGE_URL, runNode, testGate } from '../support/gate.js';

/** A store, and real processes that run `script` against it. Each execution of `pay` adds a line to a file. */
async function shared() {
  const root = tempFolder({ ledger: '' });
  const store = `${root}/gate.db`;
  const inProcess = async (script, { die = false } = {}) => {
    const program = `
      import { appendFileSync } from 'node:fs';
      import { createGate } from ${JSON.stringify(PACKAGE_URL)};
      const pay = () => {
        appendFileSync(${JSON.stringify(`${root}/ledger`)}, 'paid\\n');
        if (${die}) process.kill(process.pid, 'SIGKILL');
      };
      const tools = { pay: { run: pay }, look: { effect: 'read', run: () => 'seen' } };
      const policy = { limits: { rate: { perTool: 300, total: 300 } } };
      const gate = await createGate({ store: ${JSON.stringify(store)}, tools, policy });
      const session = await gate.session({ id: 's' });
      console.log(JSON.stringify(await (async () => { ${script} })()));
      await gate.close();`;
    const { stdout, stderr, signal } = await runNode(['--input-type=module', '-e', program]);
    expect(stderr).toBe('');
    return signal ?? JSON.parse(stdout);
  };
  const payments = () => readFileSync(`${root}/ledger`, 'utf8').split('\n').length - 1;
  return { gate: await testGate({ store }), inProcess, payments };
}

const PAY = "return session.call({ id: 'c', tool: 'pay' });";

test('processes that race for one approval make one execution', async () => {
  const { gate, inProcess, payments } = await shared();
  const { approvalId } = await inProcess(PAY);
  const racer = "await session.usage({ tokens: 1 }); return session.call({ id: 'c', tool: 'pay' }, { wait: 50000 });";
  const racing = Promise.all([1, 2, 3, 4].map(() => inProcess(racer)));
  await expect.poll(() => gate.audit.query({ event: 'usage.reported' }), { timeout: 40_000 }).toHaveLength(4);
  await gate.approvals.approve(approvalId, { by });
  expect((await racing).map(({ status }) => status)).toEqual(['ok', 'ok', 'ok', 'ok']);
  expect(payments()).toBe(1);
});

test('a write cut off by a kill is uncertain, and never runs again', async () => {
  const { gate, inProcess, payments } = await shared();
  await gate.approvals.approve((await inProcess(PAY)).approvalId, { by });
  expect(await inProcess(PAY, { die: true })).toBe('SIGKILL');
  expect((await inProcess("return session.call({ id: 'new', tool: 'pay' });")).status).toBe('denied');
  expect((await inProcess(PAY)).status).toBe('uncertain');
  expect([payments(), (await gate.uncertain.list()).length, (await gate.audit.verify()).ok]).toEqual([1, 1, true]);
});

test('two writers make one chain, and share one rate', async () => {
  const { gate, inProcess } = await shared();
  const writer = `let passed = 0;
    for (let count = 0; count < 200; count++) if ((await session.call({ tool: 'look' })).status === 'ok') passed++;
    return passed;`;
  const [first, second] = await Promise.all([inProcess(writer), inProcess(writer)]);
  expect(first + second).toBe(300);
  expect(await gate.audit.verify()).toMatchObject({ ok: true, entries: 401 });
});
