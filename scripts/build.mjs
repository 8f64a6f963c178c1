// Builds dist/. Dependencies stay outside the bundles, and dynamic imports become chunks that load on demand.
// With --code, only the JavaScript is built.
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { build } from 'esbuild';
import { fastSpread } from './fast-spread.mjs';

const sources = readdirSync('src', { recursive: true }).map((file) => `src/${file.replaceAll('\\', '/')}`);
const adapters = sources.filter((file) => /^src\/doors\/adapters\/[^/]+\.ts$/.test(file));
const workers = sources.filter((file) => file.endsWith('.worker.ts'));
const entry = (file, out) => ({ in: file, out });
const stem = (file) => file.slice(file.lastIndexOf('/') + 1, -'.ts'.length);

for (const file of existsSync('dist') ? readdirSync('dist') : []) {
  if (file.endsWith('.js') || file === 'adapters') rmSync(`dist/${file}`, { recursive: true });
}
await build({
  entryPoints: [
    entry('src/index.ts', 'index'),
    entry('src/doors/cli/main.ts', 'cli'),
    ...adapters.map((file) => entry(file, `adapters/${stem(file)}`)),
    ...workers.map((file) => entry(file, stem(file))),
  ],
  outdir: 'dist',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20.19',
  packages: 'external',
  plugins: [fastSpread],
  logLevel: 'warning',
});

const run = (...args) => execFileSync(process.execPath, args, { stdio: 'inherit' });
run('scripts/build-hook.mjs');
if (!process.argv.includes('--code')) {
  run('node_modules/typescript/bin/tsc');
  run('node_modules/vite/bin/vite.js', 'build', 'console', '--logLevel', 'warn');
}
