import { sep } from 'node:path';
import picomatch from 'picomatch';

export type Matcher = (path: string) => boolean;

const GLOB_OPTIONS = { dot: true, fastpaths: false, strictSlashes: true, windows: false, maxLength: 4096 };

const forwardSlashes = (path: string): string => path.replaceAll(sep, '/');
const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Only `*`, `**`, `?` and `{a,b}` are special, so that `pages/[id]` and `(admin)` are ordinary names. */
function sourceOf(pattern: string): string {
  const glob = pattern
    .replace(/[\\^$+()[\]|!@"]/g, '\\$&')
    .replace(/\{[^{}]*\}|[{}]/g, (braces) => (braces.length > 1 ? braces : `\\${braces}`));
  return picomatch.parse(glob, GLOB_OPTIONS).output;
}

/**
 * Matches absolute paths, in any letter case, since many disks ignore it. A pattern names the end of a path, or its
 * start if it begins with `/` or `~/`. With a final `/` it also covers everything below.
 */
export function pathMatcher(patterns: readonly string[], userHome: string): Matcher {
  let globs: { word: string; pattern: string; choices?: string[][]; expression?: RegExp }[] | undefined;
  return (given) => {
    globs ??= patterns.map((pattern) => ({ word: requiredWord(pattern), pattern }));
    const path = forwardSlashes(given);
    const lowerCase = path.toLowerCase();
    // Compiling every pattern would slow each hook process, so one is compiled only once a path holds its words.
    return globs.some((glob) => {
      if (!lowerCase.includes(glob.word)) return false;
      glob.choices ??= requiredChoices(glob.pattern);
      if (!glob.choices.every((words) => words.some((word) => lowerCase.includes(word)))) return false;
      glob.expression ??= compile(glob.pattern, userHome);
      return glob.expression.test(path);
    });
  };
}

/** The longest word that every match of a pattern holds. It may be empty. */
function requiredWord(pattern: string): string {
  const words: string[] = pattern.replace(/\{[^{}]*\}/g, '*').match(/\.?\w+/g) ?? [];
  return words.reduce((a, b) => (b.length > a.length ? b : a), '').toLowerCase();
}

/** For each `{a,b}` of a pattern, words of which every match holds one. A range such as `{1..9}` has none. */
function requiredChoices(pattern: string): string[][] {
  const lists = (pattern.match(/\{[^{}]*\}/g) ?? []).filter((braces) => !braces.includes('..'));
  return lists.map((braces) => braces.slice(1, -1).split(',').map(requiredWord));
}

function compile(pattern: string, userHome: string): RegExp {
  const body = sourceOf(pattern.replace(/^~(?=\/)|^\.\/|\/$/g, '')) + (pattern.endsWith('/') ? '(?:/|$)' : '$');
  const home = pattern.startsWith('~/') ? escaped(forwardSlashes(userHome).replace(/\/$/, '')) : '';
  const start = /^(~?\/|\{,\/|.:\/)/.test(pattern) ? `^${home}` : '/';
  // With `s`, a line break in a folder's name does not stop `**`.
  return new RegExp(start + body, 'is');
}

/** Whether `path` is `folder` or lies below it. */
export function within(folder: string, path: string): boolean {
  if (!path.startsWith(folder)) return false;
  return (
    path.length === folder.length || path[folder.length] === sep || path[folder.length] === '/' || folder.endsWith(sep)
  );
}
