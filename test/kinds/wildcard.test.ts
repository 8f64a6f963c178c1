import fc from 'fast-check';
import { expect, test } from 'vitest';
import { wildcardMatcher } from '../../src/base/wildcard.js';
import { nameMatcher } from '../../src/kinds/shell/glob.js';

const textOf = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });

test('a `*` pattern matches what its regular expression does', () => {
  const property = fc.property(textOf('ab*'), textOf('ab'), (pattern, value) => {
    const expected = new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(value);
    expect([wildcardMatcher([pattern])(value), nameMatcher(pattern)(value)]).toEqual([expected, expected]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
