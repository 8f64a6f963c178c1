import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { matchesParts } from '../../base/wildcard.js';
import { type Budget, MAX_LIST_LENGTH } from './budget.js';

export const hasWildcard = (pattern: string): boolean => /[*?[]/.test(pattern.replace(/\\./gs, ''));
export const escapeWildcards = (text: string): string => text.replace(/[*?[\\]/g, '\\$&');
const unescaped = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');

const TOKEN = /\\.|\[[!^]?\]?(?:\[:\w{1,8}:\]|[^\]]){0,64}\]|\*+|./gsu;

function matchesCharacter(token: string, character: string): boolean {
  if (token === '?') return true;
  if (token.length < 3 || !token.startsWith('[')) return token.replace(/^\\(?=.)/s, '') === character;
  // A named class is taken to match: too many files are checked, never too few.
  if (token.includes('[:')) return true;
  const negated = token[1] === '!' || token[1] === '^';
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)];
  return negated !== ranges.some(([, low = '', high = low]) => character >= low && character <= high);
}

/** Matches one name as the shell does. The model writes these patterns, so they never become regular expressions. */
export function nameMatcher(pattern: string): (name: string) => boolean {
  const parts: string[][] = [[]];
  for (const token of pattern.match(TOKEN) ?? []) {
    if (token.startsWith('*')) parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return ([...characters]) =>
    matchesParts(parts, characters.length, (tokens, at) =>
      tokens.every((token, index) => matchesCharacter(token, characters[at + index] ?? '')),
    );
}

/** What a folder holds. One that cannot be listed holds nothing for the command either. */
export function entriesOf(folder: string, budget: Budget): Dirent[] {
  budget.entries--;
  try {
    const entries = readdirSync(folder, { withFileTypes: true });
    budget.entries -= entries.length;
    return entries;
  } catch {
    return [];
  }
}

/** Joins without folding `..`, which means something else after a link. */
export const under = (folder: string, path: string): string =>
  path.startsWith('/') ? path : `${folder.endsWith('/') ? folder : `${folder}/`}${path}`;

/** The paths that a pattern matches from `folder`, spelt as the shell would, or nothing if they are too many. */
export function expandGlob(pattern: string, folder: string, hidden: boolean, budget: Budget): string[] | undefined {
  const segments = pattern.split('/');
  let found = [''];
  for (const [index, segment] of segments.entries()) {
    const last = index === segments.length - 1;
    const slash = last ? '' : '/';
    budget.spend(1, found.length * segment.length);
    if (!hasWildcard(segment)) {
      found = found.map((path) => path + unescaped(segment) + slash);
      if (last) found = found.filter((path) => existsSync(under(folder, path)));
      continue;
    }
    const matches = nameMatcher(segment);
    const showsHidden = hidden || /^\\?\./.test(segment);
    // `**` goes down any number of folders in zsh, and in bash on request.
    const descends = segment === '**';
    const parents = [...found];
    found = descends && !last ? found : [];
    for (const parent of parents) {
      if (budget.entries < 0) return undefined;
      for (const entry of entriesOf(under(folder, parent), budget)) {
        if ((entry.name.startsWith('.') && !showsHidden) || (!last && entry.isFile()) || !matches(entry.name)) continue;
        found.push(parent + entry.name + slash);
        if (descends && entry.isDirectory()) parents.push(`${parent}${entry.name}/`);
      }
    }
  }
  return found.length > MAX_LIST_LENGTH ? undefined : found.sort();
}

/** The folder at which a pattern's wildcards start. */
export function fixedFolder(pattern: string): string {
  const segments = pattern.split('/');
  const fixed = segments.slice(0, segments.findIndex(hasWildcard));
  return fixed.length === 0 ? '.' : unescaped(`${fixed.join('/')}/`);
}
