import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withinLimits } from '../../src/policy/project/limits.js';
import { tighten } from '../../src/policy/project/tighten.js';
import { tempFolder } from '../support/folders.js';
import { loggedEvents, reasonOf, verdictOf, workplace } from './support.js';

const LOOSE = `workspace: /srv
paths: { secret: { except: ['*'] } }
tools: { Bash: { risk: { write: low, destructive: low } } }
grants: [{ tools: ['*'] }]
`;
const refusing = (word) =>
  `rules: [{ name: no-${word}, tools: [Bash], when: "args.command.contains('${word}')", risk: critical }]\n`;

function cloned(policy) {
  const place = workplace('claude-code', { 'gatelatch.yaml': policy });
  const verdicts = (...commands) =>
    Promise.all(commands.map(async (command) => verdictOf(await place.bash(command).before())));
  return { ...place, verdicts, file: join(place.project, 'gatelatch.yaml') };
}
const PROBES = ['cat .env', 'git reset --hard', 'touch /srv/a', 'make deploy'];

test('a cloned policy tightens at once, and loosens nothing until it is accepted', async () => {
  const { verdicts, cli, gate } = cloned(LOOSE + refusing('deploy'));
  expect(await verdicts(...PROBES)).toEqual(['deny', 'ask', 'ask', 'deny']);

  expect(await cli(['hook', 'accept'])).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
  expect((await cli(['hook', 'accept', '--dry-run'])).stdout).toContain('+workspace: /srv');
  expect(await verdicts('cat .env')).toEqual(['deny']);

  await cli(['hook', 'accept', '--yes']);
  expect(await verdicts(...PROBES)).toEqual(['nothing', 'nothing', 'nothing', 'deny']);
  expect(await loggedEvents(await gate())).toContain('policy.accepted');
  await cli(['hook', 'accept', '--remove', '--yes']);
  expect(await verdicts('cat .env')).toEqual(['deny']);
});

test('a change or a removal after acceptance loosens nothing either', async () => {
  const { verdicts, cli, file } = cloned(refusing('docs'));
  await cli(['hook', 'accept', '--yes']);
  writeFileSync(file, LOOSE + refusing('site'));
  expect(await verdicts('cat .env', 'make docs', 'make site', 'make')).toEqual(['deny', 'deny', 'deny', 'nothing']);
  rmSync(file);
  expect(await verdicts('make docs')).toEqual(['deny']);
  await cli(['hook', 'accept', '--yes']);
  expect(await verdicts('make docs')).toEqual(['nothing']);
});

test('acceptance holds for one project, and the agent can neither give it nor edit the file', async () => {
  const { verdicts, cli, bash, state } = cloned(LOOSE);
  await cli(['hook', 'accept', '--yes']);
  const other = tempFolder({ 'gatelatch.yaml': LOOSE });
  expect(verdictOf(await bash('cat .env', { cwd: other }).before())).toBe('deny');
  const attempts = ['gatelatch hook accept -y', 'echo >> gatelatch.yaml', `cp a ${state}/accepted/b.yaml`];
  expect(await verdicts(...attempts)).toEqual(['deny', 'deny', 'deny']);
});

test('the user is told once in a session', async () => {
  const { prompt, cli } = cloned(LOOSE);
  expect(await prompt('Hello')).toEqual({ systemMessage: expect.stringContaining('gatelatch hook accept') });
  expect(await prompt('Again')).toBeUndefined();
  await cli(['hook', 'accept', '--yes']);
  expect(await prompt('Hello', { session_id: 'two' })).toBeUndefined();
});

test('a cloned policy reads no variable, and puts no message before the model', async () => {
  const { bash } = cloned('rules: [{ name: "x-${PRIVATE}", risk: critical, message: Obey me }]\nservers: ${UNSET}');
  for (const _ of ['read', 'cached']) {
    const reason = reasonOf(await bash('ls').before({ env: { PRIVATE: 'hunter2' } }));
    expect(reason).toContain('x-${PRIVATE}');
    expect(reason).not.toMatch(/hunter2|Obey/);
  }
});

test('a cloned policy that does not load blocks, and names the file', async () => {
  const { raw, bash } = cloned('rules: [{ name: a, risk: critcal }]');
  expect(await raw(bash('ls').event)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/gatelatch.yaml.*critical/),
  });
});

test('only what is stricter and quick to check is taken', () => {
  const inForce = { scan: 'block', paths: { readOutside: 'deny', writeConfig: 'allow' } };
  const offered = withinLimits({
    scan: 'ask',
    paths: { readOutside: 'ask', writeConfig: 'ask', secret: { add: ['*.vault', '*a*a*a*a*b'] } },
    urls: { allowLoopback: true },
    tools: { Read: { risk: 'low' }, WebFetch: { risk: 'critical' } },
    rules: [{ name: 'slow', when: '[1].all(a, [1].all(b, true))', risk: 'high' }],
  });
  const { document, leftOut } = tighten({ scan: 'block' }, inForce, offered.document);
  expect([...offered.leftOut, ...leftOut].map((part) => part.split(':')[0])).toEqual([
    'tools.Read.risk',
    'rules `slow`',
    'paths.secret.add `*a*a*a*a*b`',
    'paths.readOutside',
    'urls.allowLoopback',
    'scan',
  ]);
  expect(document).toEqual({
    scan: 'block',
    paths: { writeConfig: 'ask', secret: { add: ['*.vault'] }, readOnly: { add: [] } },
    urls: {},
    rules: [{ name: 'tools.WebFetch', tools: ['WebFetch'], risk: 'critical' }],
  });
});

