// Knows a call that writes or edits files, by the names that coding agents and file servers give such tools.
import { isRecord } from '../base/json.js';
import type { Args } from '../base/types.js';
import type { PreparedCall } from './compile.js';

export interface Replacement {
  readonly old: string;
  readonly new: string;
  readonly all: boolean;
}

export type FileEdit =
  | { readonly content: string }
  | { readonly replacements: readonly Replacement[] }
  /** In Codex's format. */
  | { readonly patch: string };

const EDITING_TOOL =
  /(?:^|__)(?:write|(?:multi_?|notebook_?)?edit|(?:str_?)?replace|apply_?patch|(?:write|edit|create|save)_?file|file_?(?:write|edit))$/i;
const CONTENT = /^(?:contents?|text|file_?text)$/i;
const OLD = /^old(?:_?(?:string|str|text))?$/i;
const NEW = /^new(?:_?(?:string|str|text))?$/i;
const ALL = /^(?:all|replace_?all|allow_?multiple)$/i;

const named = (args: Args, name: RegExp): unknown => Object.entries(args).find(([key]) => name.test(key))?.[1];

function replacementIn(args: unknown): Replacement | undefined {
  if (!isRecord(args)) return undefined;
  const [old, replacement] = [named(args, OLD), named(args, NEW)];
  if (typeof old !== 'string' || typeof replacement !== 'string') return undefined;
  return { old, new: replacement, all: named(args, ALL) === true || Number(args.expected_replacements) > 1 };
}

/** Whether all that the call does is to write or edit the files that it names. */
export const editsFiles = ({ tool, changes }: PreparedCall): boolean =>
  changes.length > 0 && EDITING_TOOL.test(tool.name);

/** The change that the arguments spell out, if they are in a known form. */
export function fileEditOf(call: PreparedCall): FileEdit | undefined {
  const { args, changes } = call;
  // Codex also takes a patch as a shell command, whose files the hook then lists in `writes`.
  const text = editsFiles(call) ? args.patch : Array.isArray(args.writes) && args.command;
  const patch = typeof text === 'string' ? patchIn(text) : undefined;
  if (patch) return { patch };
  if (!editsFiles(call) || changes.length > 1) return undefined;
  const replacements = [args.edits ?? args].flat().map(replacementIn);
  if (replacements.every((each) => each !== undefined)) return { replacements };
  const content = named(args, CONTENT);
  // Text that is appended or encoded is not what the file will hold.
  const isWhole = !args.append && /^(?:|w|rewrite|overwrite)$/.test(String(args.mode ?? ''));
  const isPlain = /^utf-?8$/i.test(String(args.encoding ?? 'utf8'));
  return typeof content === 'string' && isWhole && isPlain ? { content } : undefined;
}

function patchIn(text: string): string | undefined {
  const [start, end] = [text.indexOf('*** Begin Patch'), text.lastIndexOf('*** End Patch')];
  return start >= 0 && end > start
    ? text.slice(start + '*** Begin Patch'.length, end).replace(/^\s*\n/, '')
    : undefined;
}
