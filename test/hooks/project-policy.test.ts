import { readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tightened } from '../../src/doors/hooks/policy/tighten.js';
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
  const { verdicts, cli, file } = cloned(refusing('deploy'));
  await cli(['hook', 'accept', '--yes']);
  writeFileSync(file, LOOSE + refusing('publish'));
  expect(await verdicts('cat .env', 'make deploy', 'make publish', 'make')).toEqual([
    'deny',
    'deny',
    'deny',
    'nothing',
  ]);
  rmSync(file);
  expect(await verdicts('make deploy')).toEqual(['deny']);
  await cli(['hook', 'accept', '--yes']);
  expect(await verdicts('make deploy')).toEqual(['nothing']);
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
  const document = tightened({ scan: 'block' }, inForce, {
    scan: 'ask',
    paths: { readOutside: 'ask', writeConfig: 'ask', secret: { add: ['*.vault', '*a*a*a*a*b'] } },
    urls: { allowLoopback: true },
    tools: { Read: { risk: 'low' }, WebFetch: { risk: 'critical' } },
    rules: [{ name: 'slow', when: '[1].all(a, [1].all(b, true))', risk: 'high' }],
  });
  expect(document).toEqual({
    scan: 'block',
    paths: { writeConfig: 'ask', secret: { add: ['*.vault'] }, readOnly: { add: [] } },
    urls: {},
    rules: [{ name: 'tools.WebFetch', tools: ['WebFetch'], risk: 'critical' }],
  });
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
