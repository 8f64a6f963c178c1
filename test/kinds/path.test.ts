import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createPathKind } from '../../src/kinds/path/index.js';
import { tempFolder } from '../support/folders.js';

const FILES = `app/docs/a.txt app/docs/deep/b.txt app/.env app/data/gate.db app/venv/.env/bin/python app/password
  app/src/credentials/index.ts app2/x.txt home/.ssh/id_ed25519 state/keys/a`.split(/\s+/);
const LINKS = {
  'app/out': '../app2',
  'app/in': 'docs',
  'app/deep': 'docs/deep',
  'app/notes.txt': '.env',
  'app/dangling': '../app2/new.txt',
  'app/loop': 'loop',
  'app/.env.local': 'docs/a.txt',
  'app/docs/deep/up': '../..',
  linked: 'app',
};

function setUp(settings?, workspace = ['app']) {
  const root = tempFolder(Object.fromEntries(FILES.map((file) => [file, 'x'])));
  for (const [link, target] of Object.entries(LINKS)) symlinkSync(target, join(root, link));
  const kind = createPathKind(settings, {
    workspace: workspace.map((folder) => (folder.startsWith('/') ? folder : join(root, folder))),
    ownFiles: [join(root, 'state'), join(root, 'app/data/gate.db')],
    userHome: join(root, 'home'),
  });
  return { root, kind };
}

const summary = (objections) =>
  objections.map(({ risk, code }) => `${risk === 'high' ? 'ask' : 'deny'} ${code.slice(5)}`).join(', ') || 'allow';
const each = (access, expected, values) => values.split(/\s+/).map((value) => [access, value, expected]);

test.each([
  ...each('read', 'allow', 'docs/a.txt in/a.txt docs/../docs/new/x v1..v2.diff password-policy.md app.yml 报告.txt .'),
  ...each('read', 'allow', '.env.example .env.local.sample id_rsa.pub cacert.pem secrets.py docs/a.txt/x docs/*.md'),
  ...each('read', 'allow', 'venv/.env venv/.env/bin/python src/credentials src/credentials/index.ts data/gate.db.md'),
  ...each('read', 'deny outside', '../app2/x.txt out/x.txt out/../app2/x.txt missing/../out/x.txt ~/a deep/../../x'),
  ...each('read', 'deny secret', '.env .ENV .env.production prod.env notes.txt .env.local a/server.key password .env*'),
  ...each('read', 'deny secret', 'secrets.json .aws/config ~/.ssh/id_ed25519 .pypirc /proc/self/environ tls.key.bak'),
  ...each('read', 'deny gate_file', 'data/gate.db data/gate.db-wal data/GATE.DB-journal ../state/keys/a'),
  ...each('read', 'deny system', '/etc/hosts /dev/null'),
  ...each('read', 'deny invalid', `a\0.png loop/x file://host/x ${'a/'.repeat(3000)}`),
  ...each('write', 'allow', 'docs/new/report.md pages/[id].tsx data.json .gitignore .github/README.md data/other.db'),
  ...each('write', 'ask config', 'temp-prod.yml app.properties package.json'),
  ...each('write', 'ask runs_later', '.git/hooks/pre-commit .git/config .bashrc .claude/settings.json .mcp.json'),
  ...each('write', 'ask wildcard', 'docs/*.txt'),
  ...each('write', 'deny outside', 'dangling out/new/file.txt'),
  ...each('write', 'deny secret', 'docs/.env'),
  ...each('delete', 'allow', 'docs in'),
  ...each('delete', 'ask link', 'out notes.txt loop'),
  ...each('delete', 'deny outside', 'out/ out/. out/x.txt'),
  ...each('delete', 'deny gate_file', 'data . docs/..'),
])('%s %j: %s', (access, value, expected) => {
  expect(summary(setUp().kind.read(value, access).objections)).toBe(expected);
});

test('the tool is given the real location, but a link is deleted as itself', () => {
  const { root, kind } = setUp(undefined, ['linked']);
  expect(kind.read('in/new/x', 'write').normalised).toBe(`${root}/app/docs/new/x`);
  expect(kind.read('deep/../a.txt', 'read').normalised).toBe(`${root}/app/docs/a.txt`);
  expect(kind.read('in', 'delete').normalised).toBe(`${root}/app/in`);
  expect(kind.read(pathToFileURL(`${root}/app/a b`).href, 'read').normalised).toBe(`${root}/app/a b`);
  expect(kind.read('a.txt', 'read', `${root}/app/docs`).paths).toEqual([
    { given: 'a.txt', real: `${root}/app/docs/a.txt`, access: 'read', inside: true },
  ]);
});

test('with no workspace nothing is inside, and with several each is', () => {
  const none = setUp(undefined, []);
  expect(summary(none.kind.read(`${none.root}/app/docs/a.txt`, 'read').objections)).toBe('deny outside');
  const { kind } = setUp(undefined, ['app', 'app2']);
  expect(summary(kind.read('out/x.txt', 'write').objections)).toBe('allow');
  expect(summary(kind.read('../app2', 'delete').objections)).toBe('deny root');
});

test('a named root wins over the system folders, never over secrets', () => {
  const judged = (root, value, access) => summary(setUp(undefined, [root]).kind.read(value, access).objections);
  expect(judged('/usr/src/shop', 'index.js', 'write')).toBe('allow');
  expect(judged('/', '/etc/hosts', 'read')).toBe('allow');
  expect(judged('/', '/etc/hosts', 'write')).toBe('ask system');
  expect(judged('/', '/etc/shadow', 'read')).toBe('deny secret');
});

