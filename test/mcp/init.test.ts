import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { loadPolicy } from '../../src/policy/load.js';
import { tempFolder } from '../support/folders.js';
import { runCli } from '../support/gate.js';
import { connectDirectly, filesystem, jsonOf, machine, remote, statusOf, TOKEN } from './support.js';

const variable = (name) => `\${${name}}`;

/** A home and a project that hold nothing but `files`, named from the home. */
function user(files) {
  const home = tempFolder({ 'project/a.txt': 'Alpha.', ...files });
  const env = {
    HOME: home,
    USERPROFILE: home,
    APPDATA: join(home, '.config'),
    GATELATCH_HOME: tempFolder(),
    CLAUDE_CONFIG_DIR: '',
    CODEX_HOME: '',
    GEMINI_CLI_HOME: '',
    LOCALAPPDATA: '',
  };
  const text = (name) => readFileSync(join(home, name), 'utf8');
  return {
    home,
    env,
    text,
    json: (name) => parse(text(name).replace('\ufeff', '')),
    init: (...args) => runCli(['init', ...args], { env, cwd: join(home, 'project') }),
    start: ({ command, args, env: more }) =>
      connectDirectly({ command, args, cwd: join(home, 'project'), env: { ...env, ...more } }, { sdk: 'v1' }),
  };
}

test('guards local and remote servers under their own names, copies no secret, and is taken back exactly', async () => {
  const { workshop } = machine();
  const { url } = await remote(workshop());
  const mcpServers = {
    files: filesystem('.'),
    shop: workshop('legacy', { SHOP_TOKEN: TOKEN }),
    web: { type: 'http', url, headers: { Authorization: `Bearer ${TOKEN}` } },
  };
  const FILE = 'project/.mcp.json';
  const original = `\ufeff// Ours.\n${JSON.stringify({ mcpServers }, null, '\t')}\n`.replaceAll('\n', '\r\n');
  const { home, text, json, init, start } = user({ [FILE]: original });
  const { status, stdout } = await init('--yes');
  expect([status, stdout.includes(TOKEN)]).toEqual([0, false]);
  expect(json(FILE).mcpServers.web.args.join(' ')).not.toContain(url);
  expect(text(FILE)).toMatch(/^\ufeff\/\/ Ours\.\r\n/);

  expect(text('project/gatelatch.yaml')).not.toContain(TOKEN);
  const { document } = loadPolicy(join(home, 'project/gatelatch.yaml'));
  expect(document).toMatchObject({
    workspace: [join(home, 'project')],
    tools: {
      files__read_text_file: { effect: 'read', args: { path: { kind: 'path' } } },
      files__edit_file: { args: { 'edits.newText': { kind: 'text' } } },
      web__send: { effect: 'write' },
    },
  });
  const fits = new Ajv({ strict: false, logger: false }).compile(json('project/gatelatch.schema.json'));
  expect([fits(document), fits({ tool: {} })]).toEqual([true, false]);

  const edited = text('project/gatelatch.yaml').replace('shop__echo: { effect: read', '$&, risk: critical');
  writeFileSync(join(home, 'project/gatelatch.yaml'), edited);
  const [files, shop, web] = await Promise.all(Object.values(json(FILE).mcpServers).map(start));
  expect(await files.names()).toContain('read_text_file');
  const read = async (path) => statusOf(await files.call('read_text_file', { path }));
  expect([await read('a.txt'), await read('gatelatch.yaml')]).toEqual(['ok', 'denied']);
  expect(jsonOf(await shop.call('whoami')).variables).toContain('SHOP_TOKEN');
  expect(jsonOf(await web.call('whoami')).sent.authorization).toMatch(/^Bearer /);
  const echoes = await Promise.all([shop, web].map(({ call }) => call('echo', { text: 'Hello.' })));
  expect(echoes.map(statusOf)).toEqual(['denied', 'ok']);

  expect((await init('--yes')).stdout).toContain('guarded already');
  await init('--undo', '--yes');
  expect(text(FILE)).toBe(original);
});

test('without consent it starts nothing and writes nothing', async () => {
  const { workshop, journal } = machine();
  const shop = { ...workshop(), args: ['-e', 'fs.appendFileSync(process.env.JOURNAL, "started")'] };
  const original = JSON.stringify({ mcpServers: { shop } }, null, 2);
  const { home, text, init } = user({ '.cursor/mcp.json': original });
  expect(await init('cursor')).toMatchObject({ status: 2, stderr: expect.stringContaining('--yes') });
  expect(await init('cursor', '--dry-run')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^\+.*"--name"/m),
  });
  expect([journal(), text('.cursor/mcp.json')]).toEqual([[], original]);
  expect(existsSync(join(home, '.cursor/gatelatch.yaml'))).toBe(false);
});

test('the terminal shows no secret that stands among the arguments', async () => {
  const args = [
    '--api-key',
    'first-secret',
    'postgres://me:second-secret@db/app',
    'Authorization: Bearer third-secret',
  ];
  const mcpServers = { shop: { command: 'a-server', args: [...args, '--region', 'north-west-1'] } };
  const { stdout } = await user({ '.cursor/mcp.json': JSON.stringify({ mcpServers }) }).init('--dry-run');
  expect(stdout).toContain('north-west-1');
  expect(stdout).not.toContain('-secret');
});

