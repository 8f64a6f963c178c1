// Builds the two files that a hook event loads. Node starts CommonJS sooner than a module, and one file sooner than many.
//   dist/gatelatch.cjs  the command: it launches the hook, and hands everything else to dist/cli.js
//   dist/hook.bundle    the hook with the gate and its small dependencies, as one function for src/doors/hooks/launch.ts
import { hash } from 'node:crypto';
import { chmodSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';

const INLINED = [
  'better-sqlite3',
  'safe-stable-stringify',
  'env-paths',
  'ignore',
  'fastest-levenshtein',
  'ipaddr.js',
  'lru-cache',
  'picomatch',
  'unbash',
  '@marcbachmann/cel-js',
];
const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const shared = {
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20.19',
  logLevel: 'warning',
  metafile: true,
};

const handOver = {
  name: 'hand-over',
  setup: (plugin) => plugin.onResolve({ filter: /^\.\/main\.js$/ }, () => ({ path: './cli.js', external: true })),
};
const command = await build({
  ...shared,
  entryPoints: ['src/doors/cli/bin.ts'],
  outfile: 'dist/gatelatch.cjs',
  define: { 'import.meta.dirname': '__dirname' },
  plugins: [handOver],
});
chmodSync('dist/gatelatch.cjs', 0o755);

// better-sqlite3 finds its addon by where its own file lies, which a bundle hides.
const addon = {
  name: 'addon',
  setup(plugin) {
    plugin.onResolve({ filter: /^bindings$/ }, ({ path }) => ({ path, namespace: 'addon' }));
    plugin.onResolve({ filter: /\.node$/ }, ({ path }) => ({ path, external: true }));
    plugin.onLoad({ filter: /./, namespace: 'addon' }, () => ({
      contents: "module.exports = () => require('better-sqlite3/build/Release/better_sqlite3.node')",
    }));
  },
};
const hook = await build({
  ...shared,
  entryPoints: ['src/doors/hooks/main.ts'],
  external: Object.keys(dependencies).filter((name) => !INLINED.includes(name)),
  // A script that V8 restores from its cache cannot use import(). Raw templates must survive the escaping below.
  supported: { 'dynamic-import': false, 'template-literal': false },
  define: { 'import.meta.url': '__filename', 'import.meta.dirname': '__dirname' },
  minify: true,
  lineLimit: 200,
  write: false,
  plugins: [addon],
});
// esbuild leaves regular expressions unescaped, and the launcher reads the file as Latin-1, which is quickest.
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
const body = hook.outputFiles[0].text.replace(/[\u0080-\uffff]/g, escaped);
// The global `performance` takes a millisecond or two to load, and the gate wants only its clock.
const clock =
  'const performance = { now: () => process.uptime() * 1000, get timeOrigin() { return globalThis.performance.timeOrigin } };';
const code = `(function (require, __filename) {"use strict"; const module = {}, __dirname = require('node:path').dirname(__filename); ${clock}\n${body}\nreturn module.exports})`;
writeFileSync('dist/hook.bundle', `// ${hash('sha256', code)}\n${code}`);

const inputs = Object.keys({ ...command.metafile.inputs, ...hook.metafile.inputs });
const packages = new Set(inputs.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
const licences = [...packages].map((folder) => {
  const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
  return `${folder.split('node_modules/').at(-1)}\n\n${readFileSync(`${folder}/${file}`, 'utf8')}`;
});
writeFileSync('dist/hook.licenses.txt', licences.join('\n\n'));
