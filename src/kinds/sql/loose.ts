import { init, Parser } from '@guanmingchiu/sqlparser-ts';
import { messageOf } from '../../base/errors.js';
import { explained, headOf, nameAt, readCommand } from './commands.js';
import { Facts, type Walker } from './facts.js';
import { walkTree } from './loose-tree.js';
import { checkSize, repeatedInserts, withoutRepeats } from './size.js';
import { type LooseDialect, render, statementsIn, type Token } from './tokens.js';
import type { Node } from './tree.js';

const MAX_STATEMENTS = 50_000;
const KEEPS_DATA = /^(INDEX|KEY|PRIMARY|FOREIGN|CONSTRAINT|CHECK|DEFAULT|NOT)$/;

/** Clauses that are recognised by a reserved word, so that they count even where the parser does not know their form. */
function noteClauses(statement: readonly Token[], facts: Facts): void {
  const verb = statement[0]?.key;
  statement.forEach(({ key }, at) => {
    const next = statement[at + 1]?.key ?? '';
    if (key === 'INTO' && /^(OUTFILE|DUMPFILE)$/.test(next)) facts.note('server_files', `INTO ${next}`);
    else if (key === 'INTO' || key === ':=' || (key === 'LOCK' && next === 'IN')) facts.raise('write');
    else if (key === 'FOR' && (next === 'UPDATE' || next === 'SHARE')) facts.raise('write');
    // The parser takes this for a column's definition.
    else if (verb === 'CREATE' && key === '(' && next === 'LIKE' && statement[at + 2]?.key !== '(') {
      facts.tables.add(nameAt(statement, at + 2));
    } else if (verb === 'ALTER' && (key === 'DROP' || key === 'TRUNCATE') && !KEEPS_DATA.test(next)) {
      facts.note('data_loss', `ALTER with ${key}`);
    }
  });
}

function parse(statement: readonly Token[], dialect: LooseDialect): Node[] {
  checkSize(statement);
  try {
    return Parser.parse(render(statement, false), dialect) as Node[];
  } catch {
    return Parser.parse(render(statement, true), dialect) as Node[];
  }
}

function walkStatement(statement: readonly Token[], dialect: LooseDialect, facts: Facts): void {
  if (readCommand(statement, facts)) return;
  noteClauses(statement, facts);
  try {
    for (const tree of parse(statement, dialect)) walkTree(tree, dialect, facts);
  } catch (error) {
    // The parser's positions are in the rendered text, not in the caller's.
    facts.note('unparsed', messageOf(error).replace(/^sql parser error: | at Line: \d+, Column: \d+$/g, ''));
    if (/^(DELETE|UPDATE)\b/.test(headOf(statement))) facts.raise('destructive');
  }
}

/** Where a value is expected, SQLite takes a double-quoted name that matches no column for a string. */
function noteLiterals(statement: readonly Token[], facts: Facts): void {
  let inValues = false;
  statement.forEach(({ type, text, key }, at) => {
    inValues = key === 'VALUES' || key === 'IN' || (inValues && type !== 'word') || (inValues && key === 'NULL');
    const asValue = (inValues || statement[at - 1]?.key === '=') && statement[at + 1]?.key !== '.';
    if (text !== '' && (type === 'string' || (type === 'name' && asValue))) facts.literals.add(text);
  });
}

/** SQLite and MySQL share a parser. */
export async function looseWalker(dialect: LooseDialect): Promise<Walker> {
  await init();
  return (text, facts) => {
    const isRepeat = repeatedInserts();
    let count = 0;
    for (const { tokens, conditional } of statementsIn(text, dialect)) {
      if (conditional) facts.note('opaque', '/*! */');
      if (tokens.length === 0) continue;
      if (++count > MAX_STATEMENTS) throw new Error(`it has more than ${MAX_STATEMENTS} statements`);
      noteLiterals(tokens, facts);
      const statement = withoutRepeats(tokens);
      const plan = explained(statement);
      if (plan && !plan.runs) notePlanned(plan.inner, dialect, facts);
      else if (!isRepeat(statement)) walkStatement(plan?.inner ?? statement, dialect, facts);
    }
  };
}

/** A statement that is only planned changes nothing, but the planner may call its functions. */
function notePlanned(statement: readonly Token[], dialect: LooseDialect, facts: Facts): void {
  const planned = new Facts();
  walkStatement(statement, dialect, planned);
  for (const table of planned.tables) facts.tables.add(table);
  for (const name of planned.functions) facts.functions.add(name);
  const problem = planned.concerns.get('unparsed');
  if (problem !== undefined) facts.note('unparsed', problem);
}
