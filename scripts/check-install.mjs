// Installs the package into an empty folder, with the Node that runs this script, and uses each part of it there.
// A warning from npm is a failure.
// Usage: node scripts/check-install.mjs TARBALL | GIT_URL
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';

const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'gatelatch-install-')));
process.once('exit', () => rmSync(cwd, { recursive: true, force: true }));
const own = (specifier) => fileURLToPath(import.meta.resolve(specifier));
const env = { PATH: process.env.PATH, HOME: join(cwd, 'home'), GATELATCH_HOME: join(cwd, 'state') };
const command = join(cwd, 'node_modules/.bin/gatelatch');
const run = (program, args, input) => execFileSync(program, args, { cwd, env, input, encoding: 'utf8' });

const PROGRAM = `
import { createGate, type Outcome } from 'gatelatch';
const tools = { rows: { args: { sql: { kind: 'sql' } }, run: () => 'one row' } } as const;
const gate = await createGate({ tools, policy: { groups: ['db'], db: { database: 'empty.db' } } });
const session = await gate.session();
const outcomes: Outcome[] = [
  await session.call({ tool: 'rows', args: { sql: 'select 1' } }),
  await session.call({ tool: 'db_query', args: { sql: 'select 1' } }),
];
// @ts-expect-error there is no such status
console.log(outcomes[0].status === 'done' || outcomes.map(({ status }) => status).join());
await gate.close();
`;

const PARTS = {
  library() {
    writeFileSync(join(cwd, 'empty.db'), '');
    writeFileSync(join(cwd, 'main.mts'), PROGRAM);
    run(process.execPath, [
      own('typescript/bin/tsc'),
      '--strict',
      '--module',
      'nodenext',
      '--types',
      'node',
      'main.mts',
    ]);
    assert.equal(run(process.execPath, ['main.mjs']), 'ok,ok\n');
  },

  commands() {
    assert.match(run(command, ['demo']), /the signed chain is intact/);
    assert.match(run(command, ['audit', 'verify']), /The log is intact/);
  },

  hook() {
    const event = { hook_event_name: 'PreToolUse', session_id: 's', tool_use_id: 't', tool_name: 'Bash', cwd };
    const input = JSON.stringify({ ...event, tool_input: { command: 'git push --force' } });
    assert.match(run(command, ['hook', 'claude-code'], input), /"permissionDecision":"ask"/);
  },

  async gateway() {
    const notes = join(cwd, 'notes');
    mkdirSync(notes);
    const server = own('@modelcontextprotocol/server-filesystem/dist/index.js');
    const args = ['mcp', '--hold', '0', '--', process.execPath, server, notes];
    const client = new Client({ name: 'check', version: '1' });
    await client.connect(new StdioClientTransport({ command, args, env, stderr: 'ignore' }));
    try {
      const write = { name: 'write_file', arguments: { path: join(notes, 'a.txt'), content: 'written' } };
      assert.match((await client.callTool(write)).content[0].text, /waiting for a person/);
      run(command, ['approve', JSON.parse(run(command, ['approvals', '--json']))[0].id]);
      await client.callTool(write);
      assert.equal(readFileSync(write.arguments.path, 'utf8'), 'written');
    } finally {
      await client.close();
    }
  },

  async console() {
    const service = spawn(command, ['serve', '--port', '0'], { cwd, env, stdio: ['ignore', 'pipe', 'inherit'] });
    try {
      let origin;
      for await (const line of createInterface({ input: service.stdout })) {
        origin = /http:\/\/127\.0\.0\.1:\d+/.exec(line)?.[0];
        if (origin) break;
      }
      const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(origin)).text());
      assert.match((await fetch(new URL(script, origin))).headers.get('content-type'), /javascript/);
    } finally {
      if (service.kill()) await once(service, 'exit');
    }
  },

  guides() {
    const vitest = join(dirname(own('vitest/package.json')), 'vitest.mjs');
    execFileSync(process.execPath, [vitest, 'run', 'test/package/walk-throughs.test.ts'], {
      cwd: join(import.meta.dirname, '..'),
      env: { ...process.env, GATELATCH_TEST_PACKAGE: join(cwd, 'node_modules/gatelatch') },
      stdio: 'inherit',
    });
  },
};

// npm wants each script approved: the driver's, which fetches or compiles its binary, and from git the build.
const source = process.argv[2];
const allowScripts = { 'better-sqlite3': true, ...(source.startsWith('git+') && { [source]: true }) };
writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, allowScripts }));
const install = spawnSync('npm', ['install', '--no-audit', '--no-fund', '--loglevel=warn', source, '@types/node@20'], {
  cwd,
  encoding: 'utf8',
});
assert.equal(install.status, 0, install.stderr);
// Some versions of npm warn of `nodedir`, which is a setting of the machine and says nothing about the package.
assert.doesNotMatch(install.stderr, /^npm warn (?!Unknown \w+ config "nodedir")/m);
for (const [name, check] of Object.entries(PARTS)) {
  await check();
  console.log(`Node ${process.versions.node}: ${name} ok`);
}
