import { join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { parsedJson } from '../../../base/json.js';
import { distinct } from '../../../base/lists.js';
import { stateFolder } from '../../../base/state-folder.js';
import { loadPolicy } from '../../../policy/load.js';
import { projectPolicy, untrustedFile } from '../../../policy/project/file.js';
import { readUntrusted } from '../../../policy/project/read.js';
import { tighten } from '../../../policy/project/tighten.js';
import { startProblem } from '../../common/launcher.js';
import { readSettings, readText } from '../../common/settings-edit.js';
import type { HookList, Host, InstalledHandler } from '../host.js';
import { HOSTS } from '../hosts.js';
import { lastEventAt } from '../last-event.js';
import { hookPreset } from '../preset.js';
import { projectOf } from '../project.js';
import { handlerFor, handlersIn, hookFileOf } from './entries.js';

const NOT_ACCEPTED = "this project's policy can only tighten the rules until you run `gatelatch hook accept`";

export interface HookStatus {
  readonly host: string;
  readonly title: string;
  /** The settings files that hold the hook. Empty if it is not installed. */
  readonly files: readonly string[];
  /** When it last got an event, in milliseconds since 1970. */
  readonly lastEventAt?: number;
  /** What keeps it from working, each with its remedy. Empty if it works. */
  readonly problems: readonly string[];
  /** Information that needs no fix. */
  readonly notes: readonly string[];
}

function errorsOf(attempt: () => unknown): string[] {
  try {
    attempt();
    return [];
  } catch (error) {
    return [messageOf(error)];
  }
}

/** The hook as one host's files have it. */
interface Installed {
  readonly files: string[];
  /** The words of each command that starts it. */
  readonly commands: (readonly string[])[];
  /** What installing it again would mend. */
  readonly outdated: string[];
  readonly problems: string[];
}

function handlerProblems(
  { title }: Host,
  list: HookList,
  { event, matcher, handler, words }: InstalledHandler,
): string[] {
  const isWaiting = event === list.events[0] && !words.includes('--wait');
  const timesOutEarly = isWaiting && Number(handler.timeout) < Number(handlerFor(list, event, words).timeout);
  return [
    Boolean(matcher) && matcher !== '*' && `on ${event} it sees only the tools \`${matcher}\``,
    handler.async === true && `on ${event} it runs in the background, where it can stop nothing`,
    timesOutEarly && `${title} would give up on it, and might run the tool, while it waits for a person`,
  ].filter((problem) => problem !== false);
}

function inLists(host: Host, list: HookList, files: readonly string[], project: string): Installed {
  const handlers: InstalledHandler[] = [];
  const problems = files.flatMap((file) => errorsOf(() => handlers.push(...handlersIn(host, readSettings(file)))));
  if (handlers.length === 0) return { files: [], commands: [], outdated: [], problems };
  const missing = list.events.filter((event) => !handlers.some((handler) => handler.event === event));
  const settingsIn = (file: string) => readSettings(file).value;
  const unreadable = errorsOf(() => problems.push(...(list.problems?.(handlers, settingsIn, project) ?? [])));
  return {
    files: distinct(handlers.map(({ file }) => file)),
    commands: handlers.map(({ words }) => words),
    outdated: [
      ...missing.map((event) => `it is not set for ${event}`),
      ...handlers.flatMap((handler) => handlerProblems(host, list, handler)),
    ],
    problems: [...problems, ...unreadable],
  };
}

function inPlugins(plugin: (words: readonly string[]) => string, files: readonly string[]): Installed {
  const found = files.map(readText).filter(({ text }) => text !== '');
  const commands = found.map(({ text }) =>
    [parsedJson(/^const HOOK = (.*);$/m.exec(text)?.[1] ?? '') ?? []].flat().map(String),
  );
  const differing = found.filter(({ text }, index) => text !== plugin(commands[index] ?? []));
  const outdated = differing.map(({ file }) => `${file} was edited, or is from another version`);
  return { files: found.map(({ file }) => file), commands, outdated, problems: [] };
}

function installedIn(host: Host, files: readonly string[], project: string): Installed {
  const { hook } = host;
  return 'plugin' in hook ? inPlugins(hook.plugin, files) : inLists(host, hook, files, project);
}

const policiesOf = ({ commands }: Installed): string[] =>
  distinct(commands.flatMap((words) => words.filter((_, at) => words[at - 1] === '--policy')));

/** The flags of the hook in the user's settings, such as `--policy`, which installing it again must keep. */
export function installedFlags(host: Host): string[] {
  const [words = []] = installedIn(host, [hookFileOf(host)], process.cwd()).commands;
  return words.slice(words.indexOf('hook') + 2, words.includes('||') ? words.indexOf('||') : undefined);
}

function projectPolicyNotes(project: string, named: string | undefined): string[] {
  const ofProject = projectPolicy(project, stateFolder());
  const notes = ofProject.awaitsAcceptance && !named ? [NOT_ACCEPTED] : [];
  const file = untrustedFile(ofProject, named);
  if (!file) return notes;
  const offered = readUntrusted(file).policy;
  const base = loadPolicy(named ?? (ofProject.hasCopy ? ofProject.copy : {})).document;
  const { leftOut } = tighten(base, hookPreset(project, import.meta.dirname), offered.document);
  return [...notes, ...[...offered.leftOut, ...leftOut].map((part) => `left out of the project's policy: ${part}`)];
}

function statusOf(host: Host, project: string): HookStatus {
  const places = [hookFileOf(host), join(project, host.folder, host.installsIn.user), hookFileOf(host, project)];
  const installed = installedIn(host, distinct(places), project);
  const { files, commands, outdated } = installed;
  const status = { host: host.name, title: host.title, files, lastEventAt: lastEventAt(stateFolder(), host.name) };
  if (files.length === 0) return { ...status, problems: installed.problems, notes: [] };

  const starts = new Map(
    commands.map((words) => words.slice(0, words.indexOf('hook'))).map((start) => [start.join(), start]),
  );
  const toReinstall = [...outdated, ...[...starts.values()].flatMap((start) => startProblem(start) ?? [])];
  const policies = policiesOf(installed);
  const notes: string[] = [];
  const problems = [
    ...toReinstall.map((problem) => `${problem}; run \`gatelatch hook install ${host.name}\``),
    ...installed.problems,
    ...policies.flatMap((file) => errorsOf(() => loadPolicy(file))),
    ...errorsOf(() => notes.push(...projectPolicyNotes(project, policies[0]))),
  ];
  return { ...status, problems: distinct(problems), notes };
}

/** Whether each host's hook is installed and sound, for the project at `cwd`. It changes nothing. */
export const hookStatus = (cwd: string = process.cwd()): HookStatus[] =>
  Object.values(HOSTS).map((host) => statusOf(host, projectOf(cwd)));
