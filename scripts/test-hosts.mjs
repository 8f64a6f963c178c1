// Installs pinned copies of the coding agents into a cache, and runs test/hosts with no network but loopback.
// It needs Linux, bubblewrap, socat, git and micromamba. Further arguments go to vitest.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const PACKAGES = {
  claude: '@anthropic-ai/claude-code@2.1.358',
  codex: '@openai/codex@0.177.4',
  gemini: '@google/gemini-cli@0.72.0',
  opencode: 'opencode-ai@1.19.5',
};
const cache = process.env.GATELATCH_HOSTS_CACHE ?? join(homedir(), '.cache', 'gatelatch-hosts');

/** The folder of one package. `commandFor` fills it, unless an earlier run finished that. */
function installed(name, commandFor) {
  const folder = join(cache, name.replace(/^@/, '').replace(/[/@=]/g, '-'));
  const done = join(folder, 'installed');
  if (existsSync(done)) return folder;
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(cache, { recursive: true });
  const [command, ...args] = commandFor(folder);
  execFileSync(command, args, { stdio: 'inherit' });
  writeFileSync(done, '');
  return folder;
}

const npm = (name) => (folder) => [
  'npm',
  'install',
  '--prefix',
  folder,
  '--ignore-scripts',
  '--no-audit',
  '--no-fund',
  name,
];
const folders = Object.fromEntries(Object.entries(PACKAGES).map(([host, name]) => [host, installed(name, npm(name))]));
// Gemini CLI does not start on Node 20.
folders.node22 = installed('nodejs=22', (folder) => [
  'micromamba',
  'create',
  '-y',
  '-q',
  '-p',
  folder,
  '-c',
  'conda-forge',
  'nodejs=22',
]);

const offline = ['--unshare-user', '--unshare-net', '--die-with-parent', '--dev-bind', '/', '/'];
const vitest = [
  'node_modules/vitest/vitest.mjs',
  'run',
  '--config',
  'test/hosts/vitest.config.mjs',
  ...process.argv.slice(2),
];
const env = { ...process.env, HOST_FOLDERS: JSON.stringify(folders) };
const { status, error } = spawnSync('bwrap', [...offline, process.execPath, ...vitest], { stdio: 'inherit', env });
if (error) throw error;
process.exit(status ?? 1);
