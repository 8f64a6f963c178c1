// The built-in tools through a whole gate, against the same work with no gate, and at ten times the size.
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createGate } from '../../dist/index.js';
import { compare, NO_LIMITS, scratch } from '../measure.mjs';

const by = { subject: 'bench' };

function plant(folder, files) {
  for (let index = 0; index < files; index++) {
    const parent = join(folder, `part${Math.floor(index / 20)}`);
    mkdirSync(parent, { recursive: true });
    writeFileSync(join(parent, `module${index}.js`), `// ${folder} ${index}\n`.repeat(40));
  }
}

async function open() {
  const workspace = scratch();
  const policy = { groups: ['files', 'sys'], workspace, limits: NO_LIMITS };
  const gate = await createGate({ policy, store: join(scratch(), 'gate.db') });
  const session = await gate.session();
  const call = async (tool, args) => {
    const outcome = await session.call({ tool, args });
    if (outcome.status !== 'ok') throw new Error(outcome.text);
    return outcome;
  };
  return { gate, workspace, call };
}

async function milliseconds(action) {
  const start = performance.now();
  const result = await action();
  return [performance.now() - start, result];
}

async function writes(report) {
  const { gate, workspace, call } = await open();
  let version = 0;
  const content = () => `line ${version++}\n`.repeat(400);
  const times = await compare({
    gated: () => call('file_write', { path: 'notes.txt', content: content() }),
    plain: () => writeFileSync(join(workspace, 'plain.txt'), content(), { flush: true }),
  });
  const against = ['a flushed write', times.plain];
  report({ name: 'file_write of 4 KB with snapshot and log', ours: times.gated, unit: 'µs', against });
  await gate.close();
}

async function moveAndUndo(files) {
  const { gate, workspace, call } = await open();
  plant(join(workspace, 'from'), files);
  const [move, { callId }] = await milliseconds(() => call('file_move', { from: 'from', to: 'to' }));
  const [undo] = await milliseconds(() => gate.undo(callId, { by }));
  await gate.close();
  return { move, undo };
}

async function commands(report) {
  for (const files of [1000, 10_000]) {
    const { gate, workspace, call } = await open();
    plant(workspace, files);
    let count = 0;
    const times = await compare({
      gated: () => call('shell_exec', { command: `echo ${count++}` }),
      plain: () => promisify(execFile)('bash', ['--norc', '-c', 'echo']),
    });
    const against = ['bash alone', times.plain / 1000];
    report({ name: `shell_exec in a workspace of ${files} files`, ours: times.gated / 1000, unit: 'ms', against });
    await gate.close();
  }
}

export default async function (report) {
  await writes(report);
  const [small, large] = [await moveAndUndo(500), await moveAndUndo(5000)];
  for (const step of ['move', 'undo']) {
    const against = ['500 files', small[step]];
    report({ name: `${step} of 5000 files`, ours: large[step], unit: 'ms', against, goal: { within: 15 } });
  }
  if (existsSync('/usr/bin/bwrap')) await commands(report);
}
