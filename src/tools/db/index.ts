import { resolve } from 'node:path';
import { isPostgres } from '../../base/postgres-url.js';
import { DEFAULT_TENANT, type Principal } from '../../base/types.js';
import { expandHome } from '../../base/user-home.js';
import type { CheckResult, ToolDefinition } from '../../decide/definition.js';
import { KINDS } from '../../kinds/registry.js';
import type { ArgumentReading } from '../../kinds/types.js';
import { allDatabases, databaseOf } from '../../policy/tenants.js';
import type { ToolEnvironment } from '../environment.js';
import { OWN_STORE } from './rows.js';
import { type Caps, type Database, isRestricted, type Statement, type Target } from './types.js';

type Input = Pick<Statement, 'sql'> & Partial<Pick<Statement, 'params'>>;

const SCALAR = { type: ['string', 'number', 'boolean', 'null'] };
const LIST = { type: 'array', items: SCALAR, maxItems: 32_766 };
/** Statements that the gate cannot see through. One of them could change the role or a setting. */
const UNKNOWN_EFFECT = ['sql_function', 'sql_opaque', 'sql_unparsed'];

export function dbTools(env: ToolEnvironment): Record<string, ToolDefinition> {
  const { document, folder } = env.policy;
  const { maxRows, maxBytes, timeout } = document.db ?? {};
  const caps: Caps = {
    maxRows: maxRows || 1000,
    maxBytes: maxBytes || 1_000_000,
    timeoutMs: Math.ceil((timeout || 30) * 1000),
  };
  const dialect = isPostgres(allDatabases(document)[0]) ? 'postgres' : 'sqlite';

  let opened: Promise<Database> | undefined;
  const open = async (): Promise<Database> =>
    dialect === 'postgres'
      ? (await import('./postgres.js')).openPostgres(caps)
      : (await import('./sqlite.js')).openSqlite(caps);
  env.onClose(async () => (await opened)?.close());

  /** The tenant's database, or why it has none. */
  function targetOf({ tenant = DEFAULT_TENANT }: Principal): Target | string {
    const binding = databaseOf(document, tenant);
    if (typeof binding === 'string') return binding;
    const { database, role, settings } = binding;
    if (dialect === 'sqlite') return { database: resolve(folder, expandHome(database, env.gatePaths.userHome)) };
    return { database, settings: { ...settings, ...(role && { role }) } };
  }

  function problemWith(target: Target | string, readings: readonly ArgumentReading[], readOnly: boolean) {
    if (typeof target === 'string') return target;
    const asFile = dialect === 'sqlite' ? env.path.read(target.database, 'read').objections : [];
    if (asFile.some(({ code }) => code === 'path_gate_file')) return OWN_STORE;
    const reading = readings.find(({ kind }) => KINDS[kind].code === 'statement');
    if (!reading) return 'The `sql` argument must keep its `kind: sql`.';
    if (reading.objections.some(({ code }) => code === 'sql_server_files')) {
      return 'The statement reaches files or programs beyond the database. Statements on its own tables are accepted.';
    }
    if (isRestricted(target) && reading.objections.some(({ code }) => UNKNOWN_EFFECT.includes(code))) {
      return "The statement could leave this tenant's role or settings. Queries and ordinary changes that call only known functions (`sql.readFunctions`) are accepted.";
    }
    return readOnly && reading.effect !== 'read' ? '`db_query` takes only statements that read.' : undefined;
  }

  function tool(readOnly: boolean, purpose: string): ToolDefinition<Input> {
    const placeholders = dialect === 'postgres' ? 'PostgreSQL; put $1, $2' : 'SQLite; put ?';
    return {
      description: `${purpose} The database is ${placeholders} in the SQL for each value, and the values in \`params\`.`,
      group: 'db',
      effect: readOnly ? 'read' : 'write',
      // The statement's own time-out comes first, since it can tell more.
      timeout: caps.timeoutMs / 1000 + 5,
      input: { type: 'object', properties: { sql: { type: 'string', minLength: 1 }, params: LIST }, required: ['sql'] },
      args: { sql: { kind: 'sql', dialect } },
      check(_, { readings, principal }): CheckResult {
        const reason = problemWith(targetOf(principal), readings, readOnly);
        return reason ? { ok: false, reason } : { ok: true };
      },
      async run({ sql, params = [] }, { signal, principal }) {
        const target = targetOf(principal);
        if (typeof target === 'string') throw new Error(target);
        opened ??= open();
        return (await opened).run({ ...target, sql, params, readOnly }, signal);
      },
    };
  }

  return {
    db_query: tool(true, 'Run one SQL statement that only reads, and get its rows.'),
    db_execute: tool(false, 'Run one SQL statement that changes data.'),
  };
}
