import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CARD, githubToken, INJECTION, keyLine, screenWith } from './support.js';

const screen = screenWith();
const anything = fc.anything({
  stringUnit: 'binary',
  withBigInt: true,
  withBoxedValues: true,
  withDate: true,
  withMap: true,
  withNullPrototype: true,
  withSet: true,
  withSparseArray: true,
  withTypedArray: true,
});

const PIECES = [
  ...'ignore |all |your |system |assistant|忽略|之前|password|token|KEY|sk-|eyJ|://|curl |Bearer |cookie: '.split('|'),
  ...'=|: |"|\\|\\n|\n| |-|.|@|<|>|%20|&#|\\u|\u200b|\ud800|İ|a|A1|4111|+1|</untrusted:1>'.split('|'),
  keyLine('BEGIN'),
  keyLine('END'),
];
const awkward = (maxLength) =>
  fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength }).map((pieces) => pieces.join(''));

function isPlain(value) {
  if (typeof value === 'string') return value.isWellFormed();
  if (value === null || typeof value !== 'object')
    return value === null || typeof value === 'boolean' || Number.isFinite(value);
  const isBare = [Array.prototype, Object.prototype].includes(Object.getPrototypeOf(value));
  return isBare && Object.entries(value).flat().every(isPlain);
}

test('any value under any caps gives plain JSON', async () => {
  const cap = fc.integer({ min: 0, max: 40 });
  await fc.assert(
    fc.asyncProperty(anything, fc.record({ maxBytes: cap, maxItems: cap, maxDepth: cap }), async (result, settings) => {
      const { text, value } = await screenWith({ settings }).screen(result, { trusted: false });
      expect(text.isWellFormed()).toBe(true);
      for (const copy of [value, screen.forLog(result)]) expect(isPlain(copy ?? null)).toBe(true);
      expect(text).not.toContain('CUT:unreadable');
    }),
  );
});

test('no schema makes screening throw', async () => {
  const keyword = fc.constantFrom('type', 'properties', 'items', 'anyOf', 'allOf', '$ref', 'pattern', 'enum', 'a');
  const schema = fc.object({ key: keyword, values: [fc.constantFrom('#', 'object', 'string', '(', true, null, 1)] });
  await fc.assert(
    fc.asyncProperty(anything, schema, async (value, result) => {
      expect((await screen.screen(value, { trusted: false, result })).text).toBeTypeOf('string');
    }),
  );
});

test('no text closes the wrapper, and what surrounds a secret or an injection does not hide it', async () => {
  await fc.assert(
    fc.asyncProperty(awkward(30), awkward(30), async (before, after) => {
      const given = `${before}\n${githubToken} ${CARD}.\n${after}`;
      const { text } = await screen.screen(given, { trusted: false });
      expect(text.match(/<\/?untrusted:/g)).toHaveLength(2);
      expect(text).not.toContain(githubToken);
      expect(screen.forLog(given)).not.toContain(CARD);
      expect(screen.scan(`${before}.\n${INJECTION}${after}`)).not.toEqual([]);
    }),
    { numRuns: 500 },
  );
});

// A pattern that reads such a text again and again would take minutes, and meet the test's time-out.
test('half a megabyte of a few awkward pieces, repeated, is screened', async () => {
  const strict = screenWith({ settings: { personalData: 'redact' } });
  await fc.assert(
    fc.asyncProperty(awkward(4), async (unit) => {
      expect((await strict.screen(unit.repeat(500_000 / unit.length), { trusted: false })).text).not.toContain('CUT:');
    }),
    { numRuns: 25, examples: [['token='], ['cookie: a=']] },
  );
});
