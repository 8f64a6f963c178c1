import { isAbsolute } from 'node:path';
import { GateError, messageOf } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import type { Host } from './hosts.js';
import { filesOfPatch } from './patch.js';

interface Common {
  readonly session: string;
  readonly cwd: string;
}
export interface PromptEvent extends Common {
  readonly is: 'prompt';
  readonly text: string;
  readonly fromUser: boolean;
}
interface ToolEvent extends Common {
  readonly id?: string;
  readonly tool: string;
  readonly args: unknown;
}
export interface BeforeEvent extends ToolEvent {
  readonly is: 'before';
  readonly hostAsks: boolean;
}
export interface AfterEvent extends ToolEvent {
  readonly is: 'after';
  readonly response?: unknown;
  readonly error?: string;
}
export type HookEvent = PromptEvent | BeforeEvent | AfterEvent;

type Fields = Readonly<Record<string, unknown>>;

/** The argument without which a tool would pass unchecked, were its host to rename it. */
const MAIN_ARGUMENTS = new Map([
  ['Bash', 'command'],
  ['apply_patch', 'command'],
  ['Read', 'file_path'],
  ['Write', 'file_path'],
  ['Edit', 'file_path'],
  ['NotebookEdit', 'notebook_path'],
  ['WebFetch', 'url'],
]);

const malformed = (problem: string): GateError => new GateError('invalid_input', `the event ${problem}`);

function textAt(fields: Fields, name: string): string {
  const value = fields[name];
  if (typeof value !== 'string') throw malformed(`has no text in \`${name}\``);
  return value;
}

function fieldsOf(json: string): Fields {
  let value: unknown;
  try {
    value = JSON.parse(json.trimStart());
  } catch (error) {
    throw malformed(`on standard input is not JSON (${messageOf(error)})`);
  }
  if (!isRecord(value)) throw malformed('is not a JSON object');
  return value;
}

/** A patch's paths become arguments of their own, so that each is checked and can be undone. */
function argumentsOf(host: Host, tool: string, input: unknown): unknown {
  const main = MAIN_ARGUMENTS.get(tool);
  if (!main) return input;
  if (!isRecord(input)) throw malformed('has no object in `tool_input`');
  const text = textAt(input, main);
  const isPatch = tool === 'apply_patch';
  if (!isPatch && !(host.name === 'codex' && tool === 'Bash' && /\bapply_?patch\b/.test(text))) return input;
  const files = filesOfPatch(text);
  if (files.writes.length + files.deletes.length > 0)
    return isPatch ? { patch: text, ...files } : { ...input, ...files };
  if (isPatch) throw malformed('holds a patch that names no file');
  return input;
}

/** Translates what the host sent. Gives nothing for an event that the gate has no part in. */
export function readEvent(host: Host, json: string): HookEvent | undefined {
  const fields = fieldsOf(json);
  const name = textAt(fields, 'hook_event_name');
  if (!host.events.includes(name)) return undefined;
  // Sub-agents carry their parent's id, so one exposure, one log and one undo cover them all.
  const common = { session: `${host.name}:${textAt(fields, 'session_id')}`, cwd: textAt(fields, 'cwd') };
  if (!isAbsolute(common.cwd)) throw malformed('has no absolute path in `cwd`');

  if (name === 'UserPromptSubmit') {
    const { source = 'user', agent_id: subagent } = fields;
    const fromUser = !subagent && (source === 'user' || source === 'sdk');
    return { is: 'prompt', ...common, text: textAt(fields, 'prompt'), fromUser };
  }
  const tool = textAt(fields, 'tool_name');
  const id = fields.tool_use_id ? textAt(fields, 'tool_use_id') : undefined;
  const call = { ...common, id, tool, args: argumentsOf(host, tool, fields.tool_input) };
  // Cursor also runs the hooks in Claude Code's settings, and runs a tool that it is told to ask about.
  if (name === 'PreToolUse') return { is: 'before', ...call, hostAsks: host.asks && !fields.cursor_version };
  if (name === 'PostToolUseFailure') return { is: 'after', ...call, error: String(fields.error ?? 'the tool failed') };
  return { is: 'after', ...call, response: fields.tool_response };
}
