import { readFileSync, statSync } from 'node:fs';
import { parseEnv } from 'node:util';

const MAX_BYTES = 1024 * 1024;
const VARIABLE = /^[A-Za-z_][\w.-]{0,63}$/;
const SHOWN_NAMES = 60;

/** The variables that an environment file sets. Anything but a small, readable, regular file sets none. */
export function readEnvFile(file: string): [name: string, value: string][] {
  try {
    const stats = statSync(file);
    if (!stats.isFile() || stats.size > MAX_BYTES) return [];
    const variables = Object.entries(parseEnv(new TextDecoder().decode(readFileSync(file))));
    return variables.flatMap(([name, value = '']) => (VARIABLE.test(name) ? [[name, value]] : []));
  } catch {
    return [];
  }
}

/** The names alone, to show in place of the file. A line of an unquoted key can parse as a name, so mixed case is left out. */
export const variableNames = (file: string): string[] =>
  readEnvFile(file)
    .map(([name]) => name)
    .filter((name) => name === name.toUpperCase() || name === name.toLowerCase() || name.includes('_'))
    .slice(0, SHOWN_NAMES);
