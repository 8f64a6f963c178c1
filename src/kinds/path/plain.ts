import { MAX_PATH_LENGTH } from './locate.js';

type Role = 'path' | 'text' | 'other';

// Both are matched against the end of a name in snake_case.
const PATH_NAME =
  /(path|filename|file_name|dir|directory|directorie|folder|(?<!pro)file)s?$|^(cwd|src|dst|dest|source|destination|target|attachment)s?$/;
const TEXT_NAME =
  /(^|_)(q|query|querie|pattern|regex|glob|search|keyword|term|content|text|body|message|prompt|description|title|comment|note|string|str|exclude|ignore|line|json_?path|xpath)s?$/;
const ROOTED = /^(\/|~\/|\.\.?\/|file:\/|[a-z]:\\)/i;
const MAX_REMEMBERED_NAMES = 2000;

const roles = new Map<string, Role>();

function roleOf(name: string): Role {
  let role = roles.get(name);
  if (role) return role;
  const words = name.replace(/(?<=[a-z])(?=[A-Z])|[- ]/g, '_').toLowerCase();
  role = TEXT_NAME.test(words) ? 'text' : PATH_NAME.test(words) ? 'path' : 'other';
  if (name.length <= 64 && roles.size < MAX_REMEMBERED_NAMES) roles.set(name, role);
  return role;
}

/** `maybe`: it could as well be a route, a selector or a sentence, so it counts only if such a file exists. */
export interface PlainPath {
  readonly value: string;
  readonly certainty: 'sure' | 'maybe';
}

function certaintyOf(name: string, value: string): PlainPath['certainty'] | undefined {
  if (value === '' || value.length > MAX_PATH_LENGTH) return undefined;
  const role = roleOf(name);
  if (role === 'text') return undefined;
  if (role === 'other' && value[0] !== '.' && !value.includes('/')) return undefined;
  if (value.includes('\n')) return undefined;
  const rooted = ROOTED.test(value);
  if (!rooted && value.includes('://')) return undefined;
  if (role === 'other' && /\s/.test(value)) return rooted ? 'maybe' : undefined;
  if (role === 'other' && !value.includes('/') && !value.startsWith('.env')) return 'maybe';
  return /(^|\/)(password|secret|credential)s?\/?$/i.test(value) ? 'maybe' : 'sure';
}

/** The strings, at any depth, that are paths by their name or their look. A list's items go by the list's name. */
export function plainPaths(args: unknown): PlainPath[] {
  const found: PlainPath[] = [];
  const values = [args];
  const names = [''];
  const visit = (name: string, value: unknown): void => {
    if (typeof value === 'string') {
      const certainty = certaintyOf(name, value);
      if (certainty) found.push({ value, certainty });
    } else if (typeof value === 'object' && value !== null) {
      values.push(value);
      names.push(name);
    }
  };
  for (let name = names.pop(); name !== undefined; name = names.pop()) {
    const holder = values.pop() as Record<string, unknown>;
    if (Array.isArray(holder)) for (const item of holder) visit(name, item);
    else for (const key in holder) visit(key, holder[key]);
  }
  return found;
}
