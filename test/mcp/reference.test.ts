import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import {
  commandLine,
  connectDirectly,
  eventually,
  everything,
  filesystem,
  machine,
  statusOf,
  TOKEN,
  textOf,
  unwrapped,
} from './support.js';

describe.each(['v1', 'legacy', 'modern'])('a %s client', (sdk) => {
  test('gets from server-everything what it would get directly', async () => {
    const { stdio } = machine();
    const answers = {
      'elicitation/create': ({ message }) =>
        message.startsWith('gatelatch') ? { action: 'accept', content: { allow: 'once' } } : { action: 'decline' },
      'sampling/createMessage': () => ({ role: 'assistant', model: 'm', content: { type: 'text', text: 'A haiku.' } }),
    };
    const policy = { mcp: { sampling: true } };
    const [{ client, call, names, heard }, direct] = await Promise.all([
      stdio({ sdk, policy, answers, args: commandLine(everything()), env: { SHOP_REGION: 'north' } }),
      connectDirectly(everything(), { sdk: 'v1', answers }),
    ]);
    await eventually(async () => expect((await names()).sort()).toEqual((await direct.names()).sort()));
    expect(client.getInstructions()).toContain(direct.client.getInstructions().slice(0, 200));
    for (const [method, key] of [
      ['listPrompts', 'prompts'],
      ['listResources', 'resources'],
      ['listResourceTemplates', 'resourceTemplates'],
    ]) {
      expect((await client[method]())[key]).toEqual((await direct.client[method]())[key]);
    }

    const both = (...args) => Promise.all([call(...args), direct.call(...args)]);
    const bare = ({ content, structuredContent }) => ({
      structuredContent,
      content: content.map((block) => (block.text ? { ...block, text: unwrapped(block.text) ?? block.text } : block)),
    });
    for (const proposal of [
      ['get-sum', { a: 2, b: 3 }],
      ['get-tiny-image', {}],
      ['get-structured-content', { location: 'Chicago' }],
      ['get-annotated-message', { messageType: 'error', includeImage: true }],
      ['get-resource-links', { count: 2 }],
      ['trigger-elicitation-request', {}],
      ['trigger-sampling-request', { prompt: 'Write a haiku.' }],
    ]) {
      const [guarded, plain] = await both(...proposal);
      expect(bare(guarded)).toEqual(bare(plain));
    }

    const variables = JSON.parse(unwrapped(textOf(await call('get-env'))));
    expect([variables.SHOP_REGION, variables.GATELATCH_HOME]).toEqual(['north', undefined]);
    const completing = {
      ref: { type: 'ref/prompt', name: 'completable-prompt' },
      argument: { name: 'department', value: 'E' },
    };
    expect((await client.complete(completing)).completion).toEqual(
      (await direct.client.complete(completing)).completion,
    );
    const { contents } = await client.readResource({ uri: 'demo://resource/dynamic/text/3' });
    expect(unwrapped(contents[0].text)).toContain('Resource 3');
    if (sdk === 'modern') return;
    await client.setLoggingLevel('debug');
    await client.subscribeResource({ uri: 'demo://resource/dynamic/text/3' });
    await eventually(() => expect(JSON.stringify(heard('message'))).toContain('demo://resource/dynamic/text/3'));
  });

  test('works in server-filesystem, with its roots cut to the workspace', async () => {
    const { folder, stdio } = machine({
      'work/a.txt': 'Alpha.',
      'work/.env': `KEY=${TOKEN}`,
      'private/b.txt': 'Beta.',
    });
    const workspace = join(folder, 'work');
    const answers = { 'roots/list': () => ({ roots: [{ uri: pathToFileURL(folder).href }] }) };
    const policy = {
      workspace,
      tools: { write_file: { effect: 'write', risk: 'medium', args: { content: { kind: 'text' } } } },
    };
    const { call, names } = await stdio({ sdk, policy, answers, args: commandLine(filesystem(folder)) });
    await names();
    await eventually(async () => expect(textOf(await call('list_allowed_directories'))).toContain(workspace));

    const read = (name) => call('read_text_file', { path: join(folder, name) });
    expect((await read('work/a.txt')).structuredContent).toEqual({ content: 'Alpha.' });
    expect(JSON.stringify(await read('work/.env'))).not.toContain(TOKEN);
    const refused = await read('private/b.txt');
    expect([statusOf(refused), refused.structuredContent]).toEqual(['denied', undefined]);
    expect(statusOf(await read('work/missing.txt'))).toBe('failed');
    expect(statusOf(await call('write_file', { path: join(workspace, 'c.txt'), content: 'Gamma.' }))).toBe('ok');
    expect(readFileSync(join(workspace, 'c.txt'), 'utf8')).toBe('Gamma.');
  });
});

test('a tool that only runs as a task answers like any other', async () => {
  const policy = { tools: { 'simulate-research-query': { effect: 'read' } } };
  const { call } = await machine().stdio({ policy, args: commandLine(everything()) });
  expect(unwrapped(textOf(await call('simulate-research-query', { topic: 'bees' })))).toContain('bees');
});

test('sampling is off unless the policy allows it', async () => {
  const answers = { 'sampling/createMessage': () => ({}), 'roots/list': () => ({ roots: [] }) };
  const { names } = await machine().stdio({ answers, args: commandLine(everything()) });
  await eventually(async () => expect(await names()).toContain('get-roots-list'));
  expect(await names()).not.toContain('trigger-sampling-request');
});
