// A checkpoint of a large repository with few changes, against `git status` on the same files.
import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createGate } from '../../dist/index.js';
import { NO_LIMITS, quantile, scratch } from '../measure.mjs';

const FILES = 50_000;
const CHANGED = 5;
const ROUNDS = 15;

const fileAt = (index) => `package${Math.floor(index / 1000)}/part${Math.floor(index / 20)}/module${index}.js`;

async function milliseconds(action) {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

export default async function (report) {
  const workspace = scratch();
  for (let index = 0; index < FILES; index++) {
    if (index % 20 === 0) mkdirSync(join(workspace, fileAt(index), '..'), { recursive: true });
    writeFileSync(join(workspace, fileAt(index)), `// module ${index % 100}\n`.repeat(60));
  }
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'gc.auto=0'].flatMap((line) => ['-c', line]);
  const git = (...args) => execFileSync('git', [...settings, ...args], { cwd: workspace });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'start');

  const tools = { run: { risk: 'medium', args: { command: { kind: 'shell' } } } };
  const gate = await createGate({ policy: { workspace, limits: NO_LIMITS }, tools, store: join(scratch(), 'gate.db') });
  const session = await gate.session();
  let count = 0;
  // The whole of `before`: the decision, the checkpoint and the flushed log entry.
  const clear = async () => {
    const { status, warning, text } = await session.before({
      tool: 'run',
      args: { command: `npm run task${count++}` },
    });
    if (status !== 'ok' || warning) throw new Error(warning ?? text);
  };
  report({ name: `first checkpoint of ${FILES} files`, ours: await milliseconds(clear), unit: 'ms' });

  const [ours, theirs] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    for (let index = 0; index < CHANGED; index++) appendFileSync(join(workspace, fileAt(index * 9973)), '// edit\n');
    theirs.push(await milliseconds(() => git('status')));
    ours.push(await milliseconds(clear));
  }
  report({
    name: `checkpoint of ${FILES} files, ${CHANGED} changed`,
    ours: quantile(ours, 0.5),
    unit: 'ms',
    against: ['git status', quantile(theirs, 0.5)],
    goal: { within: 1.5 },
  });
  await gate.close();
}
