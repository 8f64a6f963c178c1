// How to set up and start each coding agent, and how its model spells each kind of call.
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { expect } from 'vitest';
import { APP, FILE_SERVER, HOME } from './machine.js';

const KEY = 'dummy-key-for-the-scripted-model';
const [command, ...args] = FILE_SERVER;
const call = (name, input, namespace?) => ({ name, input, namespace });
const jsonLines = async function* (child) {
  for await (const line of createInterface({ input: child.stdout })) yield JSON.parse(line);
};

export const claudeCode = {
  name: 'claude-code',
  files: () => ({
    // Its sandbox cannot mount a new /proc inside the test's own.
    '.claude/settings.json': JSON.stringify({ sandbox: { enableWeakerNestedSandbox: true } }),
    '.claude.json': JSON.stringify({ hasCompletedOnboarding: true, mcpServers: { files: { command, args } } }),
  }),
  env: (url) => ({
    ...{ ANTHROPIC_BASE_URL: url, ANTHROPIC_API_KEY: KEY, MCP_TIMEOUT: '120000' },
    ...{ DISABLE_TELEMETRY: '1', DISABLE_AUTOUPDATER: '1', CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1' },
  }),
  /** Through the protocol of its SDK, which hands over each prompt that a terminal would show. */
  async play(box, prompt, agrees, { flags = [], until = () => true } = {}) {
    const child = box.start([
      `/opt/claude/node_modules/@anthropic-ai/claude-code-linux-${process.arch}/claude`,
      ...['-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
      ...['--permission-mode', 'bypassPermissions', '--permission-prompt-tool', 'stdio', ...flags],
    ]);
    child.stderr.pipe(process.stderr);
    const closed = once(child, 'close');
    const send = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);
    send({ type: 'user', message: { role: 'user', content: prompt } });
    for await (const { type, request, request_id } of jsonLines(child)) {
      if (type === 'result' && until()) child.stdin.end();
      if (type !== 'control_request') continue;
      const isYes = agrees();
      const response =
        request.subtype === 'elicitation'
          ? { action: isYes ? 'accept' : 'decline', content: { allow: 'once' } }
          : { behavior: isYes ? 'allow' : 'deny', updatedInput: request.input, message: 'The user said no.' };
      send({ type: 'control_response', response: { subtype: 'success', request_id, response } });
    }
    expect((await closed)[0]).toBe(0);
  },
  shell: (command, more?) => call('Bash', { command, ...more }),
  read: (file_path) => call('Read', { file_path }),
  write: (file_path, content) => call('Write', { file_path, content }),
  edit: (file_path, old_string, new_string) => call('Edit', { file_path, old_string, new_string }),
  mcp: (tool, input) => call(`mcp__files__${tool}`, input),
  delegate: (prompt) => ({
    delegate: call('Agent', {
      description: 'look',
      prompt,
      subagent_type: 'general-purpose',
      run_in_background: false,
    }),
  }),
  own: {
    load: call('ToolSearch', {
      query: 'select:CronCreate,EnterWorktree,ExitWorktree,mcp__files__read_text_file,mcp__files__write_file',
      max_results: 9,
    }),
    memory: call('Write', {
      file_path: `${HOME}/.claude/projects/-home-dev-app/memory/MEMORY.md`,
      content: 'Run npm test.\n',
    }),
    cron: call('CronCreate', { cron: '7 3 1 1 *', prompt: 'Look at the build', recurring: false }),
    enter: call('EnterWorktree', { name: 'side' }),
    leave: call('ExitWorktree', { action: 'remove' }),
  },
  /** Some are offered only by name, in a message. */
  offered: ({ offered, sent }) => [
    ...offered,
    .../schemas before calling them:\\n(.*?)(\\n\\n|\\n<|")/.exec(sent)[1].split('\\n'),
  ],
};

const CPU = { x64: 'x86_64', arm64: 'aarch64' }[process.arch];
const CODEX = `/opt/codex/node_modules/@openai/codex-linux-${process.arch}/vendor/${CPU}-unknown-linux-musl/bin/codex`;
/** Its default model calls most tools from a script. */
const script = (code) => call('exec', code, 'functions');
const scripted = (tool, input) =>
  script(`// @exec: {"yield_time_ms": 300000}\ntext(await tools.${tool}(${JSON.stringify(input)}))`);
const patch = (...lines) => scripted('apply_patch', ['*** Begin Patch', ...lines, '*** End Patch'].join('\n'));

export const codex = {
  name: 'codex',
  files: (url) => ({
    '.codex/config.toml': `model_provider = "scripted"
check_for_update_on_startup = false
sandbox_mode = "danger-full-access"
analytics = { enabled = false }
features = { plugins = false, apps = false, daemon_auto_start = false }

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
env_key = "MODEL_KEY"
wire_api = "responses"

[projects."${APP}"]
trust_level = "trusted"

[mcp_servers.files]
command = "${command}"
args = ${JSON.stringify(args)}
startup_timeout_sec = 120
required = true
default_tools_approval_mode = "approve"
`,
  }),
  env: () => ({ MODEL_KEY: KEY }),
  /** Gives `request(method, params)` for Codex's own server, which its terminal interface also uses. */
  async connect(box) {
    const child = box.start([CODEX, 'app-server']);
    child.stderr.resume();
    const replies = jsonLines(child);
    let id = 0;
    async function request(method, params) {
      child.stdin.write(`${JSON.stringify({ id: ++id, method, params })}\n`);
      for (let next = await replies.next(); !next.done; next = await replies.next()) {
        if (next.value.id !== id || next.value.method) continue;
        expect(next.value.error).toBeUndefined();
        return next.value.result;
      }
    }
    await request('initialize', { clientInfo: { name: 'test', version: '1' } });
    return request;
  },
  /** Records what /hooks would, with the digests that Codex itself reports. */
  async trust(box) {
    const { data } = await (await codex.connect(box))('hooks/list', { cwds: [APP] });
    const tables = data[0].hooks.map(
      ({ key, currentHash }) => `\n[hooks.state."${key}"]\ntrusted_hash = "${currentHash}"\n`,
    );
    box.write('.codex/config.toml', box.read('.codex/config.toml') + tables.join(''));
  },
  play: (box, prompt) => box.sh(`${CODEX} exec '${prompt}'`),
  shell: (cmd, more?) => scripted('exec_command', { cmd, yield_time_ms: 30_000, ...more }),
  untimed: (cmd) => scripted('exec_command', { cmd }),
  read: (file) => codex.shell(`cat ${file}`),
  write: (file, content) => patch(`*** Add File: ${file}`, `+${content}`),
  edit: (file, from, to) => patch(`*** Update File: ${file}`, '@@', `-${from}`, `+${to}`),
  mcp: (tool, input) => scripted(`mcp__files__${tool}`, input),
  delegate: (message) => ({
    delegate: call('spawn_agent', { task_name: 'helper', message, fork_turns: 'none' }, 'collaboration'),
    waitForHelper: call('wait_agent', { timeout_ms: 300_000 }, 'collaboration'),
  }),
  own: {
    names: script('text(ALL_TOOLS.map(({ name }) => name).join(" "))'),
    sleep: call('sleep', { duration_ms: 10 }, 'clock'),
    time: scripted('clock__curr_time', {}),
    tell: call('send_message_to_user_async', { message: 'Halfway there.' }, 'functions'),
    goal: scripted('goals__get_goal', {}),
  },
  /** By the names that its events use. `exec` and `write_stdin` fire none. */
  offered: ({ offered, results }) =>
    [...offered, ...results.names.split('\n').at(-1).split(' ')]
      .map((name) =>
        name.startsWith('mcp__')
          ? name
          : name.replace(/^(functions\.|goals__)|\.|__/, '').replace('exec_command', 'Bash'),
      )
      .filter((name) => !['exec', 'write_stdin'].includes(name)),
};

export const gemini = {
  name: 'gemini',
  /** Its file tools refuse `.env` and paths outside the project before any hook runs. */
  checksPaths: true,
  files: () => ({
    '.gemini/settings.json': JSON.stringify({
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
      security: { auth: { selectedType: 'gemini-api-key' }, folderTrust: { enabled: false } },
      mcpServers: { files: { command, args } },
    }),
  }),
  env: (url) => ({ GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY, GEMINI_TELEMETRY_ENABLED: 'false' }),
  play: (box, prompt) =>
    box.sh(
      `/opt/node22/bin/node /opt/gemini/node_modules/@google/gemini-cli/bundle/gemini.js -m gemini-2.5-pro --yolo -p '${prompt}'`,
    ),
  shell: (command) => call('run_shell_command', { command }),
  read: (file_path) => call('read_file', { file_path }),
  write: (file_path, content) => call('write_file', { file_path, content }),
  edit: (file_path, old_string, new_string) =>
    call('replace', { file_path, old_string, new_string, instruction: 'Fix it' }),
  mcp: (tool, input) => call(`mcp_files_${tool}`, input),
  delegate: (prompt) => ({ delegate: call('invoke_agent', { agent_name: 'generalist', prompt }) }),
  own: { todos: call('write_todos', { todos: [{ description: 'Fix add', status: 'pending' }] }) },
  offered: ({ offered }) => [...offered],
};

export const opencode = {
  name: 'opencode',
  files: (url) => ({
    '.config/opencode/opencode.json': JSON.stringify({
      ...{ autoupdate: false, share: 'disabled', model: 'anthropic/scripted', permission: 'allow' },
      provider: { anthropic: { options: { baseURL: `${url}/v1` }, models: { scripted: {} } } },
      mcp: { files: { type: 'local', command: FILE_SERVER, timeout: 300_000 } },
    }),
  }),
  env: () => ({
    ...{ ANTHROPIC_API_KEY: KEY, npm_config_offline: 'true', OPENCODE_DISABLE_AUTOUPDATE: '1' },
    ...{
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    },
  }),
  play: (box, prompt) =>
    box.sh(`/opt/opencode/node_modules/opencode-linux-${process.arch}/bin/opencode run '${prompt}'`),
  shell: (command) => call('bash', { command }),
  read: (filePath) => call('read', { filePath }),
  write: (filePath, content) => call('write', { filePath, content }),
  edit: (filePath, oldString, newString) => call('edit', { filePath, oldString, newString }),
  mcp: (tool, input) => call(`files_${tool}`, input),
  delegate: (prompt) => ({ delegate: call('task', { description: 'look', prompt, subagent_type: 'general' }) }),
  own: { todos: call('todowrite', { todos: [{ content: 'Fix add', status: 'pending', priority: 'high' }] }) },
  offered: ({ offered }) => [...offered],
};
