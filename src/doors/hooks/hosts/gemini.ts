import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import { fingerprintOf } from '../../../base/digest.js';
import {
  asCompleted,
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
import { type Host, QUEUE_STEP, stateTools } from '../host.js';
import { edits, fetches, path, reads, runs, searches, url } from '../labels.js';

const REQUIRED = {
  run_shell_command: 'command',
  read_file: 'file_path',
  write_file: 'file_path',
  replace: 'file_path',
};
/** The host appends the files that a prompt names with `@`, after this line. */
const ATTACHED = '--- Content from referenced files ---';

const userFolder = (): string => join(process.env.GEMINI_CLI_HOME || homedir(), '.gemini');

function toolCallOf(fields: Fields): ToolCall {
  const given = callOf(fields, REQUIRED);
  const { tool, args, cwd } = given;
  // Events carry no call id, so a result is matched to its call by the tool and the arguments.
  const call = { ...given, id: fingerprintOf([tool, args ?? null]), folders: [cwd] };
  const { server_name: server, tool_name: name } = fieldsIn(fields.mcp_context);
  if (server) return { ...call, tool: mcpName(server, name) };
  if (tool === 'run_shell_command') return inFolder(call, 'dir_path');
  if (tool !== 'web_fetch') return call;
  // The host fetches each word of the prompt that is an address.
  const urls = String(fieldsIn(args).prompt ?? '')
    .split(/\s+/)
    .filter((word) => word.includes('://'));
  return { ...call, args: { ...fieldsIn(args), urls } };
}

function read(fields: Fields): HookEvent | undefined {
  const name = textAt(fields, 'hook_event_name');
  if (name === 'BeforeTool') return { is: 'before', ...toolCallOf(fields) };
  if (name === 'AfterTool') {
    const call = toolCallOf(fields);
    const { llmContent, error } = fieldsIn(fields.tool_response);
    if (error) return { is: 'after', ...call, error: String(fieldsIn(error).message ?? error) };
    return { is: 'after', ...call, response: llmContent, running: fieldsIn(call.args).is_background === true };
  }
  if (name !== 'BeforeAgent') return undefined;
  const common = commonOf(fields);
  const [typed = '', ...attached] = textAt(fields, 'prompt').split(ATTACHED);
  return { is: 'prompt', ...common, folders: [common.cwd], typed, foreign: attached.join('') || undefined };
}

/** Never says `ask`, which hangs a run that has no terminal. */
function write({ objection, replacement, notice, warning }: Reply, event: HookEvent): object | undefined {
  const told = warning ? { systemMessage: warning } : undefined;
  if (objection) return { ...told, decision: 'deny', reason: objection.reason };
  if (replacement && event.is === 'after') {
    const reason = event.error === undefined ? asCompleted(replacement.text) : replacement.text;
    return { ...told, decision: 'deny', reason };
  }
  return notice ? { ...told, hookSpecificOutput: { hookEventName: 'AfterTool', additionalContext: notice } } : told;
}

export const gemini: Host = {
  name: 'gemini',
  title: 'Gemini CLI',
  read,
  write,
  tools: {
    run_shell_command: runs(),
    read_file: reads({ file_path: path('read') }),
    read_many_files: reads({ include: path('read') }),
    list_directory: reads({ dir_path: path('read') }),
    glob: reads({ dir_path: path('read') }),
    grep_search: reads({ dir_path: path('read'), include_pattern: path('read') }),
    write_file: edits({ file_path: path('write') }),
    replace: edits({ file_path: path('write') }),
    web_fetch: fetches({ url, urls: url }),
    google_web_search: searches,
    ...stateTools(`invoke_agent complete_task activate_skill ask_user update_topic write_todos enter_plan_mode
      exit_plan_mode get_internal_docs list_background_processes read_background_output tracker_create_task
      tracker_get_task tracker_list_tasks tracker_update_task tracker_add_dependency tracker_visualize`),
  },
  folder: '.gemini',
  userFolder,
  settings: ['settings.json'],
  managed: ['/etc/gemini-cli', '/Library/Application Support/GeminiCli'],
  instructions: ['GEMINI.md'],
  noteFolders(project) {
    const memory = join(
      userFolder(),
      'tmp',
      basename(project)
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, '-'),
      'memory',
    );
    return process.env.GEMINI_PLANS_DIR ? [memory, process.env.GEMINI_PLANS_DIR] : [memory];
  },
  installsIn: { user: 'settings.json', project: 'settings.json' },
  hook: {
    events: ['BeforeTool', 'AfterTool', 'BeforeAgent'],
    handler: (command, seconds) => ({ type: 'command', name: 'gatelatch', command, timeout: seconds * 1000 }),
    problems: (_, settingsIn, project) =>
      [userFolder(), join(project, '.gemini')].flatMap((folder) => {
        const file = join(folder, 'settings.json');
        const { enabled, disabled } = fieldsIn(settingsIn(file).hooksConfig);
        const isOff = enabled === false || String(disabled).includes('gatelatch');
        return isOff ? [`\`hooksConfig\` in ${file} turns it off`] : [];
      }),
  },
  nextStep: `Start Gemini CLI again for it to take effect.\n${QUEUE_STEP}`,
  sandbox: {
    file: 'settings.json',
    does: "Commands could then write only in the project. It has no setting that hides the gate's state from reading.",
    settings: () => [[['security', 'toolSandboxing'], true]],
  },
};
