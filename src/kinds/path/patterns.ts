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
 * start if it begins with `/` or `~/`. With a final `/` it also covers everything below. It is compiled at first use.
 */
export function pathMatcher(patterns: readonly string[], userHome: string): Matcher {
  let expression: RegExp | undefined;
  return (path) => {
    expression ??= compile(patterns, userHome);
    return expression.test(forwardSlashes(path));
  };
}

function compile(patterns: readonly string[], userHome: string): RegExp {
  const home = escaped(forwardSlashes(userHome).replace(/\/$/, ''));
  const anchored = ['(?!)'];
  const floating = ['(?!)'];
  for (const pattern of patterns) {
    const body = sourceOf(pattern.replace(/^~(?=\/)|^\.\/|\/$/g, '')) + (pattern.endsWith('/') ? '(?:/|$)' : '$');
    if (pattern.startsWith('~/')) anchored.push(home + body);
    else if (/^(\/|\{,\/|.:\/)/.test(pattern)) anchored.push(body);
    else floating.push(body);
  }
  // With `s`, a line break in a folder's name does not stop `**`.
  return new RegExp(`^(?:${anchored.join('|')})|/(?:${floating.join('|')})`, 'is');
}

/** Whether `path` is `folder` or lies below it. */
export function within(folder: string, path: string): boolean {
  if (!path.startsWith(folder)) return false;
  return path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep);
}
