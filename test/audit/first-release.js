// Stores that the first release really wrote: its source is taken from git history and run.
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const COMMIT = 'f0d145a';
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

export const PERSON = /Ann Lee|Elm Street|insulin/i;
export const ANN = { to: 'Ann Lee', text: '12 Elm Street: your insulin shipped' };
export const BOB = { to: 'Bob Ray', text: 'your lamp shipped' };
export const POLICY = { limits: { turn: { calls: 1e6 }, rate: { perTool: 1e6, total: 1e6 } } };

const input = { type: 'object', properties: { to: { type: 'string' }, text: { type: 'string' } } };
export const toolsFor = (sent = []) => ({
  look: { effect: 'read', output: 'trusted', input, run: () => 'found' },
  send: {
    effect: 'write',
    output: 'trusted',
    input,
    run: (args) => sent.push(args) && `sent to ${args.to}: ${args.text}`,
  },
});

/**
 * Runs in the first release. Ann and Bob each get a finished write, one that waits, and `reads` reads. Bob also has a
 * grant and an approval that is not yet spent. Another tenant has a call about Ann.
 */
export async function fill(createGate, store, home, reads) {
  const gate = await createGate({ store, home, tools: toolsFor(), policy: POLICY });
  const by = { subject: 'manager' };
  const ids = {};
  for (const [name, args] of Object.entries({ ann: ANN, bob: BOB })) {
    const session = await gate.session({ id: `chat-${name}`, principal: { subject: `clerk-${name}` } });
    const send = (id, more = '') => session.call({ id, tool: 'send', args: { ...args, text: args.text + more } });
    const comment = name === 'ann' ? 'she needs her insulin' : undefined;
    ids[name] = (await send('waits', '!')).approvalId;
    if (name === 'bob') await gate.approvals.approve((await send('approved', '?')).approvalId, { by });
    await gate.approvals.approve((await send('done')).approvalId, { by, comment, remember: name === 'bob' });
    await send('done');
    await Promise.all(Array.from({ length: reads }, () => session.call({ tool: 'look', args })));
  }
  await (await gate.session({ principal: { subject: 'sam', tenant: 'acme' } })).call({ tool: 'look', args: ANN });
  await gate.close();
  return ids;
}

/** Builds the release in `folder`. Gives a function that fills a store with it, and returns the waiting requests' ids. */
export function buildFirstRelease(folder) {
  mkdirSync(folder, { recursive: true });
  const archive = execFileSync('git', ['archive', COMMIT, 'src', 'package.json'], { cwd: ROOT, maxBuffer: 2 ** 26 });
  execFileSync('tar', ['-x'], { cwd: folder, input: archive });
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  buildSync({
    absWorkingDir: folder,
    entryPoints: ['src/index.ts'],
    outdir: 'dist',
    ...{ bundle: true, splitting: true, format: 'esm', platform: 'node', packages: 'external' },
  });
  const program = `import { createGate } from './dist/index.js'; import { fill } from ${JSON.stringify(import.meta.url)};
    const [store, home, reads] = process.argv.slice(1);
    console.log(JSON.stringify(await fill(createGate, store, home, Number(reads))));`;
  return (store, home, reads = 2) =>
    JSON.parse(
      execFileSync(process.execPath, ['--input-type=module', '-e', program, store, home, reads], { cwd: folder }),
    );
}
