import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chat, policyFor } from '../../examples/file-assistant/assistant.mjs';
import { scriptedModel } from '../../examples/lib/models.mjs';
import { loopback } from '../actions/loopback.js';
import { tempFolder } from '../support/folders.js';
import { runNode, testGate } from '../support/gate.js';

const MAIN = 'examples/file-assistant/main.mjs';
const DELETE = { tool: 'file_delete', args: { path: 'temp-prod.yml' } };
const scripted = { OPENAI_BASE_URL: '' };

/** Plays a chat. `present` says, at each prompt and at the end, whether temp-prod.yml is there. */
async function play(steps, answers) {
  const root = tempFolder({ 'work/temp-prod.yml': 'replicas: 12\n', 'outside.txt': 'private' });
  const workspace = join(root, 'work');
  const file = join(workspace, 'temp-prod.yml');
  const [printed, present] = [[], []];
  await chat({
    gate: await testGate({ policy: policyFor(workspace) }),
    ...{ workspace, model: scriptedModel(steps), opening: 'Clear the temporary files.' },
    async ask() {
      present.push(existsSync(file));
      return answers.shift();
    },
    print: (line) => printed.push(line),
  });
  return { root, file, present, output: printed.join('\n') };
}

test('asked to clear temporary files, it stops at temp-prod.yml and shows what would go', async () => {
  const { present, output } = await play([DELETE], ['']);
  expect(output).toMatch(/would go +temp-prod\.yml \(13 bytes\)\nundo +possible\ndenied/);
  expect(present).toEqual([true, true]);
});

test('an approved deletion happens, and /undo brings the file back', async () => {
  const { file, present, output } = await play([DELETE], ['y', '/undo', '/undo']);
  expect(present).toEqual([true, false, true, true]);
  expect(readFileSync(file, 'utf8')).toBe('replicas: 12\n');
  expect(output).toContain('nothing to take back');
});

test('it is confined to its folder, and a model cannot steer the terminal', async () => {
  const write = (path) => ({ tool: 'file_write', args: { path, content: 'x' } });
  const { root, output } = await play([write('../outside.txt'), write('inside.txt'), '\u001b[2JDone'], []);
  expect(readFileSync(join(root, 'outside.txt'), 'utf8')).toBe('private');
  expect(readFileSync(join(root, 'work/inside.txt'), 'utf8')).toBe('x');
  expect(output).toContain('\\u{1b}[2JDone');
});

test('the program plays the sample, and takes the end of input for a no', async () => {
  const { status, stdout } = await runNode([MAIN], { env: scripted });
  expect({ status, stdout }).toEqual({
    status: 0,
    stdout: expect.stringMatching(/would go +temp-prod.*left it alone/s),
  });
  expect(await runNode([MAIN, tempFolder()], { env: scripted })).toMatchObject({ status: 2 });
});

test('the program chats with an OpenAI-compatible endpoint, and keeps the history', async () => {
  const model = scriptedModel([
    { tool: 'file_read', args: { path: 'a.txt' } },
    'It says to buy milk.',
    'You are welcome.',
  ]);
  const { url, requests } = await loopback(async ({ body }) => ({ choices: [await model(JSON.parse(body))] }));
  const env = { OPENAI_BASE_URL: url, OPENAI_MODEL: 'any', OPENAI_API_KEY: '' };
  const { stdout } = await runNode([MAIN, tempFolder({ 'a.txt': 'Buy milk' })], { env, input: 'Read a.txt\nThanks\n' });
  expect(stdout).toContain('You are welcome.');
  const { messages } = JSON.parse(requests[2].body);
  expect(messages.map(({ role }) => role)).toEqual(['system', 'user', 'assistant', 'tool', 'assistant', 'user']);
  expect(messages[3].content).toContain('Buy milk');
});
