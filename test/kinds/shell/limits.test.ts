import fc from 'fast-check';
import { expect, test } from 'vitest';
import { TABLES } from '../../../src/kinds/shell/lookup.js';
import { setUp } from './support.js';

const nested = (open, close, depth) => `${open.repeat(depth)}ls${close.repeat(depth)}`;

test.each([
  ['length', `echo ${'a'.repeat(4_000_000)}`],
  ['substitutions', nested('echo $(', ')', 5000)],
  ['groups', nested('{ ', '; }', 5000)],
  ['wrappers', nested('env ', '', 5000)],
  ['evals', nested('eval ', '', 5000)],
  ['braces', `echo ${'{a,b}'.repeat(40)}`],
  ['loops', nested('for a in 1 2 3 4 5 6 7 8 9; do ', '; done', 12)],
  ['doubling', `a=aaaaaaaa; ${'a=$a$a; '.repeat(60)}`],
  ['commands', 'true;'.repeat(200_000)],
])('a command past the limit on %s is refused', async (_, command) => {
  expect(await setUp().verdict(command)).toBe('shell_too_large');
});

test('large ordinary commands pass', async () => {
  const { verdict } = setUp();
  expect(await verdict(`cat > big <<'E'\n${'rm -rf $(x) `y`\n'.repeat(70_000)}E`)).toBe('write');
  expect(await verdict('echo a | wc -l\n'.repeat(5000))).toBe('read');
  expect(await verdict(nested('echo $(', ')', 20))).toBe('read');
  expect(await verdict('for n in {1..100000}; do echo $n; done')).toBe('read');
});

test.each(['delete from ', 'exec ', '"', 'print ', '.delete(', 'a', ' ', 'mutation ', 'do script '])(
  'a long run of %j gets a verdict in code, in an argument and in a request',
  async (piece) => {
    const text = `'${piece.repeat(200_000 / piece.length)}'`;
    for (const start of ['python -c', 'acme eval', 'curl example.com -d', 'osascript -e'])
      expect(await setUp().verdict(`${start} ${text}`)).toMatch(/^(write|destructive|shell_too_large)/);
  },
);

const SYNTAX =
  `$( ) ( { } \${ $(( )) [[ ]] ' " \` \\ ; & && | || < > >> << <<< <( $x "$@" x= * ? [a-z] {a,b} ~ # E if then fi
  for in do done while case esac f() -c -e -i -r -- - --x=y -exec {} + docs .env .. s/a/b/ a:b@c \0 \uFFFC é`.split(
    /\s+/,
  );
const namesOf = (table) =>
  Object.entries(table).flatMap(([key, { commands = {} }]) => {
    const [name] = key.split(' ');
    return [name, ...namesOf(commands).map((rest) => `${name} ${rest}`)];
  });
const program = fc.constantFrom(...TABLES.flatMap(namesOf));
const piece = fc.oneof(fc.constantFrom(...SYNTAX, '\n'), fc.constantFrom(...SYNTAX), program);
const soup = fc
  .array(fc.tuple(piece, fc.constantFrom(' ', ' ', '')), { maxLength: 12 })
  .map((pieces) => pieces.flat().join(''));

test('any text gets a reading', async () => {
  const { read } = setUp();
  const command = fc.oneof(
    soup,
    fc.tuple(program, soup).map((parts) => parts.join(' ')),
    fc.string({ unit: 'binary' }),
  );
  await fc.assert(
    fc.asyncProperty(command, async (text) => {
      expect(['read', 'write', 'destructive']).toContain((await read(text)).effect);
    }),
    { seed: 3, numRuns: 4000 },
  );
});

test('no nesting of constructs hides a deletion', async () => {
  const { read } = setUp();
  const quote = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
  const wrapping = fc.constantFrom(
    (inner) => `echo "$( ${inner} )"`,
    (inner) => `true && { ${inner}; } | cat`,
    (inner) => `if false; then :; else ${inner}; fi`,
    (inner) => `while true; do ${inner}; done`,
    (inner) => `cat <( ${inner} )`,
    (inner) => `x=\${y:-$( ${inner} )}`,
    (inner) => `sudo env A=1 bash -c ${quote(inner)}`,
    (inner) => `eval ${quote(inner)}`,
    (inner) => `sh <<< ${quote(inner)}`,
    (inner) => `ls | xargs sh -c ${quote(inner)}`,
    (inner) => `ssh example.com ${quote(inner)}`,
  );
  await fc.assert(
    fc.asyncProperty(fc.array(wrapping, { maxLength: 5 }), async (wrappings) => {
      const around = (core) => wrappings.reduce((inner, wrap) => wrap(inner), core);
      expect((await read(around('rm -r docs'))).effect).toBe('destructive');
      expect((await read(around('ls docs'))).effect).not.toBe('destructive');
    }),
    { seed: 3, numRuns: 300 },
  );
});
