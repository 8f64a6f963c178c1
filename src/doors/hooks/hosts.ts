import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export const HOST_NAMES = ['claude-code', 'codex'] as const;
export type HostName = (typeof HOST_NAMES)[number];

/** Seconds that the host allows one event. The hook gives up sooner, since a host runs the tool after a time-out. */
export const HOST_SECONDS = { before: 600, other: 30 };

/** What sets one coding agent apart. */
export interface Host {
  readonly name: HostName;
  readonly title: string;
  /** It honours the reply `ask` with a prompt of its own. */
  readonly asks: boolean;
  readonly events: readonly string[];
  /** Its folder in a home or a project, and the variable that moves the one in the home. */
  readonly folder: string;
  readonly folderVariable: string;
  /** The file that `hook install` edits, for the user and for one project. */
  readonly installsIn: { readonly user: string; readonly project: string };
  /** The files in its folder that can name a hook or turn one off. */
  readonly settings: readonly string[];
  /** The project files that it gives the model without a tool call. */
  readonly instructions: readonly string[];
}

export const HOSTS: Readonly<Record<HostName, Host>> = {
  'claude-code': {
    name: 'claude-code',
    title: 'Claude Code',
    asks: true,
    events: ['PreToolUse', 'PostToolUse', 'PostToolUseFailure', 'UserPromptSubmit'],
    folder: '.claude',
    folderVariable: 'CLAUDE_CONFIG_DIR',
    installsIn: { user: 'settings.json', project: 'settings.local.json' },
    settings: ['settings.json', 'settings.local.json'],
    instructions: ['CLAUDE.md', '.claude/CLAUDE.md', '.claude/rules', 'AGENTS.md'],
  },
  codex: {
    name: 'codex',
    title: 'Codex',
    asks: false,
    events: ['PreToolUse', 'PostToolUse', 'UserPromptSubmit'],
    folder: '.codex',
    folderVariable: 'CODEX_HOME',
    installsIn: { user: 'hooks.json', project: 'hooks.json' },
    settings: ['hooks.json', 'config.toml'],
    instructions: ['AGENTS.md', 'AGENTS.override.md'],
  },
};

export const userFolderOf = ({ folder, folderVariable }: Host): string =>
  resolve(process.env[folderVariable] || join(homedir(), folder));
