import { isNeverPathName, isPathName } from '../../labels/arguments.js';
import { MAX_PATH_LENGTH } from './locate.js';

const ROOTED = /^(\/|(~|\.\.?|[a-z]:)[/\\]|file:\/|\\\\)/i;

/** `maybe`: it could as well be a route, a selector or a sentence, so it counts only if such a file exists. */
export interface PlainPath {
  readonly value: string;
  readonly certainty: 'sure' | 'maybe';
}

function certaintyOf(name: string, value: string): PlainPath['certainty'] | undefined {
  if (value === '' || value.length > MAX_PATH_LENGTH || isNeverPathName(name)) return undefined;
  const isNamed = isPathName(name);
  if (!isNamed && value[0] !== '.' && !value.includes('/')) return undefined;
  if (value.includes('\n')) return undefined;
  const rooted = ROOTED.test(value);
  if (!rooted && value.includes('://')) return undefined;
  if (!isNamed && /\s/.test(value)) return rooted ? 'maybe' : undefined;
  if (!isNamed && !value.includes('/') && !value.startsWith('.env')) return 'maybe';
  return /(^|\/)(password|secret|credential)s?\/?$/i.test(value) ? 'maybe' : 'sure';
}

/** The strings, at any depth, that are paths by their name or their look. A list's items go by the list's name. */
export function plainPaths(args: unknown, platform = process.platform): PlainPath[] {
  const found: PlainPath[] = [];
  const queue: [name: string, value: unknown][] = [['', args]];
  for (const [name, value] of queue) {
    if (typeof value === 'string') {
      const certainty = certaintyOf(name, platform === 'win32' ? value.replaceAll('\\', '/') : value);
      if (certainty) found.push({ value, certainty });
    } else if (typeof value === 'object' && value !== null) {
      for (const [key, item] of Object.entries(value)) queue.push([Array.isArray(value) ? name : key, item]);
    }
  }
  return found;
}
