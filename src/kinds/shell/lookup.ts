import type { ShellSettings } from '../../policy/schema/shell.js';
import type { Arg } from './arg.js';
import { BUILTINS } from './programs/builtins.js';
import { CLOUD } from './programs/cloud.js';
import { CONTAINERS } from './programs/containers.js';
import { DATABASES } from './programs/databases.js';
import { DEVELOPMENT } from './programs/development.js';
import { FILES } from './programs/files.js';
import { GIT } from './programs/git.js';
import { LAUNCHERS } from './programs/launchers.js';
import { MIGRATIONS } from './programs/migrations.js';
import { NETWORK } from './programs/network.js';
import { PACKAGES } from './programs/packages.js';
import { SECRET_STORES } from './programs/secrets.js';
import { SYSTEM } from './programs/system.js';
import { TEXT_TOOLS } from './programs/text.js';
import type { Program, Table } from './types.js';

export const TABLES: readonly Table[] = [
  BUILTINS,
  TEXT_TOOLS,
  FILES,
  GIT,
  LAUNCHERS,
  PACKAGES,
  DEVELOPMENT,
  NETWORK,
  SYSTEM,
  CONTAINERS,
  DATABASES,
  MIGRATIONS,
  CLOUD,
  SECRET_STORES,
];

const indexes = new Map<Table, Map<string, Program>>();

export function entryOf(table: Table, name: string): Program | undefined {
  let index = indexes.get(table);
  if (!index) {
    index = new Map();
    for (const [names, program] of Object.entries(table)) for (const one of names.split(' ')) index.set(one, program);
    indexes.set(table, index);
  }
  return index.get(name);
}

export const builtIn = (name: string): Program | undefined => TABLES.map((table) => entryOf(table, name)).find(Boolean);

const MAX_DECLARED_WORDS = 8;

/** The policy's longest entry for the words that a command starts with. */
export function declared(first: string, args: readonly Arg[], { programs }: ShellSettings) {
  if (!programs) return undefined;
  for (let words = Math.min(args.length + 1, MAX_DECLARED_WORDS); words > 0; words--) {
    const name = [first, ...args.slice(0, words - 1).map(({ text }) => text.replaceAll(' ', '\0'))].join(' ');
    const entry = Object.hasOwn(programs, name) ? programs[name] : undefined;
    if (!entry) continue;
    const { effect, operands, valueFlags, writeFlags, destructiveFlags, network } = entry;
    const program: Program = {
      is: effect === 'critical' ? 'destructive' : effect,
      network,
      valued: valueFlags?.join(' '),
      when: { write: writeFlags?.join(' '), destructive: destructiveFlags?.join(' ') },
      ...(operands === 'command' ? { wraps: 0 } : { operands }),
    };
    return { name, words, program, isForbidden: effect === 'critical' };
  }
  return undefined;
}
