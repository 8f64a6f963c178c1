import { resolve } from 'node:path';
import type { CheckResult, ToolDefinition } from '../../decide/definition.js';
import { KINDS } from '../../kinds/registry.js';
import type { ArgumentReading } from '../../kinds/types.js';
import type { ToolEnvironment } from '../environment.js';
import { OWN_STORE } from './rows.js';
import type { Caps, Database, Statement } from './types.js';

type Input = Pick<Statement, 'sql'> & Partial<Pick<Statement, 'params'>>;

const SCALAR = { type: ['string', 'number', 'boolean', 'null'] };
const LIST = { type: 'array', items: SCALAR, maxItems: 32_766 };

export function dbTools(env: ToolEnvironment): Record<string, ToolDefinition> {
  const { database = '', maxRows, maxBytes, timeout } = env.policy.document.db ?? {};
  const caps: Caps = {
    maxRows: maxRows || 1000,
    maxBytes: maxBytes || 1_000_000,
    timeoutMs: Math.ceil((timeout || 30) * 1000),
  };
  const dialect = /^postgres(ql)?:\/\//.test(database) ? 'postgres' : 'sqlite';
  const file = resolve(env.policy.folder, database.replace(/^~(?=\/)/, env.gatePaths.userHome));

  let opened: Promise<Database> | undefined;
  const open = async (): Promise<Database> =>
    dialect === 'postgres'
      ? (await import('./postgres.js')).openPostgres(database, caps)
      : (await import('./sqlite.js')).openSqlite(file, caps);
  env.onClose(async () => (await opened)?.close());

  function problemWith(readings: readonly ArgumentReading[], readOnly: boolean): string | undefined {
    if (database === '') return 'The policy names no database (`db.database`).';
    if (dialect === 'sqlite' && env.path.read(file, 'read').objections.some(({ code }) => code === 'path_gate_file')) {
      return OWN_STORE;
    }
    const reading = readings.find(({ kind }) => KINDS[kind].code === 'statement');
    if (!reading) return 'The `sql` argument must keep its `kind: sql`.';
    if (reading.objections.some(({ code }) => code === 'sql_server_files')) {
      return 'The statement reaches files or programs beyond the database. Statements on its own tables are accepted.';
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
      check(_, { readings }): CheckResult {
        const reason = problemWith(readings, readOnly);
        return reason ? { ok: false, reason } : { ok: true };
      },
      async run({ sql, params = [] }, { signal }) {
        opened ??= open();
        return (await opened).run({ sql, params, readOnly }, signal);
      },
    };
  }

  return {
    db_query: tool(true, 'Run one SQL statement that only reads, and get its rows.'),
    db_execute: tool(false, 'Run one SQL statement that changes data.'),
  };
}
