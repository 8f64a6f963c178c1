import { resolve } from 'node:path';
import type { PathListSettings, PathSettings } from '../../policy/schema/paths.js';
import type { GatePaths } from '../types.js';
import * as lists from './lists.js';
import { entryAt, realLocation } from './locate.js';
import { type Matcher, pathMatcher, within } from './patterns.js';

const STORE_SIBLING = /-(wal|shm|journal)$/;
/** A checkout that lies beside a coding agent's settings is judged as any other. */
const AGENT_WORKTREE = /\/\.(?:claude|codex)\/worktrees\//;

/** What is known of absolute paths by their names. Only `holdsSecret` looks at the path on disk. */
export type PathClassifier = ReturnType<typeof createPathClassifier>;

export function createPathClassifier(settings: PathSettings, gatePaths: GatePaths) {
  const builtIn = (patterns: string): Matcher => pathMatcher(patterns.trim().split(/\s+/), gatePaths.userHome);
  // An operator's pattern covers what lies below it, with or without a final slash.
  const custom = (patterns: readonly string[] = []): Matcher =>
    pathMatcher(
      patterns.map((pattern) => `${pattern.replace(/\/\**$/, '')}/`.replace(/^\*\*\//, '')),
      gatePaths.userHome,
    );
  const without = (listed: Matcher, spared: Matcher): Matcher => {
    return (path) => listed(path) && !spared(path);
  };
  const edited = (listed: Matcher, edits: PathListSettings = {}): Matcher => {
    const added = custom(edits.add);
    return without((path) => listed(path) || added(path), custom(edits.except));
  };

  const secretFile = without(builtIn(lists.SECRET_FILES), builtIn(lists.NOT_SECRET_FILES));
  const secretFolder = without(builtIn(lists.SECRET_FOLDERS), builtIn('.ssh/*.pub'));
  const runsLater = without(builtIn(lists.RUNS_LATER), builtIn(lists.NOT_RUNS_LATER));
  const readOnly = edited(() => false, settings.readOnly);

  let roots: string[] | undefined;
  let ownFiles: string[] | undefined;
  const own = (): string[] => {
    ownFiles ??= [...new Set(gatePaths.ownFiles.flatMap((file) => [resolve(file), realLocation(file)]).map(foldCase))];
    return ownFiles;
  };

  return {
    own(path: string): boolean {
      const folded = foldCase(path);
      const stem = folded.replace(STORE_SIBLING, '');
      return own().some((file) => file === stem || within(file, folded));
    },
    /** A folder with one of the gate's files somewhere below it. */
    aboveOwn: (path: string) => own().some((file) => within(foldCase(path), file)),
    secret: edited((path) => secretFolder(path) || secretFile(path), settings.secret),
    /** As `secret`, but a folder that merely bears a secret file's name (a virtualenv called `.env`) is none. */
    holdsSecret: edited(
      (path) => secretFolder(path) || (secretFile(path) && !entryAt(path)?.isDirectory()),
      settings.secret,
    ),
    envFile: without(builtIn(lists.ENV_FILES), secretFolder),
    system: edited(without(builtIn(lists.SYSTEM_FOLDERS), builtIn(lists.NOT_SYSTEM_FOLDERS)), settings.system),
    config: edited(builtIn(lists.CONFIG_FILES), settings.config),
    runsLater: edited((path) => runsLater(path.replace(AGENT_WORKTREE, '/')), settings.runsLater),
    readOnly,
    /** A folder with an existing file below it that `readOnly` names by its whole path. */
    aboveReadOnly: (path: string) =>
      (settings.readOnly?.add ?? [])
        .map((pattern) => pattern.replace(/^~(?=\/)/, gatePaths.userHome))
        .some((file) => within(foldCase(path), foldCase(file)) && readOnly(file) && entryAt(file)),
    /** The real workspace roots. */
    roots(): readonly string[] {
      roots ??= gatePaths.workspace.map((root) => realLocation(root));
      return roots;
    },
  };
}

const foldCase = (path: string): string => path.toLowerCase();