test("a later run adds to the user's policy, and taking back keeps the user's later edits", async () => {
  const { workshop } = machine();
  const gone = await remote(workshop());
  gone.child.kill('SIGKILL');
  const servers = {
    asks: { type: 'stdio', command: 'a-server', env: { KEY: variable('input:key') } },
    keyed: { type: 'sse', url: gone.url, headers: { 'X-Key': variable('input:key') } },
    down: { type: 'http', url: gone.url },
    files: filesystem(variable('workspaceFolder')),
  };
  const [FILE, POLICY] = ['project/.vscode/mcp.json', 'project/.vscode/gatelatch.yaml'];
  const mine = '# Mine.\ntools:\n  files__write_file: { risk: critical } # Never.\n';
  const { home, text, json, init } = user({ [FILE]: JSON.stringify({ servers, inputs: [] }), [POLICY]: mine });
  expect((await init('vscode', '--yes')).stdout).toContain('only the client can fill in');
  expect(json(FILE).servers.down).toEqual(servers.down);
  expect(json(FILE).servers.keyed).toMatchObject({ type: 'stdio', env: { MCP_HEADER_X_KEY: variable('input:key') } });
  expect(text(POLICY)).toContain(mine);
  expect(loadPolicy(join(home, POLICY)).document.tools).toHaveProperty('files__move_file');

  const added = { command: 'another' };
  writeFileSync(join(home, FILE), JSON.stringify({ servers: { ...json(FILE).servers, added } }));
  await init('--undo', '--yes');
  expect(json(FILE)).toEqual({ servers: { ...servers, added } });
});

test('it says what is wrong when there is no file, or a broken one', async () => {
  for (const [files, problem] of [
    [{}, 'found no MCP servers'],
    [{ '.claude.json': '{\n"mcpServers": [}' }, 'line 2'],
  ]) {
    expect(await user(files).init('--yes')).toMatchObject({ status: 2, stderr: expect.stringContaining(problem) });
  }
});

test("one run guards every host and client in its own spelling, and takes it back after the user's edits", async () => {
  // Only the client can fill in the variable, so nothing is started or reached.
  const key = variable('input:key');
  const url = `https://mcp.invalid/${key}`;
  const local = { command: 'a-server', args: [key] };
  const lists = {
    'claude/.claude.json': { mcpServers: { a: { type: 'streamable_http', url } } },
    '.gemini/settings.json': { mcpServers: { a: { httpUrl: url, headers: { 'X-Key': key }, trust: true } } },
    '.codeium/windsurf/mcp_config.json': { mcpServers: { a: { serverUrl: url } } },
    '.config/Code/User/settings.json': { mcp: { servers: { a: local } } },
    'project/.vscode/settings.json': { 'mcp.servers': { a: local } },
    'project/opencode.json': { mcp: { a: { type: 'local', command: ['a-server', key] }, b: { type: 'remote', url } } },
    'Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json': { mcpServers: { a: local } },
  };
  const toml = `# Mine.\n[mcp_servers.a]\ncommand = "a-server" # Why.\nargs = ["${key}"]\n\n[mcp_servers.b]\nurl = "${url}"\n`;
  const texts = Object.entries(lists).map(([file, list]) => [file, JSON.stringify(list, null, 2)]);
  const { home, text, json, init, env } = user({ ...Object.fromEntries(texts), '.codex/config.toml': toml });
  Object.assign(env, { CLAUDE_CONFIG_DIR: join(home, 'claude'), LOCALAPPDATA: join(home, 'Local') });
  expect(await init('--yes')).toMatchObject({ status: 0, stdout: expect.stringContaining('--sandbox') });
  for (const file of [...Object.keys(lists), '.codex/config.toml']) {
    expect(text(file), file).toMatch(/bin\/gatelatch.*--name.*GATELATCH_HOME|GATELATCH_HOME.*bin\/gatelatch/s);
    expect(text(file), file).not.toContain(process.execPath);
  }
  expect(text('.codex/config.toml')).toMatch(/^# Mine\..*# Why\./s);
  for (const file of ['claude/settings.json', '.codex/hooks.json', '.gemini/settings.json'])
    expect(text(file)).toContain(' hook ');

  for (const file of Object.keys(lists)) writeFileSync(join(home, file), `${text(file)}\n`);
  await init('--undo', '--yes');
  for (const [file, list] of Object.entries(lists)) expect(json(file)).toEqual(list);
  expect([text('.codex/config.toml'), existsSync(join(home, '.codex/hooks.json'))]).toEqual([toml, false]);
});

test('a command that holds its arguments works, and an entry whose Node is gone is reported and mended', async () => {
  const { command, args } = filesystem('.');
  const FILE = 'project/.mcp.json';
  const { home, json, init, start, env } = user({
    [FILE]: JSON.stringify({ mcpServers: { files: { command: [command, ...args].join(' ') } } }),
  });
  expect((await runCli(['doctor'], { env, cwd: join(home, 'project') })).stdout).toContain('`files` is not guarded in');
  await init('--yes');
  const { files } = json(FILE).mcpServers;
  const old = { command: '/gone/node', args: ['/gone/gatelatch.cjs', ...files.args] };
  writeFileSync(join(home, FILE), JSON.stringify({ mcpServers: { files: old } }));
  const { status, stdout } = await runCli(['doctor'], { env, cwd: join(home, 'project') });
  expect([status, stdout]).toEqual([1, expect.stringContaining('/gone/node, which is gone')]);
  await init('--yes');
  expect(json(FILE).mcpServers.files).toEqual(files);
  expect(await (await start(files)).names()).toContain('read_text_file');
});
