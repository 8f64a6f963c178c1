import { join } from 'node:path';
import { parsedJson } from '../../../base/json.js';
import { callOf, commonOf, type Fields, fieldsIn, type HookEvent, type Reply, textAt } from '../event.js';
import { type Host, homeFolder, stateTools } from '../host.js';
import { edits, fetches, path, reads, runs, runsUnparsed, searches, url } from '../labels.js';
import { lastLineWith } from '../transcript.js';

const EDITS = { Write: 'file_path', Edit: 'file_path', MultiEdit: 'file_path', NotebookEdit: 'notebook_path' };
const REQUIRED = { ...EDITS, Bash: 'command', Read: 'file_path', WebFetch: 'url' };
const SCHEDULING = new Map([
  ['ScheduleWakeup', 'prompt'],
  ['CronCreate', 'prompt'],
  ['SendMessage', 'message'],
  ['ProposeGoal', 'condition'],
]);
/** Reports of sub-agents, monitors, other sessions and channels arrive as prompts, in tags such as these. */
const REPORT = /<(?:[a-z-]+-(?:notification|message|event)|channel)[\s>]/;

const userFolder = (): string => homeFolder('.claude', process.env.CLAUDE_CONFIG_DIR);

function read(fields: Fields): HookEvent | undefined {
  const name = textAt(fields, 'hook_event_name');
  // `cwd` follows the model's `cd`, which must not move the workspace.
  const folders = [process.env.CLAUDE_PROJECT_DIR || String(fields.cwd)];
  if (name === 'UserPromptSubmit') {
    const { source = 'user', agent_id: subagent } = fields;
    const event = { is: 'prompt', ...commonOf(fields), folders } as const;
    const text = textAt(fields, 'prompt');
    if (!subagent && (source === 'user' || source === 'sdk') && !REPORT.test(text)) return { ...event, typed: text };
    return { ...event, typed: '', foreign: text, isOutput: /^<task-notification>.*<event>/s.test(text) };
  }
  if (!['PreToolUse', 'PostToolUse', 'PostToolUseFailure'].includes(name)) return undefined;
  const call = { ...callOf(fields, REQUIRED), folders };
  if (name === 'PreToolUse')
    return { is: 'before', ...call, hostAsks: true, schedules: fieldsIn(call.args)[SCHEDULING.get(call.tool) ?? ''] };
  if (name === 'PostToolUseFailure') return { is: 'after', ...call, error: String(fields.error ?? 'the tool failed') };
  // The result of an edit holds the whole file for the host's own display. The model is told only that it worked.
  const response = Object.hasOwn(EDITS, call.tool) ? undefined : fields.tool_response;
  const running = call.tool === 'Monitor' || fieldsIn(response).backgroundTaskId !== undefined;
  return { is: 'after', ...call, response, running };
}

/** Never says `allow`, which would skip the host's own prompt. A failed call's output cannot be replaced. */
function write({ objection, replacement, notice, warning }: Reply, event: HookEvent): object | undefined {
  const told = warning ? { systemMessage: warning } : undefined;
  if (objection && event.is === 'prompt') return { ...told, decision: 'block', reason: objection.reason };
  if (objection) {
    const decision = { permissionDecision: objection.verdict, permissionDecisionReason: objection.reason };
    return { ...told, hookSpecificOutput: { hookEventName: 'PreToolUse', ...decision } };
  }
  if (event.is !== 'after') return told;
  const hasFailed = event.error !== undefined;
  const updatedToolOutput = hasFailed ? undefined : replacement?.value;
  if (updatedToolOutput === undefined && !notice) return told;
  const hookEventName = hasFailed ? 'PostToolUseFailure' : 'PostToolUse';
  return { ...told, hookSpecificOutput: { hookEventName, updatedToolOutput, additionalContext: notice } };
}

/** No event tells of `--add-dir` or `/add-dir`. The transcript records the session's environment at each change. */
function addedFolders({ transcript_path: file }: Fields, from: number): ReturnType<NonNullable<Host['addedFolders']>> {
  if (typeof file !== 'string') return undefined;
  const { line = '', end } = lastLineWith(file, '"attachment":{"type":"environment"', from);
  const folders = fieldsIn(fieldsIn(fieldsIn(parsedJson(line)).attachment).snapshot).additionalWorkingDirectories;
  return { folders: Array.isArray(folders) ? folders.map(String) : undefined, end };
}

export const claudeCode: Host = {
  name: 'claude-code',
  title: 'Claude Code',
  read,
  write,
  tools: {
    Bash: runs(),
    Monitor: runs({ 'ws.url': url }),
    PowerShell: runsUnparsed,
    Read: reads({ file_path: path('read') }),
    Glob: reads({ path: path('read') }),
    Grep: reads({ path: path('read'), glob: path('read') }),
    ...Object.fromEntries(Object.entries(EDITS).map(([tool, name]) => [tool, edits({ [name]: path('write') })])),
    WebFetch: fetches({ url }),
    WebSearch: searches,
    // Without this flag the host refuses to remove a worktree that holds work.
    ExitWorktree: (args) => (args.discard_changes ? { ...reads(), effect: 'destructive' } : reads()),
    ...stateTools(`Agent Task Workflow Skill SlashCommand ToolSearch DeferredToolPlaceholder LSP TodoWrite TaskCreate
      TaskGet TaskUpdate TaskList TaskOutput TaskStop BashOutput KillShell AskUserQuestion EnterPlanMode ExitPlanMode
      EnterWorktree ReportFindings StructuredOutput CronCreate CronList CronDelete ScheduleWakeup ProposeGoal
      ProposeSkills ListAgents SendMessage PushNotification ReadNotifications RefreshMcpTools`),
  },
  folder: '.claude',
  userFolder,
  settings: ['settings.json', 'settings.local.json'],
  managed: ['/etc/claude-code', '/Library/Application Support/ClaudeCode'],
  instructions: ['CLAUDE.md', '.claude/CLAUDE.md', '.claude/rules', 'AGENTS.md'],
  noteFolders: (project) => [
    join(userFolder(), 'plans'),
    join(userFolder(), 'projects', project.replace(/[^a-zA-Z0-9]/g, '-'), 'memory'),
  ],
  addedFolders,
  installsIn: { user: 'settings.json', project: 'settings.local.json' },
  hook: {
    events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'UserPromptSubmit'],
    handler: (command, timeout) => ({ type: 'command', command, timeout, onFailure: 'block' }),
    problems(_, settingsIn, project) {
      const inProject = ['settings.json', 'settings.local.json'].map((name) => join(project, '.claude', name));
      const files = [join(userFolder(), 'settings.json'), ...inProject];
      const last = files.findLast((file) => settingsIn(file).disableAllHooks !== undefined);
      return last && settingsIn(last).disableAllHooks ? [`\`disableAllHooks\` in ${last} turns it off`] : [];
    },
  },
  nextStep: 'Start Claude Code again for it to take effect.',
  sandbox: {
    file: 'settings.json',
    does: "Commands could then write only in the project, and could not read the gate's state.",
    settings: (state) => [
      [['sandbox', 'enabled'], true],
      [['sandbox', 'filesystem', 'denyRead'], [state]],
      [['sandbox', 'filesystem', 'denyWrite'], [state]],
    ],
  },
};
