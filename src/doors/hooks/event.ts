// What a host's file translates into, and out of.
import { isAbsolute, resolve } from 'node:path';
import { GateError, messageOf } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import { parseExact } from '../../base/long-integers.js';

interface Common {
  /** The host's id of the conversation. Sub-agents carry their parent's, so one exposure, log and undo cover them all. */
  readonly session: string;
  /** Where relative paths start. The model may have chosen it. */
  readonly cwd: string;
  /** The folders that the user opened, the project first. Absent if this event does not tell. */
  readonly folders?: readonly string[];
}
export interface PromptEvent extends Common {
  readonly is: 'prompt';
  /** What the host presents as typed by the user. */
  readonly typed: string;
  /** What came with it, or in its place, from a file, a tool or a model. */
  readonly foreign?: string;
  /** `foreign` is a command's raw output. */
  readonly isOutput?: boolean;
}
export interface ToolCall extends Common {
  readonly id?: string;
  /** An MCP server's tool is `mcp__SERVER__TOOL` in every host. */
  readonly tool: string;
  readonly args: unknown;
}
export interface BeforeEvent extends ToolCall {
  readonly is: 'before';
  /** The host honours the reply `ask` with a prompt of its own. */
  readonly hostAsks?: boolean;
  /** Text that the call will have the host submit later as a prompt. */
  readonly schedules?: unknown;
}
export interface AfterEvent extends ToolCall {
  readonly is: 'after';
  /** What the model is about to read. */
  readonly response?: unknown;
  readonly error?: string;
  /** The command goes on in the background. */
  readonly running?: boolean;
}
/** The user stopped the turn, and the host has dropped the calls that were waiting. */
interface InterruptEvent extends Common {
  readonly is: 'interrupt';
}
export type HookEvent = PromptEvent | BeforeEvent | AfterEvent | InterruptEvent;

/** The gate's answer to an event. An empty one is no objection. */
export interface Reply {
  readonly objection?: { readonly verdict: 'ask' | 'deny'; readonly reason: string };
  /** What the model must read in place of the result: in the result's own shape, and as text. */
  readonly replacement?: { readonly value: unknown; readonly text: string };
  /** For the model, beside the result. */
  readonly notice?: string;
  /** For the person. */
  readonly warning?: string;
}

export type Fields = Readonly<Record<string, unknown>>;

export const malformed = (problem: string): GateError => new GateError('invalid_input', `the event ${problem}`);

export const fieldsIn = (value: unknown): Fields => (isRecord(value) ? value : {});

export function fieldsOf(json: string): Fields {
  let value: unknown;
  try {
    value = parseExact(json.trimStart());
  } catch (error) {
    throw malformed(`on standard input is not JSON (${messageOf(error)})`);
  }
  if (!isRecord(value)) throw malformed('is not a JSON object');
  return value;
}

export function textAt(fields: Fields, name: string): string {
  const value = fields[name];
  if (typeof value !== 'string') throw malformed(`has no text in \`${name}\``);
  return value;
}

/** The fields that every host names alike. */
export function commonOf(fields: Fields): Common {
  const common = { session: textAt(fields, 'session_id'), cwd: textAt(fields, 'cwd') };
  if (!isAbsolute(common.cwd)) throw malformed('has no absolute path in `cwd`');
  return common;
}

/** @param required By tool, the argument without which it would pass unchecked, were its host to rename it. */
export function callOf(fields: Fields, required: Readonly<Record<string, string>>): ToolCall {
  const common = commonOf(fields);
  const tool = textAt(fields, 'tool_name');
  const args = fields.tool_input;
  if (Object.hasOwn(required, tool)) textAt(fieldsIn(args), required[tool] ?? '');
  return { ...common, id: fields.tool_use_id ? textAt(fields, 'tool_use_id') : undefined, tool, args };
}

/** A call whose argument `name`, if it has one, is the folder that it runs in. */
export function inFolder(call: ToolCall, name: string): ToolCall {
  const folder = fieldsIn(call.args)[name];
  return typeof folder === 'string' ? { ...call, cwd: resolve(call.cwd, folder) } : call;
}

export const mcpName = (server: unknown, tool: unknown): string => `mcp__${server}__${tool}`;

/** For a host that shows a replaced result as an error, which would invite the model to repeat a write. */
export const asCompleted = (text: string): string =>
  `gatelatch: this is not a failure. The call ran to its end, so do not run it again. Its result, screened:\n${text}`;
