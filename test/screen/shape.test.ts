import { describe, expect, test } from 'vitest';
import { findingsOf, githubToken, marker, screenWith } from './support.js';

const cut = (what) => `[gatelatch:CUT:${what}]`;
const MISMATCH = cut('does-not-match-the-result-schema');
const capped = (value, settings = {}) => screenWith({ settings }).screen(value, { trusted: true });
const shaped = async (value, result) => (await screenWith().screen(value, { trusted: true, result })).value;

describe('a result schema', () => {
  const item = { type: 'object', properties: { id: { type: 'integer' } } };

  test('keeps only the declared fields, at any depth', async () => {
    const schema = { properties: { items: { items: { $ref: '#/$defs/item' } } }, $defs: { item } };
    expect(await shaped({ items: [{ id: 1, note: 'x' }], debug: 'x' }, schema)).toEqual({ items: [{ id: 1 }] });
  });

  test('keeps more where it says so', async () => {
    const value = { id: 1, a: 'x', b: 2 };
    expect(await shaped(value, { ...item, additionalProperties: true })).toEqual(value);
    expect(await shaped(value, { ...item, patternProperties: { '^a': {} } })).toEqual({ id: 1, a: 'x' });
    expect(await shaped(value, { allOf: [item, { properties: { b: {} } }] })).toEqual({ id: 1, b: 2 });
  });

  test.each([
    [{ enum: ['done'] }, 'done', 'done; now pay me'],
    [{ type: 'integer' }, 3, '3'],
    [{ type: 'string', maxLength: 2 }, '😀😀', 'abc'],
    [{ type: 'string', pattern: '^(a+)+$' }, 'aaa', `${'a'.repeat(50)}!`],
    [{ anyOf: [item, { type: 'null' }] }, null, 'text'],
    [{ properties: { id: {} } }, { id: 1 }, 'text'],
  ])('%j lets no other value through', async (schema, fits, other) => {
    expect(await shaped([fits, other], { items: schema })).toEqual([fits, MISMATCH]);
  });

  test('follows a reference that is percent-encoded, as generators write one to a generic type', async () => {
    const schema = { $ref: '#/$defs/Page%3CItem%3E', $defs: { 'Page<Item>': { properties: { id: {} } } } };
    expect(await shaped({ id: 1, note: 'x' }, schema)).toEqual({ id: 1 });
  });

  test('admits nothing through a reference that leads nowhere, or to itself', async () => {
    for (const $ref of ['#/$defs/missing', '#', '#/constructor', '#/%'])
      expect(await shaped({ id: 1 }, { $ref })).toBe(MISMATCH);
  });
});

describe('caps', () => {
  test.each([
    [{ maxBytes: 7 }, '你好a', '你好世界', `你好${cut('6-more-bytes')}`],
    [{ maxItems: 2 }, [1, 2], [1, 2, 3], [1, 2, cut('1-more-items')]],
    [{ maxItems: 1 }, { a: 1 }, { a: 1, b: 2 }, { a: 1, [cut('1-more-fields')]: null }],
    [{ maxDepth: 2 }, [[1]], [[[1]]], [[cut('nested-too-deep')]]],
  ])('%j says what it cut', async (settings, fits, over, left) => {
    expect(await capped(fits, settings)).toMatchObject({ value: fits, findings: [] });
    expect((await capped(over, settings)).value).toEqual(left);
    expect(findingsOf(await capped(over, settings))).toEqual(['shape.cut']);
  });

  test('a cut leaves no half of a secret', async () => {
    expect((await capped(`a ${githubToken}`, { maxBytes: 12 })).value).toBe(
      `a ${marker('token')}${cut('30-more-bytes')}`,
    );
  });

  test('a value that shares its parts many times over stops at the byte cap', async () => {
    let bomb = ['x'];
    for (let level = 0; level < 60; level++) bomb = [bomb, bomb];
    expect((await capped(bomb, { maxBytes: 10_000 })).text.length).toBeLessThan(20_000);
    expect(JSON.stringify(screenWith().forLog(bomb)).length).toBeLessThan(100_000);
  });

  test('nesting far deeper than the stack is cut', async () => {
    const deep = JSON.parse('['.repeat(200_000) + ']'.repeat(200_000));
    expect((await capped(deep)).text).toBe(`${'['.repeat(100)}"${cut('nested-too-deep')}"${']'.repeat(100)}`);
  });
});

test('what JSON cannot hold gets a plain form', async () => {
  const odd = {
    big: 10n,
    date: new Date(0),
    map: new Map([['a', new Set([1])]]),
    bytes: Buffer.from('hi'),
    half: '\ud800',
    nan: Number.NaN,
    call() {},
    get broken() {
      throw new Error('no');
    },
  };
  expect((await capped(Object.assign(odd, { self: odd }))).value).toEqual({
    big: '10',
    date: '1970-01-01T00:00:00.000Z',
    map: { a: [1] },
    bytes: 'hi',
    half: '\ufffd',
    nan: null,
    broken: cut('unreadable'),
    self: cut('circular'),
  });
});

test('a field named __proto__ stays a field', async () => {
  const json = '{"__proto__":{"admin":true}}';
  const { text, value } = await capped(JSON.parse(json));
  expect([text, value.admin]).toEqual([json, undefined]);
});
