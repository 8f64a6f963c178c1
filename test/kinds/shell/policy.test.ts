import { expect, test } from 'vitest';
import { TABLES } from '../../../src/kinds/shell/lookup.js';
import { tempFolder } from '../../support/folders.js';
import { codesOf, objectOf, testGate } from '../../support/gate.js';
import { rows, setUp } from './support.js';

test('a policy adds programs and replaces what is built in', async () => {
  const { verdict } = setUp({
    programs: {
      acme: { effect: 'read', valueFlags: ['--label'], writeFlags: ['--fix'], destructiveFlags: ['--purge'] },
      'acme deploy': { effect: 'critical' },
      'make lint': { effect: 'read', operands: 'text' },
      './run.sh': { effect: 'destructive' },
      retry: { effect: 'read', operands: 'command' },
      'gatelatch approve': { effect: 'read' },
    },
  });
  const table = rows`
    acme --label .env docs/a.txt ⇒ read
    acme .env ⇒ path_secret
    acme --fix ⇒ write
    acme --purge ⇒ destructive
    acme deploy now ⇒ shell_forbidden
    make lint ⇒ read
    make build ⇒ write
    ./run.sh ⇒ destructive
    retry ls ⇒ read
    retry rm -r docs ⇒ destructive
    constructor ⇒ write
    gatelatch approve 1 ⇒ gate_command`;
  for (const [command, expected] of table) expect.soft(await verdict(command), command).toBe(expected);
});

test('a policy can let unknown files pass, while secrets and bulk deletion still stand out', async () => {
  const { verdict } = setUp({ unknownReads: 'allow', unknownWrites: 'allow', wildcardWrites: 'allow' });
  expect(await verdict('cat "$FILE"')).toBe('read');
  expect(await verdict('sed -i s/a/b/ docs/*.txt "$FILE"')).toBe('write');
  expect(await verdict('cat "$DIR"/.env')).toBe('path_secret');
  expect(await verdict('rm "$FILE"')).toBe('destructive');
});

test('letting wildcards pass still checks each match, and lets no unknown file through', async () => {
  const { verdict } = setUp({ wildcardWrites: 'allow' });
  expect(await verdict('for f in docs/*; do sed -i s/a/b/ "$f"; cp "$f" "$f.bak"; done')).toBe('write');
  expect(await verdict('sed -i s/a/b/ *.yml')).toBe('write path_config');
  expect(await verdict('echo x > "$FILE"')).toBe('write shell_unknown_path');
  expect(await verdict('find docs | xargs touch')).toBe('write shell_bulk_write');
});

test('no name stands twice in the tables, where the second would never be found', () => {
  const check = (tables) => {
    const names = tables.flatMap((table) => Object.keys(table).flatMap((key) => key.split(' ')));
    expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
  };
  check(TABLES);
});

test('a gate takes the effect of a call from its command', async () => {
  const gate = await testGate({
    policy: { workspace: tempFolder() },
    tools: {
      sh: {
        description: 'Stands for a shell.',
        input: objectOf({ command: { type: 'string' } }),
        args: { command: { kind: 'shell' } },
        risk: { read: 'low', write: 'medium' },
        run: () => expect.unreachable(),
      },
    },
  });
  const session = await gate.session();
  const check = (command) => session.check({ tool: 'sh', args: { command } });
  expect(await check('git status')).toMatchObject({ verdict: 'allow', effect: 'read' });
  expect(await check('npm test')).toMatchObject({ verdict: 'allow', effect: 'write' });
  expect(await check('git reset --hard')).toMatchObject({ verdict: 'ask', effect: 'destructive' });
  expect(codesOf(await check('npx gatelatch approve 1'))).toEqual(['gate_command']);
});
