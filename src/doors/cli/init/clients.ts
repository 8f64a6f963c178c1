import { existsSync, readdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isRecord } from '../../../base/json.js';
import { type Settings, valueAt } from '../../common/settings-edit.js';
import { HOSTS } from '../../hooks/hosts.js';

/** One server in a client's file. */
export interface ServerEntry {
  readonly name: string;
  /** Its key path in the file. */
  readonly path: string[];
  readonly value: Readonly<Record<string, unknown>>;
  /** The project that the client starts it in. Absent for a server of all projects. */
  readonly project?: string;
}

const SERVER_LISTS = [['mcpServers'], ['servers'], ['mcp_servers'], ['mcp.servers'], ['mcp', 'servers'], ['mcp']];

function applicationData(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  return process.env[process.platform === 'win32' ? 'APPDATA' : 'XDG_CONFIG_HOME'] || join(homedir(), '.config');
}

/** Windows gives a program that was installed as an MSIX package a folder of its own in place of the usual one. */
function packagedData(prefix: string): string[] {
  const packages = process.env.LOCALAPPDATA && join(process.env.LOCALAPPDATA, 'Packages');
  if (!packages || !existsSync(packages)) return [];
  return readdirSync(packages)
    .filter((name) => name.startsWith(prefix))
    .map((name) => join(packages, name, 'LocalCache', 'Roaming'));
}

const inFolders = (folders: string[], ...names: string[]): string[] =>
  folders.flatMap((folder) => names.map((name) => resolve(folder, name)));

/** Where each client keeps its servers: for the current project, then for the user. */
const FILES: Record<string, () => string[]> = {
  'claude-desktop': () =>
    inFolders([applicationData(), ...packagedData('Claude_')], 'Claude/claude_desktop_config.json'),
  'claude-code': () => [resolve('.mcp.json'), resolve(process.env.CLAUDE_CONFIG_DIR || homedir(), '.claude.json')],
  codex: () => inFolders(['.codex', HOSTS.codex.userFolder()], 'config.toml'),
  gemini: () => inFolders(['.gemini', HOSTS.gemini.userFolder()], 'settings.json'),
  opencode: () => inFolders(['.', '.opencode', HOSTS.opencode.userFolder()], 'opencode.json', 'opencode.jsonc'),
  cursor: () => inFolders(['.cursor', HOSTS.cursor.userFolder()], 'mcp.json'),
  vscode: () => inFolders(['.vscode', join(applicationData(), 'Code', 'User')], 'mcp.json', 'settings.json'),
  windsurf: () => [join(homedir(), '.codeium', 'windsurf', 'mcp_config.json')],
};

/** The files that exist of one client, or of all. Anything but a client's name is taken for a file. */
export function clientFiles(given: string | undefined): string[] {
  const clients = Object.entries(FILES).filter(([name]) => given === undefined || name === given);
  const files = clients.length > 0 ? clients.flatMap(([, filesOf]) => filesOf()) : [resolve(given ?? '')];
  return [...new Set(files)].filter((file) => existsSync(file));
}

function projectOf(file: string): string | undefined {
  const folder = dirname(file);
  if (Object.values(HOSTS).some((host) => host.userFolder() === folder)) return undefined;
  if (/^\.(cursor|vscode|codex|gemini|opencode)$/.test(basename(folder))) return dirname(folder);
  return /^(\.mcp\.json|opencode\.jsonc?)$/.test(basename(file)) ? folder : undefined;
}

const fieldsOf = (value: unknown): [string, Record<string, unknown>][] =>
  Object.entries(isRecord(value) ? value : {}).flatMap(([key, field]) => (isRecord(field) ? [[key, field]] : []));

const isServer = (entry: Record<string, unknown>): boolean =>
  ['command', 'url', 'serverUrl', 'httpUrl'].some((key) => key in entry && !isRecord(entry[key]));

export function entriesIn(settings: Settings): ServerEntry[] {
  const under = (path: string[], project = projectOf(settings.file)): ServerEntry[] =>
    fieldsOf(valueAt(settings, path))
      .filter(([, value]) => isServer(value))
      .map(([name, value]) => ({ name, path: [...path, name], value, project }));
  return [
    ...SERVER_LISTS.flatMap((path) => under(path)),
    // Claude Code also keeps each project's private servers in the user's file.
    ...fieldsOf(settings.value.projects).flatMap(([folder]) => under(['projects', folder, 'mcpServers'], folder)),
  ];
}
