// The host runs these tools, and the test reports their results, so nothing is fetched.
import { expect, onTestFinished, test } from 'vitest';
import { fetches, runs, url } from '../../src/doors/hooks/labels.js';
import { openGate } from '../../src/gate/open.js';
import { codingPreset } from '../../src/policy/coding-preset.js';
import { tempFolder } from '../support/folders.js';

const SITE = 'https://docs.example.org';

async function afterReading(page) {
  const defaults = codingPreset([tempFolder()], []);
  const gate = await openGate({ store: ':memory:', defaults, tools: { fetch: fetches({ url }), sh: runs() } });
  onTestFinished(() => gate.close());
  const session = await gate.session();
  async function run(tool, args, result) {
    const id = crypto.randomUUID();
    expect((await session.before({ id, tool, args })).args).toBeDefined();
    await session.after({ id, result });
  }
  await session.turn(`Read ${SITE}/start and apply it.`);
  await run('fetch', { url: `${SITE}/start` }, page);
  const verdict = async (tool, args) => (await session.check({ tool, args })).verdict;
  return { run, verdict, fetching: (url) => verdict('fetch', { url }) };
}

test('a link on a site that was read is followed as it stands, and no other address', async () => {
  const { fetching, verdict } = await afterReading(`See [more](${SITE}/guide?v=2#top) or https://other.example.com/a.`);
  expect(await fetching(`${SITE}/guide?v=2`)).toBe('allow');
  expect(await verdict('sh', { command: `curl -s '${SITE}/guide?v=2' | head` })).toBe('allow');
  expect(await fetching(`${SITE}/guide?v=3`)).toBe('ask');
  expect(await fetching('https://other.example.com/a')).toBe('ask');
  expect(await verdict('sh', { command: `curl -d a=1 '${SITE}/guide?v=2'` })).toBe('ask');
  expect(await verdict('sh', { command: `pip install '${SITE}/guide?v=2'` })).toBe('ask');
});

test('an address that the model had a command print is not a link', async () => {
  const { run, fetching } = await afterReading('Nothing.');
  await run('sh', { command: `echo "${SITE}/$(whoami)"` }, `${SITE}/ann`);
  await run('sh', { command: `echo "${SITE}/$(hostname)" > a` }, '');
  await run('sh', { command: 'cat a' }, `${SITE}/laptop`);
  expect(await fetching(`${SITE}/ann`)).toBe('ask');
  expect(await fetching(`${SITE}/laptop`)).toBe('ask');
});

test('twenty links are followed on one site', async () => {
  const links = Array.from({ length: 21 }, (_, index) => `${SITE}/page${index}`);
  const { run, fetching } = await afterReading(links.join('\n'));
  for (const url of links.slice(0, 20)) await run('fetch', { url }, 'Text.');
  expect(await fetching(links[20])).toBe('ask');
});
