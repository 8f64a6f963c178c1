import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { CLI, testGate } from '../support/gate.js';

// util-linux's `script` gives the command a real terminal.
test.runIf(process.platform === 'linux').each([
  ['a', 'approved', 0],
  ['y', 'approved', 0],
  ['m', 'approved', 1],
  ['r', 'rejected', 0],
  ['n', 'rejected', 0],
])('at the live prompt, `%s` leaves a request %s, with %i grants', async (key, status, grants) => {
  const home = tempFolder();
  const gate = await testGate({ home, store: `${home}/gate.db`, tools: { send: { run: () => 'sent' } } });
  const { approvalId } = await (await gate.session()).call({ tool: 'send' });

  const terminal = spawn('script', ['-qc', '"$NODE" "$CLI" approvals', '/dev/null'], {
    env: { ...process.env, NODE: process.execPath, CLI, GATELATCH_HOME: home },
    stdio: ['pipe', 'ignore', 'inherit'],
  });
  const ended = once(terminal, 'exit');
  onTestFinished(async () => {
    terminal.stdin.write('\x03');
    await ended;
  });

  // An answer that comes before the request could be read is ignored, so it is typed until it counts.
  const answer = async () => {
    terminal.stdin.write(`${key}\r`);
    return (await gate.approvals.get(approvalId)).status;
  };
  await expect.poll(answer, { interval: 200, timeout: 30_000 }).toBe(status);
  expect(await gate.grants.list()).toHaveLength(grants);
});
