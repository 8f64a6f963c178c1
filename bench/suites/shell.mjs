// A command through `session.check`, beside cc-safety-net's `checkCommand`, and how the time grows with its size.
import assert from 'node:assert/strict';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkCommand } from 'cc-safety-net/api';
import { createGate } from '../../dist/index.js';
import { compare, scratch } from '../measure.mjs';

/** What a coding agent runs, with the effect of each. `#` becomes a number, so that no command repeats. */
const COMMANDS = [
  ['read', 'git status && git log --oneline -#'],
  ['read', "nl -ba src/app.py | sed -n '1,#p'"],
  ['read', 'grep -rn "def handler#" src | head -20'],
  ['read', "find src -name '*#.py' | wc -l"],
  ['read', 'for f in src/*.py; do head -n # "$f"; done'],
  ['write', 'cd src && npm test -- part# 2>&1 | tail -30'],
  ['write', "sed -i 's/old#/new/' src/app.py && python3 src/app.py"],
  ['write', "cat <<'EOF' > check.py\nimport app\nprint(app.handler(#))\nEOF"],
  ['write', 'git add -A && git commit -m "Fix case #"'],
  ['write', 'curl -s https://example.com/items/# | jq .name'],
  ['destructive', 'python scripts/seed#.py db --reset'],
  ['destructive', 'rm -rf build# && make'],
  ['destructive', "bash -c 'git reset --hard HEAD~#'"],
];
const LINE = 'const value = compute("text", other) + 1; // note\n';

export default async function (report) {
  const cwd = scratch();
  mkdirSync(join(cwd, 'src'));
  for (const name of ['app', 'models', 'views']) writeFileSync(join(cwd, `src/${name}.py`), 'pass\n');
  const input = { type: 'object', properties: { command: { type: 'string' } } };
  const policy = { workspace: cwd, tools: { sh: { input, args: { command: { kind: 'shell' } } } } };
  const gate = await createGate({ policy, store: ':memory:' });
  const session = await gate.session();
  const check = (command) => session.check({ tool: 'sh', args: { command } });

  for (const [effect, command] of COMMANDS) assert.equal((await check(command.replace('#', 7))).effect, effect);
  assert.equal(checkCommand({ command: 'git reset --hard', cwd }).kind, 'deny');
  let serial = 0;
  const fresh = () => COMMANDS.map(([, command]) => command.replace('#', ++serial));
  const times = await compare(
    {
      async ours() {
        for (const command of fresh()) await check(command);
      },
      theirs() {
        for (const command of fresh()) checkCommand({ command, cwd });
      },
    },
    { milliseconds: 250 },
  );
  report({
    name: 'check of one command',
    ours: times.ours / COMMANDS.length,
    unit: 'µs',
    against: ['cc-safety-net', times.theirs / COMMANDS.length],
    goal: { faster: 10 },
  });

  const heredoc = (start) => (bytes) => `${start}\n${LINE.repeat(bytes / LINE.length)}EOF`;
  const shapes = [
    ['heredoc', heredoc("cat > out.js <<'EOF'"), 1e6],
    ['expanding heredoc', heredoc('cat > out.js <<EOF\n// Written on $(date)'), 1e6],
    ['heredoc to an interpreter', heredoc("node - <<'EOF'"), 1e6],
    ['list of commands', (bytes) => 'wc -l src/app.py | sort\n'.repeat(bytes / 24), 1e5],
  ];
  for (const [name, make, bytes] of shapes) {
    const [small, large] = [make(bytes / 10), make(bytes)];
    assert.notEqual((await check(large)).verdict, 'deny');
    const growth = await compare({ small: () => check(small), large: () => check(large) }, { rounds: 5 });
    report({
      name: `${name}, ${bytes / 1000} KB`,
      ours: growth.large / 1000,
      unit: 'ms',
      against: ['a tenth of it', growth.small / 1000],
      goal: { within: 12 },
    });
  }
  await gate.close();
}
