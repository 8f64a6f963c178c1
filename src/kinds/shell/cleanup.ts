// Which deletions lose nothing, and by which names a user may have asked for the others.
import { tmpdir } from 'node:os';
import { basename, dirname, extname, join, relative, sep } from 'node:path';
import { entryAt, realLocation } from '../path/locate.js';
import { within } from '../path/patterns.js';
import { rebuildable, rebuildableName } from '../path/rebuildable.js';
import { checkoutOf, isIgnored, isUntracked } from '../path/repository.js';
import type { Loss } from '../types.js';
import { type Arg, baseName, type FileSet, HOLE } from './arg.js';
import { entriesOf } from './glob.js';
import { exists, isFolder } from './paths.js';
import type { Shell } from './types.js';

/** Left by tools and trials. They cannot be rebuilt, so a checkpoint keeps them, but nobody misses them. */
const SCRATCH =
  /^\.?(te?mp|scratch|repro(duce|duction)?)([-_.].*)?$|\.(log(\.\d+|\*)?|te?mp|orig|rej|swp|pid|prof)$|~$/i;
/** A user's caches, by their path from the home folder. Downloaded models are slow to fetch, and lie beside a token. */
const USER_CACHE =
  /^(\.cache|Library\/Caches)\/(?!huggingface)[^/*]|^(Library\/Developer\/Xcode\/DerivedData|\.npm|\.gradle\/caches|\.m2\/repository|\.cargo\/(registry|git)|\.pnpm-store|\.bun\/install\/cache|\.nuget\/packages|go\/pkg\/mod)(\/|$)/;
const LOCK_FILE = /(^|\/)([\w-]+[.-]lock(b|\.json|\.yaml)?|go\.sum)$/;
const DATABASE_FILE = /\.(db|sqlite3?|duckdb)$/;
const MAX_GIT_QUERIES = 50;
const MAX_NAMED_DEPTH = 12;

interface Place {
  readonly real: string;
  readonly root: string;
  /** The names from the root down. */
  readonly steps: readonly string[];
}

/** Where an argument leads from each folder that the shell may be in. Nothing, unless each place is in the workspace. */
function placesOf(arg: Arg, shell: Shell): Place[] {
  if (shell.remote || (arg.unknown && !arg.stamped)) return [];
  const text = arg.text.replaceAll(HOLE, '0').replace(/^~/, './~');
  const folders = text.startsWith('/') ? ['/'] : shell.scope.state.folders;
  const places = folders.flatMap((folder) => {
    const real = shell.path.readOperand(text, 'delete', folder).normalised;
    const root = real && shell.path.rootOf(real);
    return real && root ? { real, root, steps: relative(root, real).split(sep).filter(Boolean) } : [];
  });
  return places.length === folders.length ? places : [];
}

const all = <T>(items: readonly T[], holds: (item: T) => boolean): boolean => items.length > 0 && items.every(holds);
const isTemporaryRoot = (root: string): boolean => [tmpdir(), '/tmp'].some((folder) => realLocation(folder) === root);

/** Each answer is kept for the rest of the command, since a wildcard asks the same thing for each of its files. */
function gitSays(question: typeof isIgnored, checkout: string, path: string, { gitAnswers }: Shell): boolean {
  const key = `${question === isIgnored} ${path}`;
  if (!gitAnswers.has(key) && gitAnswers.size < MAX_GIT_QUERIES) gitAnswers.set(key, question(checkout, path));
  return gitAnswers.get(key) === true;
}

function isGenerated(path: string, arg: Arg, shell: Shell): boolean {
  const [folder, name] = [dirname(path), basename(path)];
  const kind = SCRATCH.test(name) ? 'yes' : rebuildable(folder, name);
  const entry = entryAt(path);
  if (kind === 'no') return false;
  if (!entry && !path.includes('*')) return true;
  const checkout = checkoutOf(folder);
  if (!checkout) return kind === 'yes';
  const alike = arg.wildcard && entry?.isFile() && extname(name) ? join(folder, `*${extname(name)}`) : path;
  return gitSays(isUntracked, checkout, alike, shell) && (kind === 'yes' || gitSays(isIgnored, checkout, path, shell));
}

