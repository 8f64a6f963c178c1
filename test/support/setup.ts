// Every test file gets a home and a state folder of its own, and property tests get a fixed seed.
import { mkdirSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll } from 'vitest';
import { removeFolder } from './folders.js';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'gatelatch-test-')));
process.env.HOME = join(root, 'home');
process.env.GATELATCH_HOME = join(root, 'state');
for (const name of Object.keys(process.env)) {
  if (name === 'GATELATCH_STORE' || name.startsWith('XDG_')) delete process.env[name];
}
mkdirSync(process.env.HOME);
fc.configureGlobal({ seed: 20270102 });
afterAll(() => removeFolder(root));

// No test may reach a proxy of the machine's.
for (const name of Object.keys(process.env)) if (/^(https?|no)_proxy$/i.test(name)) delete process.env[name];

// Tests provoke the gate's notices on purpose. Through the console they are shown only with a test that fails.
const write = process.stderr.write.bind(process.stderr);
process.stderr.write = (text, ...rest) => {
  if (!/^gatelatch: |^\(node:\d+\) GatelatchWarning: /.test(String(text))) return write(text, ...rest);
  console.error(text);
  return write('', ...rest);
};
