import { messageOf } from '../../base/errors.js';
import type { Objection } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import { wildcardMatcher } from '../../base/wildcard.js';
import type { SqlSettings } from '../../policy/schema/sql.js';
import type { Dialect, Reading } from '../types.js';
import { type Concern, Facts, type Walker } from './facts.js';

export type SqlKind = ReturnType<typeof createSqlKind>;

interface Engine {
  readonly walk: Walker;
  readonly isHarmless: (name: string) => boolean;
  readonly writes: RegExp;
}

const MAX_LENGTH = 1_000_000;

const MESSAGES: Readonly<Record<Concern, (detail: string) => string>> = {
  drop: (what) => `${what} destroys all the data in what it names (\`sql.drop\`).`,
  unconditional: (verb) =>
    `${verb} has no condition that picks rows. One such as \`WHERE id = 7\` is an ordinary write.`,
  data_loss: (what) => `${what} removes a part of the database for good.`,
  server_files: (what) => `${what} reaches files or programs on the database's machine.`,
  opaque: (what) => `\`${what}\` is neither a query nor an ordinary change of rows or tables.`,
  unparsed: (why) => `The SQL could not be parsed, so what it does is unknown: ${why}.`,
};

const engines: Partial<Record<Dialect, Promise<Engine>>> = {};

async function load(dialect: Dialect): Promise<Engine> {
  const { harmlessFunctions, WRITING_FUNCTION } = await import('./functions.js');
  const walk =
    dialect === 'postgres'
      ? await (await import('./postgres.js')).loadPostgres()
      : await (await import('./loose.js')).looseWalker(dialect);
  return { walk, isHarmless: wildcardMatcher(harmlessFunctions(dialect)), writes: WRITING_FUNCTION };
}

function gather(text: string, walk: Walker): Facts {
  const facts = new Facts();
  if (text.length > MAX_LENGTH) facts.note('unparsed', `it is longer than ${MAX_LENGTH} characters`);
  // A parser written in C stops at a NUL, where a driver may not.
  else if (text.includes('\0')) facts.note('unparsed', 'it holds a NUL character');
  else {
    try {
      walk(text.replace(/^\ufeff/, ''), facts);
    } catch (error) {
      facts.note('unparsed', messageOf(error));
    }
  }
  return facts;
}

const lowerCase = (names: readonly string[] = []): string[] => names.map((name) => name.toLowerCase());
const shown = (text: string): string => visible(text.slice(0, 200));
const listed = (names: readonly string[]): string =>
  names
    .slice(0, 20)
    .map((name) => `\`${shown(name)}\``)
    .join(', ');

export function createSqlKind(settings: SqlSettings = {}) {
  const { tables = [] } = settings;
  const isOwnRead = wildcardMatcher(lowerCase(settings.readFunctions));
  const isListed = wildcardMatcher(lowerCase(tables).map((name) => name.replace(/^(public|main)\./, '')));

  function functionObjection(facts: Facts, { isHarmless, writes }: Engine): Objection[] {
    const others = [...facts.functions]
      .map((name) => name.replace(/^pg_catalog\./, ''))
      .filter((name) => !(isHarmless(name) && !name.includes('.')) && !isOwnRead(name));
    if (others.length > 0) facts.raise('write');
    const unknown = others.filter((name) => !writes.test(name));
    if (unknown.length === 0) return [];
    const message = `Not known to be harmless (\`sql.readFunctions\`): ${listed(unknown)}.`;
    return [{ code: 'sql_function', risk: 'high', message }];
  }

  function tableObjection(facts: Facts): Objection[] {
    if (tables.length === 0) return [];
    const unlisted = [...facts.tables].filter((name) => !isListed(name.replace(/^(public|main)\./, '')));
    if (unlisted.length === 0) return [];
    const message = `Not in \`sql.tables\`: ${listed(unlisted)}. Accepted: ${listed(tables)}.`;
    return [{ code: 'sql_table', risk: 'critical', message }];
  }

  return {
    /** Text that cannot be parsed gives a reading that asks. */
    async read(value: string, dialect: Dialect): Promise<Reading> {
      engines[dialect] ??= load(dialect);
      const engine = await engines[dialect];
      const facts = gather(value, engine.walk);
      const objections = [...facts.concerns].map(
        ([concern, detail]): Objection => ({
          code: `sql_${concern}`,
          risk: concern === 'drop' && settings.drop !== 'ask' ? 'critical' : 'high',
          message: MESSAGES[concern](shown(detail)),
        }),
      );
      objections.push(...functionObjection(facts, engine), ...tableObjection(facts));
      const { effect } = facts;
      return effect === 'read' ? { effect, objections } : { effect, objections, literals: [...facts.literals] };
    },
  };
}
