import type { ToolLabels } from '../../policy/schema/tool.js';
import {
  edits,
  fetches,
  labelsOfMcpTool,
  labelsOfUnknownTool,
  path,
  reads,
  runs,
  runsUnparsed,
  searches,
  url,
} from './labels.js';

const patched = { writes: path('write'), deletes: path('delete') };

const BUILT_IN: Readonly<Record<string, ToolLabels>> = {
  Bash: runs(patched),
  Monitor: runs({ 'ws.url': url }),
  PowerShell: runsUnparsed,
  Read: reads({ file_path: path('read') }),
  Glob: reads({ path: path('read') }),
  Grep: reads({ path: path('read'), glob: path('read') }),
  view_image: reads({ path: path('read') }),
  Write: edits({ file_path: path('write') }),
  Edit: edits({ file_path: path('write') }),
  MultiEdit: edits({ file_path: path('write') }),
  NotebookEdit: edits({ notebook_path: path('write') }),
  apply_patch: edits(patched),
  WebFetch: fetches({ url }),
  WebSearch: searches,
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
export function labelsOf(tool: string, args?: unknown): ToolLabels {
  if (Object.hasOwn(BUILT_IN, tool)) return BUILT_IN[tool] as ToolLabels;
  if (HOST_STATE_TOOLS.split(/\s+/).includes(tool)) return reads();
  const name = MCP_NAME.exec(tool)?.slice(1).join('');
  return name ? labelsOfMcpTool(name, args) : labelsOfUnknownTool(tool, args);
}
