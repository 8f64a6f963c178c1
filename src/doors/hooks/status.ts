import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { messageOf } from '../../base/errors.js';
import { distinct } from '../../base/lists.js';
import { stateFolder } from '../../base/state-folder.js';
import { loadPolicy } from '../../policy/load.js';
import { projectPolicy, untrustedFile } from '../../policy/project/file.js';
import { readUntrusted } from '../../policy/project/read.js';
import { tighten } from '../../policy/project/tighten.js';
import { readSettings, type Settings } from '../common/settings-edit.js';
import { entriesIn, type InstalledHandler, settingsFileOf } from './entries.js';
import { HOST_SECONDS, HOSTS, type Host, type HostName } from './hosts.js';
import { hookPreset } from './preset.js';
import { projectOf } from './project.js';

const NOT_ACCEPTED = "this project's policy can only tighten the rules until you run `gatelatch hook accept`";

export interface HookStatus {
  readonly host: HostName;
  readonly title: string;
  /** The settings files that hold the hook. Empty if it is not installed. */
  readonly files: readonly string[];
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

function entryProblems(host: Host, { event, matcher, handler, words }: InstalledHandler): string[] {
  const programs = words.slice(0, words.indexOf('hook')).filter((word) => isAbsolute(word));
  const timesOutEarly =
    event === 'PreToolUse' && !words.includes('--wait') && Number(handler.timeout) < HOST_SECONDS.before;
  return [
    ...programs.filter((file) => !existsSync(file)).map((file) => `it runs ${file}, which is gone`),
    matcher && matcher !== '*' && `on ${event} it sees only the tools \`${matcher}\``,
    handler.async === true && `on ${event} it runs in the background, where it can stop nothing`,
    timesOutEarly && `${host.title} would give up on it, and might run the tool, while it waits for a person`,
  ].filter((problem) => typeof problem === 'string' && problem !== '') as string[];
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
  const shared = join(project, host.folder, host.installsIn.user);
  const all: Settings[] = [];
  const unreadable = distinct([settingsFileOf(host), shared, settingsFileOf(host, project)]).flatMap((file) =>
    errorsOf(() => all.push(readSettings(file))),
  );
  const entries = all.flatMap((settings) => entriesIn(host, settings));
  const files = all.filter((settings) => entriesIn(host, settings).length > 0).map(({ file }) => file);
  const status = { host: host.name, title: host.title, files };
  if (entries.length === 0) return { ...status, problems: unreadable, notes: [] };

  const missing = host.events.filter((event) => !entries.some((entry) => entry.event === event));
  const toReinstall = [
    ...missing.map((event) => `it is not set for ${event}`),
    ...entries.flatMap((entry) => entryProblems(host, entry)),
  ];
  const policies = distinct(entries.flatMap(({ words }) => words.filter((_, at) => words[at - 1] === '--policy')));
  const switchedOff = all.findLast(({ value }) => value.disableAllHooks !== undefined);
  const notes = host.asks
    ? []
    : [`${host.title} runs it only once you have trusted it with /hooks, which cannot be checked here`];
  const problems = [
    ...unreadable,
    ...distinct(toReinstall).map((problem) => `${problem}; run \`gatelatch hook install ${host.name}\``),
    ...policies.flatMap((file) => errorsOf(() => loadPolicy(file))),
    ...(switchedOff?.value.disableAllHooks ? [`\`disableAllHooks\` in ${switchedOff.file} turns it off`] : []),
    ...errorsOf(() => notes.push(...projectPolicyNotes(project, policies[0]))),
  ];
  return { ...status, problems: distinct(problems), notes };
}

/** Whether each host's hook is installed and sound, for the project at `cwd`. It only reads, and runs no command. */
export const hookStatus = (cwd: string = process.cwd()): HookStatus[] =>
  Object.values(HOSTS).map((host) => statusOf(host, projectOf(cwd)));
