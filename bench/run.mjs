// Usage: node bench/run.mjs [SUITE...]. Each suite runs in a process of its own, with a temporary home.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { scratch } from './measure.mjs';

const round = (value) => Number(value.toPrecision(3)).toLocaleString('en-US', { maximumFractionDigits: 4 });

/**
 * Prints one figure: `{ name, ours, unit }`, and optionally `against: [label, value]` with a `goal` for a ratio:
 * `{ faster: 10 }` is theirs / ours >= 10, `{ within: 8 }` is ours / theirs <= 8, `{ atLeast: 1 }` is ours / theirs >= 1.
 * Without `against`, `within` bounds the figure itself.
 */
function report({ name, ours, unit, against, goal = {} }) {
  const [label, theirs = 1] = against ?? [];
  const ratio = goal.faster ? theirs / ours : ours / theirs;
  const bound = goal.faster ?? goal.atLeast ?? goal.within;
  const met = goal.within ? ratio <= bound : ratio >= bound;
  const comparison = against
    ? `; ${label} ${round(theirs)} ${unit}; ${round(ratio)}x${goal.faster ? ' faster' : ''}`
    : '';
  const verdict = bound ? ` (goal ${goal.within ? '<=' : '>='} ${bound}: ${met ? 'met' : 'MISSED'})` : '';
  console.log(`  ${name}: ${round(ours)} ${unit}${comparison}${verdict}`);
}

const [first, second] = process.argv.slice(2);
if (first === '--suite') {
  await (await import(`./suites/${second}.mjs`)).default(report);
  process.exit();
}

const all = readdirSync(new URL('suites', import.meta.url)).map((file) => file.replace(/\.mjs$/, ''));
for (const suite of first ? process.argv.slice(2) : all) {
  console.log(suite);
  const env = { ...process.env, HOME: scratch(), GATELATCH_HOME: scratch(), GATELATCH_STORE: '' };
  const args = ['--expose-gc', fileURLToPath(import.meta.url), '--suite', suite];
  if (spawnSync(process.execPath, args, { stdio: 'inherit', env }).status !== 0) process.exitCode = 1;
}