/** The temporary folder is shared, so this leaves out other users' entries, a sweep of it, and a project's surroundings. */
function isOwnTemporary({ root, steps }: Place, { wildcard = '' }: Arg, shell: Shell): boolean {
  const top = join(root, steps[0] ?? '');
  const sweeps =
    /^\.?[*?[]/.test(wildcard.split('/').filter(Boolean).at(-steps.length) ?? '') || wildcard.includes('**');
  const holdsWork = [...shell.path.roots(), shell.gatePaths.userHome].some((folder) => within(top, folder));
  const owner = entryAt(top)?.uid;
  return !sweeps && !holdsWork && (owner === undefined || owner === (process.getuid?.() ?? owner));
}

function isDisposablePlace(place: Place, arg: Arg, shell: Shell): boolean {
  const { real, root, steps } = place;
  if (isTemporaryRoot(root)) return isOwnTemporary(place, arg, shell);
  if (shell.findings.creates(real, (path) => !entryAt(path))) return true;
  return steps.some((_, index) => isGenerated(join(root, ...steps.slice(0, index + 1)), arg, shell));
}

function isUserCache(arg: Arg, shell: Shell): boolean {
  const real =
    !arg.unknown && !shell.remote && arg.text.startsWith('/') && shell.path.readOperand(arg.text, 'delete').normalised;
  const root = real && shell.path.rootOf(real);
  if (!real || (root && !isTemporaryRoot(root))) return false;
  return USER_CACHE.test(relative(realLocation(shell.gatePaths.userHome), real).replaceAll(sep, '/'));
}

function isDisposableSet({ roots, include = [], empty }: FileSet, shell: Shell): boolean {
  const picksGenerated = ({ real }: Place): boolean => {
    const checkout = checkoutOf(real);
    return all(include, (name) => {
      if (rebuildableName(name) !== 'yes' && !SCRATCH.test(name)) return false;
      return !checkout || [name, `*/${name}`].every((end) => gitSays(isUntracked, checkout, join(real, end), shell));
    });
  };
  return all(roots, (root) =>
    all(placesOf(root, shell), (place) => empty || isDisposablePlace(place, root, shell) || picksGenerated(place)),
  );
}

/** Whether deleting this loses only build output, caches, dependencies or temporary files (`shell.cleanUp`). */
export function isDisposable(arg: Arg, shell: Shell): boolean {
  // What was moved earlier in the command may lie anywhere by now.
  if (shell.settings.cleanUp !== 'allow' || shell.findings.movesWork) return false;
  if (arg.among) return arg.text === HOLE && isDisposableSet(arg.among, shell);
  return isUserCache(arg, shell) || all(placesOf(arg, shell), (place) => isDisposablePlace(place, arg, shell));
}

/** Whether a deletion loses more than one ordinary file. A database is more, and a lock file is not, even with `-r`. */
export function losesMuch(arg: Arg, recurses: boolean, shell: Shell): boolean {
  if (arg.bulk || (arg.unknown && !arg.stamped)) return true;
  if (shell.settings.cleanUp !== 'allow') return recurses;
  return recurses
    ? !LOCK_FILE.test(arg.text) || isFolder(arg, shell)
    : DATABASE_FILE.test(arg.text) && exists(arg, shell);
}

/** A file is named by any end of its path, or of the path of a folder that holds it. */
function namesOf(arg: Arg, shell: Shell): string[] {
  const [place, ...others] = placesOf(arg, shell);
  if (!place || others.length > 0 || isTemporaryRoot(place.root) || place.steps.length > MAX_NAMED_DEPTH) return [];
  const { steps, real } = place;
  const parts = steps.flatMap((_, end) =>
    steps.slice(0, end + 1).map((__, start) => steps.slice(start, end + 1).join('/')),
  );
  return [real, ...parts];
}

/** When the oldest entry at or below a path was made. 0 if the disk does not say, or there are too many to look at. */
function oldestIn(real: string, { budget }: Shell): number {
  let oldest = Infinity;
  const queue = [real];
  for (const path of queue) {
    const entry = entryAt(path);
    if (!entry || budget.entries < 0) return 0;
    oldest = Math.min(oldest, entry.birthtimeMs);
    if (entry.isDirectory()) for (const { name } of entriesOf(path, budget)) queue.push(join(path, name));
  }
  return oldest;
}

function untrackedAt(arg: Arg, shell: Shell): Loss['untracked'] {
  const real = placesOf(arg, shell)[0]?.real ?? '';
  const checkout = entryAt(real) && checkoutOf(dirname(real));
  if (!checkout || !gitSays(isUntracked, checkout, real, shell)) return undefined;
  return { name: basename(real), madeAt: oldestIn(real, shell) };
}

/** What deleting this loses (`shell.namedDeletions`). Undefined for what lies outside the workspace, or is not known. */
export function lossOf(arg: Arg, shell: Shell): Loss | undefined {
  if (shell.settings.namedDeletions !== 'allow') return undefined;
  const [root, ...others] = arg.among?.roots ?? [arg];
  const names = root && others.length === 0 && (!arg.among || arg.text === HOLE) ? namesOf(root, shell) : [];
  if (names.length === 0) return undefined;
  const patterns = arg.among?.include ?? (arg.wildcard ? [baseName(arg.wildcard)] : []);
  const picked = patterns.length === 1 && patterns[0] !== '*' ? patterns : [];
  const requests = [...names, ...picked].map((name) => `delete ${name.toLowerCase()}`);
  return { requests, untracked: shell.findings.movesWork ? undefined : untrackedAt(arg, shell) };
}
