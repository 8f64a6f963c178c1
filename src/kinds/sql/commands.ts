// Statements of SQLite and MySQL that can be classified by their first words.
import type { Facts } from './facts.js';
import type { Token } from './tokens.js';
import { qualified, wordSet } from './tree.js';

/** Pragmas whose argument names something to look at. */
const INSPECTING_PRAGMAS = wordSet(`
  table_info table_xinfo table_list index_info index_xinfo index_list foreign_key_list foreign_key_check
  integrity_check quick_check`);
/** Pragmas that only report when they are given no value. */
const REPORTING_PRAGMAS = wordSet(`
  application_id auto_vacuum automatic_index busy_timeout cache_size collation_list compile_options data_version
  database_list defer_foreign_keys encoding foreign_keys freelist_count function_list journal_mode journal_size_limit
  locking_mode max_page_count mmap_size module_list page_count page_size pragma_list query_only recursive_triggers
  schema_version secure_delete synchronous temp_store user_version wal_autocheckpoint`);
const PLAIN_WRITES = wordSet('BEGIN COMMIT END ROLLBACK SAVEPOINT RELEASE VACUUM ANALYZE REINDEX OPTIMIZE');
const PARSED = wordSet('SELECT WITH VALUES ( INSERT REPLACE UPDATE DELETE CREATE ALTER');
const EXPLAIN_OPTIONS = wordSet('QUERY PLAN ANALYZE EXTENDED PARTITIONS FORMAT = JSON TREE TRADITIONAL');
const BEFORE_TABLE_NAME = wordSet('TEMPORARY TABLE TABLES VIEW IF EXISTS ,');
const ROUTINE = /^CREATE (?:(?!TABLE |VIEW |INDEX )\S* )*?(TRIGGER|PROCEDURE|FUNCTION|EVENT|USER|ROLE|VIRTUAL)\b/;

export const headOf = (statement: readonly Token[]): string =>
  statement
    .slice(0, 12)
    .map(({ key }) => key)
    .join(' ');

/** The statement that an EXPLAIN is about, and whether it also runs. */
export function explained(statement: readonly Token[]): { inner: Token[]; runs: boolean } | undefined {
  if (!/^(EXPLAIN|DESCRIBE|DESC)$/.test(statement[0]?.key ?? '')) return undefined;
  const start = statement.findIndex(({ key }, index) => index > 0 && !EXPLAIN_OPTIONS.has(key));
  if (start < 0 || !PARSED.has(statement[start]?.key ?? '')) return undefined;
  return { inner: statement.slice(start), runs: statement.slice(0, start).some(({ key }) => key === 'ANALYZE') };
}

export function nameAt(statement: readonly Token[], at: number): string {
  return qualified([statement[at]?.text, statement[at + 1]?.key === '.' ? statement[at + 2]?.text : undefined]);
}

function noteListedTables(statement: readonly Token[], facts: Facts): void {
  statement.forEach(({ key }, at) => {
    const follows = at === 1 || BEFORE_TABLE_NAME.has(statement[at - 1]?.key ?? '');
    if (follows && !BEFORE_TABLE_NAME.has(key)) facts.tables.add(nameAt(statement, at));
  });
}

function pragma(statement: readonly Token[], facts: Facts): void {
  const [name, ...rest] = statement.slice(statement[2]?.key === '.' ? 3 : 1);
  const pragmaName = name?.text.toLowerCase() ?? '';
  if (INSPECTING_PRAGMAS.has(pragmaName) || (rest.length === 0 && REPORTING_PRAGMAS.has(pragmaName))) return;
  facts.note('opaque', `PRAGMA ${pragmaName}`);
}

/** Notes what the statement does and gives true, or gives false if that takes its syntax tree. */
export function readCommand(statement: readonly Token[], facts: Facts): boolean {
  const head = headOf(statement);
  const [verb = '', object = ''] = head.split(' ', 2);
  const has = (key: string): boolean => statement.some((token) => token.key === key);
  const routine = ROUTINE.exec(head)?.[1];
  if (routine) facts.note('opaque', `CREATE ${routine}`);
  else if (/^CREATE OR REPLACE (TEMPORARY )?(TABLE|DATABASE|SCHEMA)\b/.test(head))
    facts.note('drop', 'CREATE OR REPLACE');
  else if (PARSED.has(verb)) return false;
  else if (verb === 'DROP' || verb === 'TRUNCATE') {
    const holdsData = verb === 'TRUNCATE' || /^(TABLES?|TEMPORARY|DATABASE|SCHEMA)$/.test(object);
    facts.note(holdsData ? 'drop' : 'data_loss', verb === 'DROP' ? `DROP ${object}` : verb);
    if (holdsData || object === 'VIEW') noteListedTables(statement, facts);
  } else if (verb === 'ATTACH' || (verb === 'VACUUM' && has('INTO')) || verb === 'LOAD')
    facts.note('server_files', verb);
  else if (verb === 'PRAGMA') pragma(statement, facts);
  else if (PLAIN_WRITES.has(verb) || head.startsWith('START TRANSACTION')) facts.raise('write');
  else if (/^(DESCRIBE|DESC|EXPLAIN|TABLE)$/.test(verb) && statement.length === (statement[2]?.key === '.' ? 4 : 2)) {
    facts.tables.add(nameAt(statement, 1));
  } else if (verb !== 'SHOW' || has('(') || has(':=')) facts.note('opaque', statement[0]?.text ?? '');
  return true;
}
