// What a checkpoint leaves out because it can be rebuilt. Git is never run: a workspace's settings can make it run programs.
import { readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { entryAt } from '../../kinds/path/locate.js';
import { rebuildableName } from '../../kinds/path/rebuildable.js';
import { ancestors } from '../../tools/files/walk.js';

/** Of the names of generated folders, those that nobody gives to their own work. */
const UNMISTAKABLE = /^[._]|^(?:node_modules|bower_components|site-packages)$/;

const bytesOf = (file: string): Buffer => (entryAt(file)?.isFile() ? readFileSync(file) : Buffer.alloc(0));

function memoized<T>(read: (key: string) => T): (key: string) => T {
  const known = new Map<string, T>();
  return (key) => {
    if (!known.has(key)) known.set(key, read(key));
    return known.get(key) as T;
  };
}

/** Answers for one scan. A name such as `build` is not enough: git must ignore it, and track nothing in it. */
export function rebuildableCheck(): (path: string, name: string, isFolder: boolean) => boolean {
  const isRepository = memoized((folder) => entryAt(join(folder, '.git')) !== undefined);
  const rulesIn = memoized((folder): Ignore => ignore().add(bytesOf(join(folder, '.gitignore')).toString()));
  const indexOf = memoized((repository) => {
    const linked = /^gitdir: (.+)/.exec(bytesOf(join(repository, '.git')).toString())?.[1];
    return bytesOf(join(resolve(repository, linked ?? '.git'), 'index'));
  });
  const below = (folder: string, path: string, isFolder: boolean) =>
    relative(folder, path).replaceAll(sep, '/') + (isFolder ? '/' : '');

  function isIgnored(path: string, isFolder: boolean): boolean {
    for (const folder of ancestors(path)) {
      const { ignored, unignored } = rulesIn(folder).test(below(folder, path, isFolder));
      if (ignored || unignored || isRepository(folder)) return ignored;
    }
    return false;
  }

  /** The index spells out its paths. A chance match only makes the checkpoint cover more. */
  function mayBeTracked(folder: string): boolean {
    const repository = [...ancestors(folder)].find(isRepository);
    if (!repository) return false;
    const [index, name] = [indexOf(repository), below(repository, folder, true)];
    for (let at = index.indexOf(name); at >= 0; at = index.indexOf(name, at + 1)) {
      if (index.toString('latin1', at - 1, at) !== '/') return true;
    }
    return false;
  }

  return (path, name, isFolder) => {
    const byName = rebuildableName(name);
    if (byName === 'no') return false;
    if (byName === 'yes' && UNMISTAKABLE.test(name)) return true;
    return isIgnored(path, isFolder) && !(isFolder && mayBeTracked(path));
  };
}

/** Of a repository's own folder, only what can make git run a program is looked at. */
export function namesToScan(folder: string, names: string[]): string[] {
  if (basename(folder) === '.git') return names.filter((name) => name === 'config' || name === 'hooks');
  if (basename(dirname(folder)) === '.git') return names.filter((name) => !name.endsWith('.sample'));
  return names.filter((name) => !['.hg', '.svn', '.jj'].includes(name));
}
