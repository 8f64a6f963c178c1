import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { isRecord } from '../../../base/json.js';
import type { Settings } from '../../common/settings-edit.js';

/** One server in a client's file. */
export interface ServerEntry {
  readonly name: string;
  /** Its key path in the file. */
  readonly path: string[];
  readonly value: Readonly<Record<string, unknown>>;
  /** The project that the client starts it in. Absent for a server of all projects. */
  readonly project?: string;
}

function applicationData(): string {
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Application Support');
  return process.env[process.platform === 'win32' ? 'APPDATA' : 'XDG_CONFIG_HOME'] || join(homedir(), '.config');
}

/** Where each client keeps its servers: for the current project, then for the user. */
const FILES: Record<string, () => string[]> = {
  'claude-desktop': () => [join(applicationData(), 'Claude', 'claude_desktop_config.json')],
  'claude-code': () => [resolve('.mcp.json'), join(homedir(), '.claude.json')],
  cursor: () => [resolve('.cursor', 'mcp.json'), join(homedir(), '.cursor', 'mcp.json')],
  vscode: () => [resolve('.vscode', 'mcp.json'), join(applicationData(), 'Code', 'User', 'mcp.json')],
};

/** The files that exist of one client, or of all. Anything but a client's name is taken for a file. */
export function clientFiles(given: string | undefined): string[] {
  const clients = Object.entries(FILES).filter(([name]) => given === undefined || name === given);
  const files = clients.length > 0 ? clients.flatMap(([, filesOf]) => filesOf()) : [resolve(given ?? '')];
  return [...new Set(files)].filter((file) => existsSync(file));
}

function projectOf(file: string): string | undefined {
  const folder = dirname(file);
  if (basename(file) === '.mcp.json') return folder;
  const isInProject = /^\.(cursor|vscode)$/.test(basename(folder)) && dirname(folder) !== homedir();
  return isInProject ? dirname(folder) : undefined;
}

const fieldsOf = (value: unknown): [string, Record<string, unknown>][] =>
  Object.entries(isRecord(value) ? value : {}).flatMap(([key, field]) => (isRecord(field) ? [[key, field]] : []));

export function entriesIn({ file, value }: Settings): ServerEntry[] {
  const under = (path: string[], servers: unknown, project = projectOf(file)): ServerEntry[] =>
    fieldsOf(servers).map(([name, entry]) => ({ name, path: [...path, name], value: entry, project }));
  return [
    ...under(['mcpServers'], value.mcpServers),
    ...under(['servers'], value.servers),
    // Claude Code also keeps each project's private servers in the user's file.
    ...fieldsOf(value.projects).flatMap(([folder, { mcpServers }]) =>
      under(['projects', folder, 'mcpServers'], mcpServers, folder),
    ),
  ];
}
