import { expect, test } from 'vitest';
import { environmentFor, upstreamsIn } from '../../src/doors/proxy/environment.js';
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

test("a key is replaced inside a variable and in an upstream's headers, but a placeholder is no key", () => {
  const upstreams = { relay: { url: 'http://127.0.0.1', headers: { authorization: `Bearer ${REAL_KEY}` } } };
  const env = { OPENAI_API_KEY: 'ollama', PROVIDER: 'ollama', CONFIG: `{"key":"${REAL_KEY}"}` };
  expect(environmentFor(env, { ...upstreamsIn(env), ...upstreams }, 'http://127.0.0.1', 'token')).toMatchObject({
    OPENAI_API_KEY: 'token',
    PROVIDER: 'ollama',
    CONFIG: '{"key":"token"}',
  });
});
