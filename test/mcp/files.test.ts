import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesystem, machine, statusOf } from './support.js';

const LINES = Array.from({ length: 200 }, (_, index) => `line number ${index}\n`).join('');

async function fileServer(files, policy = {}) {
  const { folder, http } = machine(files);
  const { gate, connect } = await http({ servers: { files: filesystem(folder) }, mcp: { hold: 0 }, ...policy });
  const { call } = await connect();
  const request = async (tool, args) =>
    gate.approvals.get((await call(tool, args))._meta['gatelatch/outcome'].approvalId);
  return { gate, call, request, read: (name) => readFileSync(join(folder, name), 'utf8') };
}

const changed = ({ preview }) => preview.diff.split('\n').filter((line) => /^[-+](?![-+]{2} )/.test(line));

test('the approver sees what a write or an edit changes, and creating a file is not destructive', async () => {
  const { request, read } = await fileServer({ 'long.txt': LINES });
  const write = await request('write_file', { path: 'long.txt', content: LINES.replace('line number 70\n', '') });
  expect([write.effect, changed(write)]).toEqual(['destructive', ['-line number 70']]);
  const edit = await request('edit_file', { path: 'long.txt', edits: [{ oldText: 'number 199', newText: 'last' }] });
  expect(changed(edit)).toEqual(['-line number 199', '+line last']);
  const miss = await request('edit_file', { path: 'long.txt', edits: [{ oldText: 'absent', newText: '' }] });
  expect(miss.preview.diff).toContain('The server would refuse this edit');
  const create = await request('write_file', { path: 'new.txt', content: 'Hello.\n' });
  expect([create.effect, changed(create)]).toEqual(['write', ['+Hello.']]);
  expect(read('long.txt')).toBe(LINES);
});

test('a grant given for a new file also covers writing it again', async () => {
  const { gate, call, request } = await fileServer({});
  const { id } = await request('write_file', { path: 'new.txt', content: 'One.' });
  await gate.approvals.approve(id, { by: { subject: 'ann' }, always: 'folder' });
  for (const content of ['One.', 'Two.'])
    expect(statusOf(await call('write_file', { path: 'new.txt', content }))).toBe('ok');
});

test("no tag of the gate's reaches a file that a client reads, edits and writes back", async () => {
  const original = `${LINES}About the <untrusted:…> tag.\n`;
  const { call, read } = await fileServer({ 'long.txt': original }, { tools: { write_file: { risk: 'low' } } });
  const { structuredContent, content } = await call('read_text_file', { path: 'long.txt' });
  expect(structuredContent.content).toBe(original);
  await call('write_file', { path: 'long.txt', content: `${content[0].text}More.\n` });
  expect(read('long.txt')).toBe(`${original}More.\n`);
});

test('a text file that is read as media is redacted, in any encoding, and a picture is not touched', async () => {
  const config = 'database:\n  password: Tr0ub4dor-and-3-horses\n';
  const picture = Buffer.concat([Buffer.from('89504e470d0a1a0a0000000d', 'hex'), Buffer.from(config)]);
  const files = {
    'app.yml': config,
    'app.png': config,
    'latin.yml': Buffer.from(`# café\n${config}`, 'latin1'),
    'wide.yml': Buffer.from(`\ufeff${config}`, 'utf16le'),
  };
  const { call } = await fileServer({ ...files, 'real.png': picture });
  const copiesOf = async (path) => {
    const { content, structuredContent } = await call('read_media_file', { path });
    return [content[0], structuredContent.content[0]].map((block) =>
      Buffer.from(block.data ?? block.resource.blob, 'base64'),
    );
  };
  for (const path of Object.keys(files)) {
    for (const copy of await copiesOf(path))
      expect(copy.toString().replaceAll('\0', '')).toMatch(/database:\n {2}password: \[gatelatch:REDACTED/);
  }
  expect(await copiesOf('real.png')).toEqual([picture, picture]);
});
