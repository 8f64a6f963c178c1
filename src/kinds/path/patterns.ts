import { sep } from 'node:path';

export type Matcher = (path: string) => boolean;

const USES_BEFORE_COMPILING = 12;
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
  let list: readonly string[] | undefined;
  let expression: RegExp | undefined;
  let uses = 0;
  return (path) => {
    list ??= typeof patterns === 'string' ? patterns.trim().split(/\s+/) : patterns;
    // Compiling a long list takes milliseconds, which a process that judges a path or two need not spend.
    if (uses++ === USES_BEFORE_COMPILING) expression = compile(list, userHome);
    if (expression) return expression.test(forwardSlashes(path));
    const folded = path.toLowerCase();
    const likely = list.filter((pattern) => hasWordsOf(pattern, folded));
    return likely.length > 0 && compile(likely, userHome).test(forwardSlashes(path));
  };
}

/** False only if the pattern cannot match: the path lacks one of its words, or each choice in a pair of braces. */
function hasWordsOf(pattern: string, folded: string): boolean {
  return (pattern.match(/\{[^{}]*\}|[\w-]+/g) ?? []).every((part) =>
    part[0] === '{'
      ? part.split(',').some((choice) => folded.includes(/[\w-]+/.exec(choice)?.[0].toLowerCase() ?? ''))
      : folded.includes(part.toLowerCase()),
  );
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
