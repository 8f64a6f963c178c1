import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { ToolLabels } from '../../policy/schema/tool.js';
import type { Fields, HookEvent, Reply } from './event.js';
import { reads } from './labels.js';

/** Seconds that the host allows one event. The hook gives up sooner, since a host runs the tool after a time-out. */
export const HOST_SECONDS = { before: 600, other: 30 };

/** A value to set in a settings file. A list is joined with the one that is there. */
export type Setting = readonly [path: string[], value: unknown];

/** One of this hook's handlers in a host's settings. */
export interface InstalledHandler {
  readonly file: string;
  readonly event: string;
  /** Its place in the event's list and, if the host groups handlers, in its group. */
  readonly at: readonly number[];
  readonly matcher?: unknown;
  readonly handler: Fields;
  /** The command's words, unquoted. */
  readonly words: readonly string[];
}

/** A host that runs the commands which a JSON file lists under `hooks`. */
export interface HookList {
  /** The event before a call comes first. */
  readonly events: readonly string[];
  /** Handlers stand in the event's list itself, not in groups. */
  readonly flat?: boolean;
  /** What else the file must hold. */
  readonly header?: Fields;
  handler(command: string, seconds: number, event: string): Fields;
  /** What keeps the host from running these handlers. `read` gives a settings file's content. */
  problems?(handlers: readonly InstalledHandler[], read: (file: string) => Fields, project: string): string[];
}

/** A host that loads a module. */
interface Plugin {
  /** The module's text, given the words that start the hook. */
  plugin(words: readonly string[]): string;
}

/** All that sets one coding agent apart. */
export interface Host {
  readonly name: string;
  readonly title: string;
  /** Translates what the host sent. Gives nothing for an event that the gate has no part in. */
  read(fields: Fields): HookEvent | undefined;
  /** Gives nothing where the host takes silence for no objection. */
  write(reply: Reply, event: HookEvent): object | undefined;
  /** The preset's labels for its own tools. */
  readonly tools: Readonly<Record<string, ToolLabels | ((args: Fields) => ToolLabels)>>;

  /** Its folder in a project. */
  readonly folder: string;
  userFolder(): string;
  /** The files in those folders that can name a hook or turn one off. */
  readonly settings: readonly string[];
  /** The same for the whole machine. */
  readonly managed: readonly string[];
  /** The project files that it gives the model without a tool call. */
  readonly instructions: readonly string[];
  /** Where it has the model keep plans and notes. */
  noteFolders?(project: string): string[];
  /** The folders that the user added to the session, if its transcript has named them since the byte `from`. */
  addedFolders?(fields: Fields, from: number): { folders?: string[]; end: number } | undefined;

  /** The file that `hook install` writes, for the user and for one project. */
  readonly installsIn: { readonly user: string; readonly project: string };
  readonly hook: HookList | Plugin;
  /** What the user must do after `hook install`. */
  readonly nextStep: string;
  /** The settings, in a file of the user's folder, that turn on its sandbox. */
  readonly sandbox?: { readonly file: string; readonly does: string; settings(state: string, now: Fields): Setting[] };
}

export const homeFolder = (name: string, moved?: string): string => resolve(moved || join(homedir(), name));

/** Tools that act only on the host's own state. The calls of a sub-agent or a skill reach the hook one by one. */
export function stateTools(names: string): Record<string, ToolLabels> {
  const labels = reads();
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, labels]));
}

export const QUEUE_STEP = 'It cannot ask for the gate, so answer with `gatelatch approvals` in another terminal.';
