// Times a feature at a usual size and at ten times that, through the doors that people use it by.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { createGate, serveGate } from '../dist/index.js';
import { compare, NO_LIMITS, scratch } from './measure.mjs';

const CLI = fileURLToPath(new URL('../dist/gatelatch.cjs', import.meta.url));
/** The most that ten times the size may cost, with room for noise. */
export const FLAT = 1.5;
export const LINEAR = 12;

/** Runs the command line in `home`, which is its state folder too, and gives what it printed. */
export function cli(home, ...args) {
  const env = { HOME: home, GATELATCH_HOME: home, PATH: process.env.PATH };
  const options = { cwd: home, env, encoding: 'utf8', maxBuffer: 2 ** 30 };
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
  assert.equal(status, 0, `${args.join(' ')}: ${stderr}`);
  return stdout;
}

let closers = [];

/** A gate whose store and `gatelatch.yaml` are in a new `home`. `as(subject, role)` gives a client of its service. */
export async function openGate(document, tools) {
  const home = scratch();
  const policy = join(home, 'gatelatch.yaml');
  writeFileSync(policy, JSON.stringify({ limits: NO_LIMITS, approvals: { timeout: 3600 }, ...document }));
  const gate = await createGate({ policy, home, tools });
  const server = await serveGate(gate, { port: 0, logLevel: 'warn' });
  closers.push(() => server.close().then(() => gate.close()));
  async function as(subject, role) {
    const headers = { authorization: `Bearer ${(await server.token({ subject, roles: [role] })).token}` };
    return async (path, body) => {
      const response = await fetch(server.url + path, { headers, method: body && 'POST', body: JSON.stringify(body) });
      const text = await response.text();
      assert(response.ok, text);
      return /^application\/json\b/.test(response.headers.get('content-type')) ? JSON.parse(text) : text;
    };
  }
  return { gate, home, as };
}

async function timeOnce(actions) {
  const times = {};
  for (const [name, action] of Object.entries(actions)) {
    const start = performance.now();
    await action();
    times[name] = (performance.now() - start) * 1000;
  }
  return times;
}

/**
 * `prepare(size)` gives the actions by name. `size` counts what `of` names. With `once`, each action runs a single time,
 * in order, for work that is long or cannot be repeated.
 */
export async function growth(report, { size, of, within, once }, prepare) {
  const [usual, large] = [await prepare(size), await prepare(10 * size)];
  for (const name of Object.keys(usual)) {
    const both = { usual: usual[name], large: large[name] };
    const times = await (once ? timeOnce(both) : compare(both, { rounds: 5, milliseconds: 25 }));
    report({
      name: `${name}, ${(10 * size).toLocaleString('en-US')} ${of}`,
      ours: times.large / 1000,
      unit: 'ms',
      against: [`with ${size.toLocaleString('en-US')}`, times.usual / 1000],
      goal: { within },
    });
  }
  await Promise.all(closers.map((close) => close()));
  closers = [];
}
