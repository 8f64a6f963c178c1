import { join } from 'node:path';
import {
  callOf,
  commonOf,
  type Fields,
  fieldsIn,
  type HookEvent,
  inFolder,
  mcpName,
  type Reply,
  type ToolCall,
  textAt,
} from '../event.js';
import { type Host, homeFolder, QUEUE_STEP, stateTools } from '../host.js';
import { edits, fetches, path, reads, runs, searches, url } from '../labels.js';
import { PATCHED, patchArguments } from '../patch.js';

const REQUIRED = {
  bash: 'command',
  read: 'filePath',
  write: 'filePath',
  edit: 'filePath',
  apply_patch: 'patchText',
  webfetch: 'url',
};

/**
 * OpenCode has no command hooks, so this module starts the hook for each event. It imports nothing of gatelatch's,
 * since OpenCode would go on without a module that fails to load.
 */
const plugin = (words: readonly string[]): string => `// Written by \`gatelatch hook install opencode\`. Do not edit it.
import { spawn } from 'node:child_process';

const HOOK = ${JSON.stringify(words)};

export const Gatelatch = async ({ client, directory }) => {
  const parents = new Map();
  const running = new Map();
  let servers = [];

  async function rootOf(id) {
    if (!parents.has(id)) parents.set(id, (await client.session.get({ path: { id }, throwOnError: true })).data.parentID);
    return parents.get(id) ? rootOf(parents.get(id)) : id;
  }

  async function send(name, sessionID, fields) {
    const root = await rootOf(sessionID);
    const event = { hook_event_name: name, session_id: root, cwd: directory, subagent: root !== sessionID, servers, ...fields };
    const child = spawn(HOOK[0], HOOK.slice(1));
    const printed = { stdout: [], stderr: [] };
    for (const stream of ['stdout', 'stderr']) child[stream].on('data', (chunk) => printed[stream].push(chunk));
    child.stdin.on('error', () => {}).end(JSON.stringify(event));
    running.set(child, sessionID);
    const status = await new Promise((resolve) => child.on('error', resolve).on('close', resolve));
    running.delete(child);
    if (status !== 0) throw new Error(String(Buffer.concat(printed.stderr)) || 'gatelatch could not run: ' + status);
    const reply = JSON.parse(String(Buffer.concat(printed.stdout)) || '{}');
    if (reply.warning) client.tui.showToast({ body: { message: reply.warning, variant: 'warning' } }).catch(() => {});
    if (reply.deny) throw new Error(reply.deny);
    return reply;
  }

  const callOf = ({ tool, callID }, args) => ({ tool_name: tool, tool_use_id: callID, tool_input: args });
  return {
    config: async ({ mcp = {} }) => void (servers = Object.keys(mcp)),
    // A session that goes idle was interrupted, if a call of its still waits.
    async event({ event }) {
      if (event.type !== 'session.idle') return;
      for (const [child, sessionID] of running) if (sessionID === event.properties.sessionID) child.kill();
    },
    'chat.message': async ({ sessionID }, { parts }) => void (await send('chat.message', sessionID, { parts })),
    'tool.execute.before': async (call, { args }) => void (await send('tool.execute.before', call.sessionID, callOf(call, args))),
    async 'tool.execute.after'(call, result) {
      if (!result) return;
      const key = 'output' in result ? 'output' : 'content';
      const reply = await send('tool.execute.after', call.sessionID, { ...callOf(call, call.args), tool_response: result[key] });
      if (reply.result !== undefined) Object.assign(result, { [key]: reply.result, structuredContent: undefined });
      if (reply.notice && key === 'output') result.output += '\\n' + reply.notice;
    },
  };
};
`;

function toolCallOf(fields: Fields): ToolCall {
  const given = callOf(fields, REQUIRED);
  const { tool, args, cwd } = given;
  const call = { ...given, folders: [cwd] };
  if (tool === 'bash') return inFolder(call, 'workdir');
  if (tool === 'apply_patch') return { ...call, args: patchArguments(textAt(fieldsIn(args), 'patchText')) };
  const servers = [fields.servers ?? []].flat().map((name) => String(name).replace(/[^\w-]/g, '_'));
  const server = servers.sort().findLast((name) => tool.startsWith(`${name}_`));
  return server ? { ...call, tool: mcpName(server, tool.slice(server.length + 1)) } : call;
}

function read(fields: Fields): HookEvent | undefined {
  const name = textAt(fields, 'hook_event_name');
  if (name === 'tool.execute.before') return { is: 'before', ...toolCallOf(fields) };
  if (name === 'tool.execute.after') return { is: 'after', ...toolCallOf(fields), response: fields.tool_response };
  if (name !== 'chat.message') return undefined;
  const common = commonOf(fields);
  const parts = [fields.parts ?? []].flat().map(fieldsIn);
  // The host marks as synthetic what it adds itself, such as an attached file.
  const textOf = (isTyped: boolean): string =>
    parts
      .flatMap(({ text, synthetic }) => (text && isTyped === !(synthetic || fields.subagent) ? text : []))
      .join('\n');
  return { is: 'prompt', ...common, folders: [common.cwd], typed: textOf(true), foreign: textOf(false) || undefined };
}

function write({ objection, replacement, notice, warning }: Reply): object | undefined {
  const reply = { deny: objection?.reason, result: replacement?.value, notice, warning };
  return Object.values(reply).some((value) => value !== undefined) ? reply : undefined;
}

export const opencode: Host = {
  name: 'opencode',
  title: 'OpenCode',
  read,
  write,
  tools: {
    bash: runs(),
    read: reads({ filePath: path('read') }),
    list: reads({ path: path('read') }),
    glob: reads({ path: path('read') }),
    grep: reads({ path: path('read'), include: path('read') }),
    lsp: reads({ filePath: path('read') }),
    write: edits({ filePath: path('write') }),
    edit: edits({ filePath: path('write') }),
    apply_patch: edits(PATCHED),
    webfetch: fetches({ url }),
    websearch: searches,
    ...stateTools('task skill todowrite todoread question plan_enter plan_exit invalid'),
  },
  folder: '.opencode',
  userFolder: () => join(homeFolder('.config', process.env.XDG_CONFIG_HOME), 'opencode'),
  settings: ['plugin', 'plugins'],
  managed: ['/etc/opencode', '/Library/Application Support/opencode'],
  instructions: ['AGENTS.md', 'CLAUDE.md'],
  installsIn: { user: 'plugins/gatelatch.js', project: 'plugins/gatelatch.js' },
  hook: { plugin },
  nextStep: `Start OpenCode again for it to take effect.\n${QUEUE_STEP}`,
};
