import { isRead } from '../../labels/effect.js';
import { TRUSTED_HOSTS } from '../../policy/coding-preset.js';
import type { ArgumentLabels, ToolLabels } from '../../policy/schema/tool.js';

const text: ArgumentLabels = { kind: 'text' };
const url: ArgumentLabels = { kind: 'url', trusted: TRUSTED_HOSTS };
const path = (access: ArgumentLabels['access']): ArgumentLabels => ({ kind: 'path', access });

const reads = (args: ToolLabels['args'] = {}): ToolLabels => ({ effect: 'read', args: { '*': text, ...args } });
const edits = (args: ToolLabels['args']): ToolLabels => ({ ...reads(args), effect: 'write', risk: 'medium' });
const patched = { writes: path('write'), deletes: path('delete') };
const runs = (args: ToolLabels['args']): ToolLabels => ({
  risk: { read: 'low', write: 'medium' },
  args: { '*': text, command: { kind: 'shell', trusted: TRUSTED_HOSTS }, ...args },
});

const BUILT_IN: Readonly<Record<string, ToolLabels>> = {
  Bash: runs(patched),
  Monitor: runs({ 'ws.url': url }),
  // The gate cannot parse PowerShell.
  PowerShell: { effect: 'write', risk: 'high', args: { '*': text } },
  Read: reads({ file_path: path('read') }),
  Glob: reads({ path: path('read') }),
  Grep: reads({ path: path('read'), glob: path('read') }),
  view_image: reads({ path: path('read') }),
  Write: edits({ file_path: path('write') }),
  Edit: edits({ file_path: path('write') }),
  MultiEdit: edits({ file_path: path('write') }),
  NotebookEdit: edits({ notebook_path: path('write') }),
  apply_patch: edits(patched),
  WebFetch: { ...reads({ url }), external: true },
  WebSearch: { ...reads({ query: { ...text, trusted: TRUSTED_HOSTS } }), external: true },
};

/** These act only on the host's own state. The calls of a sub-agent or a skill reach the hook one by one. */
const HOST_STATE_TOOLS = `Agent Task Workflow Skill SlashCommand ToolSearch LSP TodoWrite TaskCreate TaskGet TaskUpdate TaskList
  TaskOutput TaskStop BashOutput KillShell AskUserQuestion EnterPlanMode ExitPlanMode EnterWorktree ReportFindings
  StructuredOutput CronList CronDelete ScheduleWakeup PushNotification ReadNotifications RefreshMcpTools
  update_plan request_user_input tool_search spawn_agent send_input resume_agent wait_agent close_agent`;

/** A server's tool, without its prefix, or a host's own tool for MCP resources. */
const MCP_NAME = /^mcp__.+?__(.+)|^([a-z]+_?mcp.*)/i;

export const isFileEdit = (tool: string): boolean => tool !== 'PowerShell' && BUILT_IN[tool]?.effect === 'write';

/** The preset's labels for one of a host's tools. The policy's `tools` entries are laid over them. */
export function labelsOf(tool: string): ToolLabels {
  if (Object.hasOwn(BUILT_IN, tool)) return BUILT_IN[tool] as ToolLabels;
  if (HOST_STATE_TOOLS.split(/\s+/).includes(tool)) return reads();
  const name = MCP_NAME.exec(tool)?.slice(1).join('');
  return name && isRead({ name })
    ? { effect: 'read', external: true, args: { url: { trusted: TRUSTED_HOSTS } } }
    : { effect: 'write', risk: 'medium', external: true };
}
