// The hook as a whole process, with its log entry: what each event adds to bare `node -e 0`, against cc-safety-net.
// Also what the store grows by for each command.
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import Sqlite from 'better-sqlite3';
import { quantile, scratch } from '../measure.mjs';

const ROUNDS = 31;
const WARM_UP = 2;
const STORED_COMMANDS = 20;
const at = (path) => fileURLToPath(new URL(path, import.meta.url));
const OURS = [at('../../dist/gatelatch.cjs'), 'hook', 'claude-code'];
const THEIRS = [at('../node_modules/cc-safety-net/dist/bin/cc-safety-net.js'), 'hook', '--claude-code'];
const POLICY = `rules:
  - { name: no-deploy, tools: [Bash], when: args.command.contains('deploy'), risk: critical }
`;

const call = (tool_use_id, tool_name, tool_input) => ({ tool_use_id, tool_name, tool_input });
const before = (tool) => ({ hook_event_name: 'PreToolUse', ...tool });
const after = (tool, tool_response) => ({ hook_event_name: 'PostToolUse', ...tool, tool_response });

function bytesInUse(file) {
  const db = new Sqlite(file);
  const [pages, free, size] = ['page_count', 'freelist_count', 'page_size'].map((name) =>
    db.pragma(name, { simple: true }),
  );
  db.close();
  return (pages - free) * size;
}

export default async function (report) {
  const cwd = scratch();
  const env = { PATH: process.env.PATH, HOME: scratch(), GATELATCH_HOME: scratch() };
  const file = join(cwd, 'index.ts');
  const policy = join(scratch(), 'gatelatch.yaml');
  const source = readFileSync(at('../../src/gate/session.ts'), 'utf8').slice(0, 4000);
  mkdirSync(join(cwd, '.git'));
  writeFileSync(policy, POLICY);

  const time = (args, event, expected = /^$/) => {
    const input = JSON.stringify({ session_id: 'bench', cwd, ...event });
    const start = performance.now();
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, env, input, encoding: 'utf8' });
    const elapsed = performance.now() - start;
    if (status !== 0 || !expected.test(stdout)) throw new Error(`${args.join(' ')}: ${stdout}${stderr}`);
    return elapsed;
  };

  const samples = new Map();
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    const command = `git status && npm test -- part${round} 2>&1 | tail -20`;
    const [test, build, ruled] = ['test', 'build', 'ruled'].map((id) => call(`${id}${round}`, 'Bash', { command }));
    const reset = call(`reset${round}`, 'Bash', { command: 'git reset --hard' });
    const read = call(`read${round}`, 'Read', { file_path: file });
    const edit = call(`edit${round}`, 'Edit', { file_path: file, old_string: 'const', new_string: `let ${round}` });
    writeFileSync(file, `${source}// ${round}\n`);
    time(OURS, before(build));

    const times = {
      bare: time(['-e', '0']),
      theirs: time(THEIRS, before(test)),
      prompt: time(OURS, { hook_event_name: 'UserPromptSubmit', prompt: `Fix the failing test in part ${round}` }),
      'before a command': time(OURS, before(test)),
      'after a command, 4 KB': time(OURS, after(test, { stdout: source, stderr: '' })),
      'after a command, 40 KB': time(OURS, after(build, { stdout: source.repeat(10), stderr: '' })),
      'before a command that asks': time(OURS, before(reset), /"ask"/),
      'before a command, with a CEL rule': time([...OURS, '--policy', policy], before(ruled)),
      'before a read': time(OURS, before(read)),
      'after a read, 4 KB': time(OURS, after(read, { type: 'text', file: { filePath: file, content: source } })),
      'before an edit, with its snapshot': time(OURS, before(edit)),
    };
    writeFileSync(file, `${source}// edited ${round}\n`);
    times['after an edit'] = time(OURS, after(edit, { filePath: file }));
    for (const [name, value] of round < 0 ? [] : Object.entries(times)) {
      samples.set(name, [...(samples.get(name) ?? []), value]);
    }
  }

  const [bare, theirs, ...ours] = [...samples].map(([name, values]) => [name, quantile(values, 0.5)]);
  report({ name: 'bare node', ours: bare[1], unit: 'ms' });
  for (const [name, value] of ours) {
    const against = ['cc-safety-net before a command', theirs[1] - bare[1]];
    report({ name: `added by ${name}`, ours: value - bare[1], unit: 'ms', against, goal: { within: 0.5 } });
  }

  // A new session for each size, since a long one replaces its oldest notes of origins and so grows by less.
  const store = join(env.GATELATCH_HOME, 'gate.db');
  for (const stdout of [source, source.repeat(10)]) {
    const [session_id, start] = [`stored ${stdout.length}`, bytesInUse(store)];
    for (let index = 0; index < STORED_COMMANDS; index++) {
      const command = { session_id, ...call(`stored${index}`, 'Bash', { command: `npm test -- part${index}` }) };
      time(OURS, before(command));
      time(OURS, after(command, { stdout, stderr: '' }));
    }
    report({
      name: `stored for a command, ${stdout.length / 1000} KB`,
      ours: (bytesInUse(store) - start) / STORED_COMMANDS,
      unit: 'bytes',
      against: ['its output', stdout.length],
    });
  }
}
