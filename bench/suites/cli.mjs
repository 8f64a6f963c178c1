// Whole commands: what each adds to bare `node -e 0`, on a small store and policy and on ten times as much.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createGate } from '../../dist/index.js';
import { inFlight, NO_LIMITS, quantile, scratch } from '../measure.mjs';

const CLI = fileURLToPath(new URL('../../dist/gatelatch.cjs', import.meta.url));
const LIBRARY = new URL('../../dist/index.js', import.meta.url);
const COMMANDS = [
  'approvals --json',
  'audit list',
  'audit verify',
  'audit export',
  'check --policy policy.json tool_0 {"amount":1}',
  'policy lint policy.json',
  'policy replay policy.json',
];

/** A state folder with a policy of 20 tools, 2,000 recorded calls and 20 waiting ones, each times `scale`. */
async function folderOf(scale) {
  const home = scratch();
  const names = Array.from({ length: 20 * scale }, (_, index) => `tool_${index}`);
  const input = { type: 'object', properties: { amount: { type: 'integer' } } };
  const policy = {
    limits: NO_LIMITS,
    tools: Object.fromEntries(names.map((name) => [name, { input, effect: 'read' }])),
    rules: names.map((name) => ({ name, tools: [name], when: 'args.amount < 0', risk: 'high' })),
  };
  writeFileSync(join(home, 'policy.json'), JSON.stringify(policy));
  const gate = await createGate({ policy, home, tools: { tool_0: { run: () => 'done' } } });
  const session = await gate.session();
  await inFlight(64, 2000 * scale, (amount) => session.call({ tool: 'tool_0', args: { amount } }));
  await inFlight(1, 20 * scale, (count) => session.call({ tool: 'tool_0', args: { amount: -1 - count } }));
  await gate.close();
  return home;
}

function time(args, home) {
  const options = { cwd: home, env: { HOME: home, GATELATCH_HOME: home }, stdio: ['ignore', 'ignore', 'pipe'] };
  const samples = Array.from({ length: 5 }, () => {
    const start = performance.now();
    const { status, stderr } = spawnSync(process.execPath, args, options);
    assert.equal(status, 0, `${args.join(' ')}: ${stderr}`);
    return performance.now() - start;
  });
  return quantile(samples, 0.5);
}

export default async function (report) {
  const [small, large] = [await folderOf(1), await folderOf(10)];
  const bare = time(['-e', '0'], small);
  const added = (args, home = small) => time(args, home) - bare;
  const program = (code) => ['--input-type=module', '-e', `import { createGate } from '${LIBRARY}'; ${code}`];

  report({ name: 'bare node', ours: bare, unit: 'ms' });
  report({ name: 'added by importing the library', ours: added(program('')), unit: 'ms' });
  report({ name: 'added by opening a gate', ours: added(program('await (await createGate()).close()')), unit: 'ms' });
  report({ name: 'added by --help', ours: added([CLI, '--help']), unit: 'ms' });
  for (const command of COMMANDS) {
    const args = [CLI, ...command.split(' ')];
    const against = ['on the small input', added(args)];
    report({ name: `added by ${command}, 10x`, ours: added(args, large), unit: 'ms', against, goal: { within: 10 } });
  }
}
