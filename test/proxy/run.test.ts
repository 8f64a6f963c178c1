import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { runCli } from '../support/gate.js';
import { REAL_KEY, script, testUpstream } from './support.js';

const run = (code, env = {}) =>
  runCli(['run', '--', process.execPath, '--input-type=module', '-e', code], {
    env: { GATELATCH_HOME: tempFolder(), ...env },
  });

test('the program reaches its model through the gate, never holds the real key, and gives its exit status', async () => {
  const upstream = await testUpstream(script('Hello.'));
  const code = `
    import Anthropic from '@anthropic-ai/sdk';
    const { content } = await new Anthropic().messages.create({ model: 'mock', max_tokens: 9, messages: [{ role: 'user', content: 'Hi' }] });
    console.log(content[0].text, JSON.stringify(process.env));
    process.exit(7);`;
  const env = {
    ANTHROPIC_BASE_URL: upstream.url,
    ANTHROPIC_API_KEY: REAL_KEY,
    ANTHROPIC_AUTH_TOKEN: '',
    COPY: REAL_KEY,
  };
  const { status, stdout, stderr } = await run(code, env);
  expect([status, stderr]).toEqual([7, '']);
  expect(stdout).toMatch(/^Hello\. /);
  expect(stdout).not.toContain(REAL_KEY);
  expect(upstream.requests).toMatchObject([{ url: '/v1/messages', headers: { authorization: `Bearer ${REAL_KEY}` } }]);
});

test('a program that never used the gate is named, and so is one that cannot start', async () => {
  expect(await run('')).toMatchObject({ status: 0, stderr: expect.stringContaining('nothing was guarded') });
  expect(await runCli(['run', 'no-such-program'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no such program'),
  });
});