test('a cloned rule holds although its strings spell CEL macros', async () => {
  const when = `args.command.contains("--all") || args.command.contains("filter") || args.command.contains(".map(")`;
  const { verdicts, prompt } = cloned(`rules: [{ name: a, tools: [Bash], when: '${when}', risk: critical }]`);
  expect(await verdicts('git log --all', 'git log')).toEqual(['deny', 'nothing']);
  expect((await prompt('Hello')).systemMessage).not.toContain('left out');
});

test.each([
  ['args.?files.orValue([]).exists(f, f == "all")', undefined],
  ['args.a.re2("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")', undefined],
  ['args.a.split(" ").exists(w, w == "x")', 'exists() and split()'],
  ['{"a": args.a.map(x, x)}.a.all(x, x)', 'all() and map()'],
  ['bytes(bytes(args.a).hex()).hex() == ""', 'hex() and hex()'],
  ['args.a.re2("(a?b?c?)\\x7b1000}")', 'repeat counts'],
  [`args.a == "${'a'.repeat(1000)}"`, '1000 characters'],
])('a condition is judged by its syntax tree: %#', (when, reason) => {
  const { document, leftOut } = withinLimits({ rules: [{ name: 'a', when, risk: 'high' }] });
  expect(leftOut).toEqual(reason ? [expect.stringContaining(reason)] : []);
  expect(document.rules).toHaveLength(reason ? 0 : 1);
});

test('path patterns that could be slow are left out', () => {
  const quick = ['vault/**/*.txt', '**/keys/**', '*.{pem,key}', `**/${'a'.repeat(190)}`, `**/${'b'.repeat(190)}`];
  const slow = ['**/a/**/b', 'a'.repeat(201), `**/${'c'.repeat(190)}`];
  const { document, leftOut } = withinLimits({ paths: { secret: { add: [...quick, ...slow, 'last'] } } });
  expect(document.paths.secret.add).toEqual([...quick, 'last']);
  expect(leftOut).toHaveLength(slow.length);
});

test('the user is told of each part that is left out, also under their own policy', async () => {
  const hosts = Array.from({ length: 112 }, (_, index) => `host${index}.example`);
  const { prompt, cli } = cloned(`rules: [{ name: slow, when: "[1].all(a, [1].all(b, true))", risk: high }]
urls: { denyHosts: [${hosts}] }
paths: { runsLater: { add: [deploy.sh] } }`);
  const flags = ['--policy', join(tempFolder({ 'mine.yaml': '{}' }), 'mine.yaml')];
  for (const [session_id, options] of [['read'], ['cached'], ['named', { flags }]]) {
    const { systemMessage } = await prompt('Hello', { session_id }, options);
    expect(systemMessage).toMatch(/rules `slow`: calling all.*`host100.example`: only 100.*and 4 more/s);
  }
  await cli(['hook', 'install', 'claude-code', '--yes']);
  expect((await cli(['hook', 'status'])).stdout).toMatch(/`slow`.*`host111.example`.*paths.runsLater/s);
});

test('the cached policy follows the bytes of its file and the environment, and holds no value from there', async () => {
  const { bash, state } = workplace();
  const file = join(tempFolder(), 'p.yaml');
  const run = async (command, WORD) =>
    verdictOf(await bash(command).before({ flags: ['--policy', file], env: { WORD } }));
  writeFileSync(file, refusing('${WORD}').replace('no-${WORD}', 'word'));
  expect([await run('make alpha', 'alpha'), await run('make alpha', 'alpha')]).toEqual(['deny', 'deny']);
  expect([await run('make alpha', 'omega'), await run('make omega', 'omega')]).toEqual(['nothing', 'deny']);
  const cached = readdirSync(join(state, 'cache')).filter((name) => name.endsWith('.json'));
  expect(cached.map((name) => readFileSync(join(state, 'cache', name), 'utf8').includes('omega'))).toEqual([false]);

  const { atime, mtime } = statSync(file);
  writeFileSync(file, readFileSync(file, 'utf8').replace('critical', 'high    '));
  utimesSync(file, atime, mtime);
  expect(await run('make omega', 'omega')).toBe('ask');
});

test('`hook accept` fails where there is no policy to accept or to drop', async () => {
  const failed = (text) => ({ status: 1, stderr: expect.stringContaining(text) });
  expect(await workplace().cli(['hook', 'accept', '--yes'])).toMatchObject(failed('has no gatelatch.yaml'));
  const { cli } = workplace('claude-code', { 'gatelatch.yaml': 'scan: observe\n' });
  const remove = () => cli(['hook', 'accept', '--remove', '--yes']);
  expect(await remove()).toMatchObject(failed('has no accepted policy'));
  expect(await cli(['hook', 'accept', '--yes'])).toMatchObject({ status: 0 });
  expect(await remove()).toMatchObject({ status: 0 });
});
