// `file_edit` as the file grows, and a partial undo as the session does.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, growth, LINEAR, openGate } from '../growth.mjs';
import { inFlight, scratch } from '../measure.mjs';

async function open() {
  const workspace = scratch();
  const world = await openGate({ groups: ['files'], workspace });
  const session = await world.gate.session({ id: 'work' });
  async function edit(args) {
    const { status, text } = await session.call({ tool: 'file_edit', args });
    assert.equal(status, 'ok', text);
  }
  return { ...world, workspace, edit };
}

async function edits(size) {
  const { workspace, edit } = await open();
  const lines = Array.from({ length: size }, (_, index) => `export const total${index} = sum0(orders, ${index});\n`);
  writeFileSync(join(workspace, 'totals.js'), `// version 0.\n${lines.join('')}`);
  let [version, name] = [0, 0];
  return {
    'file_edit of one place': () =>
      edit({ path: 'totals.js', old: `version ${version}.`, new: `version ${++version}.` }),
    'file_edit of every line': () => edit({ path: 'totals.js', old: `sum${name}(`, new: `sum${++name}(`, all: true }),
  };
}

async function undos(size) {
  const { gate, home, as, workspace, edit } = await open();
  const paths = Array.from({ length: size }, (_, index) => join(workspace, `module${index}.js`));
  await inFlight(16, size, (index) => {
    writeFileSync(paths[index], `// old ${index}\n`);
    return edit({ path: paths[index], old: 'old', new: 'new' });
  });
  const approver = await as('ann', 'approver');
  const undo = (options) => gate.undo({ session: 'work' }, { by: { subject: 'ann' }, ...options });
  const restores = (count, action) => async () => assert.equal((await action()).restored.length, count);
  const half = paths.slice(size / 2);
  return {
    'undo of one file (library)': restores(1, () => undo({ only: [paths[0]] })),
    'undo of one file (HTTP)': restores(1, () => approver('/v1/undo', { session: 'work', only: [paths[1]] })),
    'undo of one file (CLI)': () => cli(home, 'undo', '--session', 'work', '--only', paths[2]),
    'undo of half the files (library)': restores(half.length, () => undo({ only: half })),
  };
}

export default async function (report) {
  await growth(report, { size: 1000, of: 'lines', within: LINEAR }, edits);
  await growth(report, { size: 100, of: 'edits in the session', within: LINEAR, once: true }, undos);
}
