import { resolve } from 'node:path';
import { expandHome } from '../../base/user-home.js';
import type { PathListSettings, PathSettings } from '../../policy/schema/paths.js';
import type { GatePaths } from '../types.js';
import { holdsNoSecret } from './content.js';
import * as lists from './lists.js';
import { entryAt, realLocation } from './locate.js';
import { type Matcher, pathMatcher, within } from './patterns.js';
import { foldedPath } from './platform.js';

const STORE_SIBLING = /-(wal|shm|journal)$/;
/** A checkout that lies beside a coding agent's settings is judged as any other. */
const AGENT_WORKTREE = /\/\.(?:claude|codex)\/worktrees\//;

/** What is known of absolute paths by their names. Only `holdsSecret` looks at the file. */
export type PathClassifier = ReturnType<typeof createPathClassifier>;

export function createPathClassifier(settings: PathSettings, gatePaths: GatePaths) {
  const foldCase = (path: string): string => foldedPath(path, gatePaths.platform ?? process.platform);
  const matcher = (patterns: readonly string[]): Matcher => {
    const matches = pathMatcher(patterns, foldCase(gatePaths.userHome));
    return (path) => matches(foldCase(path));
  };
  const builtIn = (patterns: string): Matcher => matcher(patterns.trim().split(/\s+/));
  // An operator's pattern covers what lies below it, with or without a final slash.
  const custom = (patterns: readonly string[] = []): Matcher =>
    matcher(patterns.map((pattern) => `${foldCase(pattern).replace(/\/\**$/, '')}/`.replace(/^\*\*\//, '')));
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

  // A project's `.npmrc` is usually plain settings. Elsewhere a missing file may be one on another machine.
  const isNewNpmrc = (path: string): boolean =>
    path.endsWith('.npmrc') && !entryAt(path) && gatePaths.workspace.some((root) => within(root, path));

  let others: string[] | undefined;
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
    hasOtherTenants: (gatePaths.otherTenants ?? []).length > 0,
    /** A real path in another tenant's folder. */
    otherTenants(real: string): boolean {
      others ??= (gatePaths.otherTenants ?? []).map((folder) => foldCase(realLocation(folder)));
      return others.some((folder) => within(folder, foldCase(real)));
    },
    /** A folder with one of the gate's files somewhere below it. */
    aboveOwn: (path: string) => own().some((file) => within(foldCase(path), file)),
    secret: edited((path) => secretFolder(path) || secretFile(path), settings.secret),
    /** As `secret`, but what merely bears a secret file's name (a virtualenv called `.env`, a certificate) is none. */
    holdsSecret: edited(
      (path) =>
        secretFolder(path) ||
        (secretFile(path) && !entryAt(path)?.isDirectory() && !holdsNoSecret(path) && !isNewNpmrc(path)),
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
        .map((pattern) => expandHome(pattern, gatePaths.userHome))
        .some((file) => within(foldCase(path), foldCase(file)) && readOnly(file) && entryAt(file)),
    /** The real workspace roots. */
    roots(): readonly string[] {
      roots ??= gatePaths.workspace.map((root) => realLocation(root));
      return roots;
    },
  };
}
