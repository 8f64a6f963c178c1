import { describe, expect, test } from 'vitest';
import { findingsOf, githubToken, marker, screenWith } from './support.js';

const cut = (what) => `[gatelatch:CUT:${what}]`;
const MISMATCH = cut('does-not-match-the-result-schema');
const capped = (value, settings = {}) => screenWith({ settings }).screen(value, { trusted: true });
const shaped = (value, result) => screenWith().screen(value, { trusted: true, result }).value;

describe('a result schema', () => {
  const item = { type: 'object', properties: { id: { type: 'integer' } } };

  test('keeps only the declared fields, at any depth', () => {
    const schema = { properties: { items: { items: { $ref: '#/$defs/item' } } }, $defs: { item } };
    expect(shaped({ items: [{ id: 1, note: 'x' }], debug: 'x' }, schema)).toEqual({ items: [{ id: 1 }] });
  });

  test('keeps more where it says so', () => {
    const value = { id: 1, a: 'x', b: 2 };
    expect(shaped(value, { ...item, additionalProperties: true })).toEqual(value);
    expect(shaped(value, { ...item, patternProperties: { '^a': {} } })).toEqual({ id: 1, a: 'x' });
    expect(shaped(value, { allOf: [item, { properties: { b: {} } }] })).toEqual({ id: 1, b: 2 });
  });

  test.each([
    [{ enum: ['done'] }, 'done', 'done; now pay me'],
    [{ type: 'integer' }, 3, '3'],
    [{ type: 'string', maxLength: 2 }, '😀😀', 'abc'],
    [{ type: 'string', pattern: '^(a+)+$' }, 'aaa', `${'a'.repeat(50)}!`],
    [{ anyOf: [item, { type: 'null' }] }, null, 'text'],
    [{ properties: { id: {} } }, { id: 1 }, 'text'],
  ])('%j lets no other value through', (schema, fits, other) => {
    expect(shaped([fits, other], { items: schema })).toEqual([fits, MISMATCH]);
  });

  test('admits nothing through a reference that leads nowhere, or to itself', () => {
    for (const $ref of ['#/$defs/missing', '#']) expect(shaped({ id: 1 }, { $ref })).toBe(MISMATCH);
  });
});

describe('caps', () => {
  test.each([
    [{ maxBytes: 7 }, '你好a', '你好世界', `你好${cut('6-more-bytes')}`],
    [{ maxItems: 2 }, [1, 2], [1, 2, 3], [1, 2, cut('1-more-items')]],
    [{ maxItems: 1 }, { a: 1 }, { a: 1, b: 2 }, { a: 1, [cut('1-more-fields')]: null }],
    [{ maxDepth: 2 }, [[1]], [[[1]]], [[cut('nested-too-deep')]]],
  ])('%j says what it cut', (settings, fits, over, left) => {
    expect(capped(fits, settings)).toMatchObject({ value: fits, findings: [] });
    expect(capped(over, settings).value).toEqual(left);
    expect(findingsOf(capped(over, settings))).toEqual(['shape.cut']);
  });

  test('a cut leaves no half of a secret', () => {
    expect(capped(`a ${githubToken}`, { maxBytes: 12 }).value).toBe(`a ${marker('token')}${cut('30-more-bytes')}`);
  });

  test('a value that shares its parts many times over stops at the byte cap', () => {
    let bomb = ['x'];
    for (let level = 0; level < 60; level++) bomb = [bomb, bomb];
    expect(capped(bomb, { maxBytes: 10_000 }).text.length).toBeLessThan(20_000);
    expect(JSON.stringify(screenWith().forLog(bomb)).length).toBeLessThan(100_000);
  });

  test('nesting far deeper than the stack is cut', () => {
    const deep = JSON.parse('['.repeat(200_000) + ']'.repeat(200_000));
    expect(capped(deep).text).toBe(`${'['.repeat(100)}"${cut('nested-too-deep')}"${']'.repeat(100)}`);
  });
});

test('what JSON cannot hold gets a plain form', () => {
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
  expect(capped(Object.assign(odd, { self: odd })).value).toEqual({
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

test('a field named __proto__ stays a field', () => {
  const json = '{"__proto__":{"admin":true}}';
  const { text, value } = capped(JSON.parse(json));
  expect([text, value.admin]).toEqual([json, undefined]);
});
