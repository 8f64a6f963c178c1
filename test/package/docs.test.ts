import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openGate } from '../../src/gate/open.js';
import { loadPolicy } from '../../src/policy/load.js';
import { UNTRUSTED_NOTICE } from '../../src/screen/wrap.js';
import { tempFolder } from '../support/folders.js';
import { runCli, runNode } from '../support/gate.js';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));
const foldersIn = (folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => !name.includes('.'))
    .map((name) => join(folder, name));
const PAGES = ['.', 'docs', ...foldersIn('docs'), ...foldersIn('examples')].flatMap(pagesIn);
const textOf = (page) => readFileSync(join(ROOT, page), 'utf8');
const proseOf = (page) => textOf(page).replace(/^```.*?^```/gms, '');

const blocksOf = (language) =>
  PAGES.flatMap((page) =>
    [...textOf(page).matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'gms'))].map(([, code], index) => [
      page,
      index + 1,
      code,
    ]),
  );

function standInFor(variable) {
  if (/DATABASE|STORE/.test(variable)) return 'postgres://user@db.invalid/name';
  if (/SMTP_URL/.test(variable)) return 'smtps://mail.invalid';
  return /URL|HOOK$/.test(variable) ? 'https://service.invalid/path' : `whsec_${btoa('x'.repeat(24))}`;
}

test.each(blocksOf('yaml'))('%s: policy %i loads', async (_page, _index, code) => {
  for (const [, variable] of code.matchAll(/\$\{(\w+)\}/g)) vi.stubEnv(variable, standInFor(variable));
  onTestFinished(() => void vi.unstubAllEnvs());
  const policy = loadPolicy(join(tempFolder({ 'gatelatch.yaml': code }), 'gatelatch.yaml'));
  // Without `audit`, since closing would send a checkpoint to its webhook.
  const gate = await openGate({
    store: ':memory:',
    policy: { ...policy, document: { ...policy.document, audit: undefined } },
  });
  await gate.close();
  expect(Object.keys(policy.document)).not.toEqual([]);
});

const firstBlock = (language, page) => blocksOf(language).find(([each]) => each === `docs/${page}.md`)[2];

function inExampleProject(args, files = {}) {
  const cwd = tempFolder({ 'gatelatch.yaml': firstBlock('yaml', 'reference/policy'), ...files });
  return runCli(args, { cwd, env: { GATELATCH_HOME: join(cwd, 'state') } });
}

test.each(blocksOf('yml'))('%s: expected decisions %i hold under the example policy', async (_page, _index, code) => {
  expect(await inExampleProject(['policy', 'test', 'tests.yaml'], { 'tests.yaml': code })).toMatchObject({ status: 0 });
});

test('the example policy passes lint, and gives the output that the pages show', async () => {
  expect(await inExampleProject(['policy', 'lint'])).toMatchObject({ status: 0 });

  const [, words, json, output] = /^\$ gatelatch (.*?) '(.*?)'\n(.*)/s.exec(
    textOf('docs/reference/policy.md').match(/^\$ gatelatch check.*?(?=^```)/ms)[0],
  );
  expect((await inExampleProject([...words.split(' '), json])).stdout).toBe(output);

  const misspelt = { 'gatelatch.yaml': firstBlock('yaml', 'reference/policy').replace('args.amount', 'args.ammount') };
  expect((await inExampleProject(['policy', 'lint'], misspelt)).stderr).toContain(
    firstBlock('text', 'reference/policy'),
  );
});

// The guides' programs need a model, so the walk-through tests run them.
const PROGRAMS = blocksOf('js').filter(([page]) => !page.startsWith('docs/guides/'));

test.each(PROGRAMS)('%s: program %i runs', async (_page, _index, code) => {
  const cwd = tempFolder({ 'example.mjs': code });
  mkdirSync(join(cwd, 'node_modules'));
  symlinkSync(ROOT, join(cwd, 'node_modules/gatelatch'));
  for (const name of readdirSync(join(ROOT, 'node_modules')))
    symlinkSync(join(ROOT, 'node_modules', name), join(cwd, 'node_modules', name));
  const env = { GATELATCH_HOME: join(cwd, 'state') };
  expect(await runNode(['example.mjs'], { cwd, env })).toMatchObject({ status: 0, stderr: '' });
});

test.each(PAGES)('%s: each link leads somewhere', (page) => {
  const anchorsOf = (target) =>
    [...proseOf(target).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\p{L}\d _-]/gu, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...proseOf(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
    const target = file ? join(dirname(page), file) : page;
    return !existsSync(join(ROOT, target)) || (anchor && !anchorsOf(target).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});

test('the policy reference is what the schema generates', async () => {
  const { stdout } = await runNode(['scripts/policy-reference.mjs'], { cwd: ROOT });
  expect(textOf('docs/reference/policy-keys.md')).toBe(stdout);
});

test('the HTTP page quotes the notice for untrusted results word for word', () => {
  expect(firstBlock('text', 'reference/http-api')).toBe(`${UNTRUSTED_NOTICE}\n`);
});

test('each test that SECURITY.md names exists', () => {
  const named = [...textOf('SECURITY.md').matchAll(/\[([^\]]+)\]\((test\/[^)]+)\)/g)];
  expect(named.length).toBeGreaterThanOrEqual(10);
  expect(named.filter(([, title, file]) => !textOf(file).includes(title)).map(([link]) => link)).toEqual([]);
});
