import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { createGate } from '../../src/index.js';

export const CLI = fileURLToPath(new URL('../../dist/gatelatch.cjs', import.meta.url));
export const PACKAGE_URL = new URL('../../dist/index.js', import.meta.url).href;
export const by = { subject: 'operator' };

export const objectOf = (properties, required = Object.keys(properties)) => ({ type: 'object', properties, required });
export const codesOf = (answer) => (answer.decision ?? answer).reasons.map(({ code }) => code);

/** A gate that closes when the test ends. Its store is in memory unless one is named. */
export async function testGate(options = {}) {
  const gate = await createGate({ store: ':memory:', ...options });
  onTestFinished(() => gate.close());
  return gate;
}

/** Runs Node with these arguments to its end. */
export async function runNode(args, { input = '', env = {}, ...options } = {}) {
  const child = spawn(process.execPath, args, { env: { ...process.env, ...env }, ...options });
  const output = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  const [status, signal] = await once(child, 'close');
  return { status, signal, ...output };
}

export const runCli = (args, options?) => runNode([CLI, ...args], options);