test.each([
  ['read', '../app2/x.txt', 'ask outside'],
  ['write', '/dev/null', 'allow'],
  ['delete', '/dev/null', 'deny system'],
  ['read', 'notes.txt', 'deny secret'],
])('as an operand, %s %j: %s', (access, value, expected) => {
  expect(summary(setUp().kind.readOperand(value, access).objections)).toBe(expected);
});

test.each([
  ...each('read', 'allow', '../app2/x.txt /etc/hosts hook.json test/fixtures/a.pem'),
  ...each('write', 'allow', 'package.json ci.yml'),
  ...each('write', 'ask outside', '../app2/x.txt'),
  ...each('write', 'ask new_env', 'docs/.env'),
  ...each('write', 'ask runs_later', '.github/workflows/ci.yml'),
  ...each('write', 'deny read_only', 'hook.json'),
  ...each('write', 'deny secret', '.env new.key'),
  ...each('read', 'deny secret', 'docs/.env a.vault docs/private/a.txt ~/diary/a'),
])('with settings, %s %j: %s', (access, value, expected) => {
  const { kind } = setUp({
    readOutside: 'allow',
    readSystem: 'allow',
    writeOutside: 'ask',
    writeConfig: 'allow',
    createEnv: 'ask',
    readOnly: { add: ['hook.json'] },
    secret: { add: ['*.vault', 'private', '~/diary/**'], except: ['test/fixtures'] },
  });
  expect(summary(kind.read(value, access).objections)).toBe(expected);
});

test("no setting uncovers the gate's own files", () => {
  const { kind } = setUp({ secret: { except: ['*'] }, readOutside: 'allow' });
  expect(summary(kind.read('.env', 'read').objections)).toBe('allow');
  expect(summary(kind.read('../state/keys/a', 'read').objections)).toBe('deny gate_file');
});

test('classify goes by name', () => {
  const { root, kind } = setUp();
  const names = ['state/x', 'app/a/.env', 'app/.git/config', 'app/a.yml', 'app/a.md'];
  const classes = names.map((name) => kind.classify(join(root, name)));
  expect(classes).toEqual(['own', 'secret', 'runsLater', 'config', undefined]);
});

test.each([
  [{ path: '.env' }, 'deny secret'],
  [{ filePath: 'notes.txt' }, 'deny secret'],
  [{ path: 'password' }, 'deny secret'],
  [{ path: '.env\0.png' }, 'deny secret'],
  [{ edits: [{ options: { files: ['a.md', 'server.key'] } }] }, 'deny secret'],
  [{ anything: '~/.ssh/id_ed25519' }, 'deny secret'],
  [{ context: '~/.ssh/id_ed25519' }, 'deny secret'],
  [{ url: 'file:///srv/my%20app/%2Eenv' }, 'deny secret'],
  [{ destination: 'data/gate.db-shm' }, 'deny gate_file'],
  [{ path: '/etc/hosts', file: '../app2/x.txt' }, 'allow'],
  [{ query: '.env', content: '.env\n', new_string: './.env', pattern: '**/.env' }, 'allow'],
  [{ reply: 'copy it to config/.env', say: '/help where is config/.env' }, 'allow'],
  [{ path: '/v1/credentials', field: 'password', id: 'user.key', url: 'https://example.com/.env' }, 'allow'],
  [{ jq: '.data.key', filter: '.items[].secret', expression: '.password' }, 'allow'],
])('with no labels, %j: %s', (args, expected) => expect(summary(setUp().kind.guardPlain(args))).toBe(expected));

test('any value gives a reading, and what passes is a fixed point inside the workspace', () => {
  const { root, kind } = setUp();
  const part = fc.constantFrom(
    '..',
    '.',
    '',
    'docs',
    'deep',
    'up',
    'in',
    'out',
    'app',
    'app2',
    'dangling',
    'loop',
    'x',
  );
  const value = fc.oneof(
    fc.array(part, { maxLength: 7 }).map((parts) => parts.join('/')),
    fc.string({ unit: 'binary' }),
  );
  const holds = (path, access) => {
    const { objections, normalised } = kind.read(path, access);
    if (objections.length > 0) return;
    expect(`${normalised}/`.startsWith(`${root}/app/`)).toBe(true);
    expect(kind.read(normalised, access).normalised).toBe(normalised);
  };
  fc.assert(fc.property(value, fc.constantFrom('read', 'write', 'delete'), holds), { numRuns: 3000 });
  fc.assert(fc.property(fc.jsonValue(), (args) => Array.isArray(kind.guardPlain({ path: args, other: args }))));
});

test.each([
  ['vault/**/*.txt', 'vault/a.txt vault/a/b/c.txt x/Vault/.a/.b.TXT vault/a\nb/c.txt', 'vault/a.md vaults/a.txt a.txt'],
  ['vault/*.txt', 'vault/a.txt', 'vault/a/b.txt'],
  ['**/*.{vault,safe}', 'a.vault a/b/.safe', 'a.vaults'],
  ['notes.*', 'docs/notes.md docs/notes.', 'docs/notes'],
  ['(admin)/[id]+', '(admin)/[id]+/a.tsx', 'admin/i/a.tsx'],
  ['!a{b', '!a{b', 'ab'],
])('the pattern %s', (pattern, covered, others) => {
  const { kind } = setUp({ secret: { add: [pattern] } });
  for (const path of covered.split(' ')) expect(summary(kind.read(path, 'read').objections), path).toBe('deny secret');
  for (const path of others.split(' ')) expect(summary(kind.read(path, 'read').objections), path).toBe('allow');
});
