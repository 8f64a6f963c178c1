import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verifyExport } from '../../src/audit/index.js';
import { sqlite } from '../store/backends.js';
import { collect, openLog } from './logs.js';

const inMemory = () => openLog(sqlite, { location: ':memory:' });

async function exported(filters = {}) {
  const { audit, append } = await inMemory();
  await append(4);
  await append(1, {}, 'u');
  return { lines: await collect(audit.export({ format: 'jsonl', ...filters })), key: audit.publicKey() };
}

test('verifies offline with the public key, also after an editor has saved it', async () => {
  const { lines, key } = await exported();
  const saved = `\uFEFF${lines.join('').replaceAll('\n', '\r\n')}`.split('\n');
  for (const form of [lines, saved]) expect(await verifyExport(form, key)).toMatchObject({ ok: true, entries: 5 });
  expect((await verifyExport(lines, (await inMemory()).audit.publicKey())).ok).toBe(false);
  await expect(verifyExport(lines, 'nonsense')).rejects.toMatchObject({ code: 'invalid_key' });
});

test.each([
  ['an edit', (lines) => lines.with(1, lines[1].replace('"n":2', '"n":7')), 2],
  ['a removal', (lines) => lines.toSpliced(1, 1), 2],
  ['a swap', (lines) => lines.with(1, lines[2]).with(2, lines[1]), 2],
  ['a removed last entry', (lines) => lines.toSpliced(4, 1)],
  ['a cut-off end', (lines) => lines.slice(0, 3)],
  ['an addition', (lines) => [...lines, lines[0]]],
  ['an edited seal', (lines) => lines.with(5, lines[5].replace('"entries":5', '"entries":4'))],
  [
    'an entry slipped into the line of the seal',
    (lines) => lines.with(5, `${lines[0].trim().slice(0, -1)},${lines[5].slice(1)}`),
  ],
  ['an empty file', () => []],
  ['a line that is not JSON', (lines) => lines.with(0, 'nonsense')],
])('detects %s', async (_, change, brokenAt) => {
  const { lines, key } = await exported();
  const result = await verifyExport(change(lines), key);
  expect([result.ok, result.brokenAt]).toEqual([false, brokenAt]);
});

test('a filtered export verifies, and its seal names the filters', async () => {
  const { lines, key } = await exported({ tenant: 't', tool: 'tool0', since: 1 });
  expect(lines.slice(0, -1).map((line) => JSON.parse(line).seq)).toEqual([2, 4]);
  expect(await verifyExport(lines, key)).toMatchObject({ ok: true, seal: { tenant: 't', tool: 'tool0' } });
  expect((await exported({ until: 1 })).lines).toHaveLength(1);
});

test('an entry that a filter left out is not named as the break', async () => {
  const { audit, append } = await inMemory();
  for (const subject of ['ann', 'bo', 'ann', 'ann']) await append(1, { subject });
  const lines = await collect(audit.export({ format: 'jsonl', tenant: 't', person: 'ann' }));
  const result = await verifyExport(lines.toSpliced(2, 1), audit.publicKey());
  expect([lines.length, result.ok, result.brokenAt]).toEqual([4, false, undefined]);
});

test('any entry survives the way out', async () => {
  const text = fc.string({
    unit: fc.constantFrom('\ud800', '\udfff', '\0', '\\', 'u', 'd800', '"', '\n', '\u2028', '字'),
  });
  const property = fc.asyncProperty(text, fc.jsonValue(), async (name, args) => {
    const { audit, append } = await inMemory();
    await append(1, { tool: name, subject: name, args, hash: name, [`x${name}`]: -0 }, name);
    const lines = await collect(audit.export({ format: 'jsonl' }));
    expect(await verifyExport(lines, audit.publicKey())).toMatchObject({ ok: true, entries: 1 });
  });
  await fc.assert(property);
});

test.each([
  ['=1+1', `"'=1+1"`],
  [' @SUM(A1)', `"' @SUM(A1)"`],
  ['-2', `"'-2"`],
  ['[1,-5]', '"[1,-5]"'],
  ['a,-5+A1', `"a,'-5+A1"`],
  ['a;=1', `"a;'=1"`],
  ['\t=1', '"\\u{9}=1"'],
  ['a"\r\nb', '"a""\\u{d}\\u{a}b"'],
  ['read-file=1', '"read-file=1"'],
])('CSV keeps %j as text', async (tool, cell) => {
  const { audit, append } = await inMemory();
  await append(1, { tool });
  const [header, line] = await collect(audit.export({ format: 'csv' }));
  expect(header).toContain('session,tool,subject');
  expect(line).toContain(`"s",${cell},"","{""n"":1}"`);
});

test('CSV details are JSON with the same values, and start no formula', async () => {
  const { audit, append } = await inMemory();
  const args = { list: [1, -5, -0.5, -1e21], words: ['rm', '-rf', '=1'], text: 'a;=1, @b' };
  await append(1, { args });
  const [, line] = await collect(audit.export({ format: 'csv' }));
  expect(JSON.parse(/"(\{.*\})"/.exec(line)[1].replaceAll('""', '"')).args).toEqual(args);
  expect(line).not.toMatch(/[;,][\s"]*([=@]|-r)/);
});
