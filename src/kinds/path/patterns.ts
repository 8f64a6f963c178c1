import { sep } from 'node:path';

export type Matcher = (path: string) => boolean;

const WILDCARDS: Readonly<Record<string, string>> = { '*': '[^/]*', '?': '[^/]' };

const forwardSlashes = (path: string): string => (sep === '/' ? path : path.replaceAll(sep, '/'));
const escaped = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Braces are alternatives only when they pair up; otherwise they and commas are part of the name. */
function translate(pattern: string): string {
  return pattern.replace(/\{[^{}]*\}|\*+|[\\^$.+?()[\]{}|]/g, (token) => {
    if (token.length > 1 && token[0] === '{') return `(?:${token.slice(1, -1).split(',').map(translate).join('|')})`;
    return WILDCARDS[token[0] ?? ''] ?? escaped(token);
  });
}

/**
 * Matches absolute paths, in any letter case, since many disks ignore it. A pattern names the end of a path, or its
 * start if it begins with `/` or `~/`. With a final `/` it also covers everything below. It is compiled at first use.
 */
export function pathMatcher(patterns: string | readonly string[], userHome: string): Matcher {
  if (patterns.length === 0) return () => false;
  let expression: RegExp | undefined;
  return (path) => {
    expression ??= compile(typeof patterns === 'string' ? patterns.trim().split(/\s+/) : patterns, userHome);
    return expression.test(forwardSlashes(path));
  };
}

function compile(patterns: readonly string[], userHome: string): RegExp {
  const home = escaped(forwardSlashes(userHome).replace(/\/$/, ''));
  const anchored = ['(?!)'];
  const floating = ['(?!)'];
  for (const pattern of patterns) {
    const body = translate(pattern.replace(/^~(?=\/)|^\.\/|\/$/g, '')) + (pattern.endsWith('/') ? '(?:/|$)' : '$');
    if (pattern.startsWith('~/')) anchored.push(home + body);
    else if (/^(\/|\{,\/|.:\/)/.test(pattern)) anchored.push(body);
    else floating.push(body);
  }
  return new RegExp(`^(?:${anchored.join('|')})|/(?:${floating.join('|')})`, 'i');
}

/** Whether `path` is `folder` or lies below it. */
export function within(folder: string, path: string): boolean {
  if (!path.startsWith(folder)) return false;
  return path.length === folder.length || path[folder.length] === sep || folder.endsWith(sep);
}
