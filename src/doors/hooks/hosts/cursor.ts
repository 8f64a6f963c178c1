// Written from Cursor's documentation. Cursor itself was not run.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parsedJson } from '../../../base/json.js';
import {
  callOf,
  commonOf,
  type Fields,
  type HookEvent,
  inFolder,
  mcpName,
  type Reply,
  type ToolCall,
  textAt,
} from '../event.js';
import { type Host, homeFolder, QUEUE_STEP, stateTools } from '../host.js';
import { edits, fetches, path, reads, runs, searches, url } from '../labels.js';

const MCP_PREFIX = 'MCP:';

const userFolder = (): string => homeFolder('.cursor');
const parsed = (value: unknown): unknown => (typeof value === 'string' ? (parsedJson(value) ?? value) : value);
/** The documentation does not name the arguments of the file tools. */
const anyPath = (access: Parameters<typeof path>[0]) =>
  Object.fromEntries(['file_path', 'path', 'target_file', 'target_directory'].map((name) => [name, path(access)]));

function toolCallOf(fields: Fields): ToolCall {
  const call = callOf({ ...fields, tool_input: parsed(fields.tool_input) }, { Shell: 'command' });
  if (call.tool === 'Shell') return inFolder(call, 'working_directory');
  if (!call.tool.startsWith(MCP_PREFIX)) return call;
  return { ...call, tool: mcpName(fields.mcp_server_name ?? 'cursor', call.tool.slice(MCP_PREFIX.length)) };
}

function read(given: Fields): HookEvent | undefined {
  const name = textAt(given, 'hook_event_name').replace(/^./, (letter) => letter.toLowerCase());
  const roots = [given.workspace_roots ?? []].flat().map(String);
  const folders = roots.length > 0 ? roots : undefined;
  const fields = { ...given, session_id: given.conversation_id ?? given.session_id, cwd: given.cwd || roots[0] };
  const call = (more?: Fields): ToolCall => ({ ...toolCallOf({ ...fields, ...more }), folders });
  switch (name) {
    case 'beforeSubmitPrompt':
    case 'userPromptSubmit': {
      const foreign = [given.attachments ?? []].flat().length > 0 ? JSON.stringify(given.attachments) : undefined;
      return { is: 'prompt', ...commonOf(fields), folders, typed: textAt(fields, 'prompt'), foreign };
    }
    // Cursor runs a tool that this event tells it to ask about.
    case 'preToolUse':
      return { is: 'before', ...call() };
    case 'beforeShellExecution':
      return { is: 'before', ...call({ tool_name: 'Shell', tool_input: { command: given.command } }), hostAsks: true };
    case 'beforeMCPExecution':
      return { is: 'before', ...call({ tool_name: MCP_PREFIX + textAt(fields, 'tool_name') }), hostAsks: true };
    case 'beforeReadFile':
      return { is: 'before', ...call({ tool_name: 'Read', tool_input: { file_path: textAt(fields, 'file_path') } }) };
    case 'postToolUse':
      return { is: 'after', ...call(), response: parsed(given.tool_output ?? given.tool_response) };
    case 'postToolUseFailure':
      return { is: 'after', ...call(), error: String(given.error_message ?? 'the tool failed') };
    default:
      return undefined;
  }
}

/** Only an MCP tool's result can be replaced. */
function write({ objection, replacement, notice, warning }: Reply, event: HookEvent): object {
  if (event.is === 'prompt') return { continue: true, user_message: warning };
  if (event.is === 'after') {
    const isReplaceable = event.tool.startsWith('mcp__') && event.error === undefined;
    return { updated_mcp_tool_output: isReplaceable ? replacement?.value : undefined, additional_context: notice };
  }
  const { verdict = 'allow', reason } = objection ?? {};
  return { permission: verdict, user_message: reason ?? warning, agent_message: reason };
}

export const cursor: Host = {
  name: 'cursor',
  title: 'Cursor',
  read,
  write,
  tools: {
    Shell: runs(),
    Read: reads(anyPath('read')),
    Grep: reads({ ...anyPath('read'), glob: path('read') }),
    Glob: reads(anyPath('read')),
    Write: edits(anyPath('write')),
    Delete: edits(anyPath('delete')),
    WebFetch: fetches({ url }),
    WebSearch: searches,
    ...stateTools('Task'),
  },
  folder: '.cursor',
  userFolder,
  settings: ['hooks.json'],
  managed: ['/etc/cursor', '/Library/Application Support/Cursor'],
  instructions: ['AGENTS.md', '.cursorrules', '.cursor/rules'],
  installsIn: { user: 'hooks.json', project: 'hooks.json' },
  hook: {
    events: ['preToolUse', 'postToolUse', 'postToolUseFailure', 'beforeSubmitPrompt'],
    flat: true,
    header: { version: 1 },
    handler: (command, timeout) => ({ command, timeout, failClosed: true }),
  },
  nextStep: `Start Cursor again for it to take effect.\n${QUEUE_STEP}`,
};

/** Cursor, when it runs another host's hook. That hook leaves the event alone if Cursor has its own, or a call would ask twice. */
export function cursorThrough(other: Host): Host {
  const own = join(userFolder(), 'hooks.json');
  const hasOwn = existsSync(own) && /gatelatch\S* hook cursor/.test(readFileSync(own, 'utf8'));
  return {
    ...cursor,
    read: (fields) => (hasOwn ? undefined : read(fields)),
    write: (reply, event) => (event.is === 'after' ? write : other.write)(reply, event),
  };
}
