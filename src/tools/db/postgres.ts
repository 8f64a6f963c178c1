import pg from 'pg';
import { messageOf, UncertainError } from '../../base/errors.js';
import { Pool } from '../../store/postgres/pool.js';
import { OWN_STORE, RowCollector, STORE_MARK } from './rows.js';
import { type Caps, type Database, isRestricted, type Result, type Statement, type Target } from './types.js';

const MAX_CONNECTIONS = 4;
/** How long past the server's own time-out we wait for it to say so. */
const GRACE_MS = 1000;
/** The driver holds a whole row in memory before we see it, so the bytes on the wire are capped as well. */
const WIRE_SLACK_BYTES = 1_000_000;

const { BOOL, INT2, INT4, FLOAT4, FLOAT8, JSON: JSON_TEXT, JSONB } = pg.types.builtins;
const JSON_TYPES = new Set<number>([BOOL, INT2, INT4, FLOAT4, FLOAT8, JSON_TEXT, JSONB]);
/** Other values keep the server's own text, so that no date shifts and no decimal is rounded. */
const types = {
  getTypeParser: (oid: number) => (JSON_TYPES.has(oid) ? pg.types.getTypeParser(oid) : String),
} as pg.CustomTypesConfig;

const STORE_IN_REACH = `
  SELECT 1 FROM pg_catalog.pg_indexes JOIN pg_catalog.pg_namespace space ON nspname = schemaname
  WHERE tablename = '${STORE_MARK.table}' AND indexname = '${STORE_MARK.index}'
    AND pg_catalog.has_schema_privilege(space.oid, 'USAGE')
    AND EXISTS (SELECT 1 FROM pg_catalog.pg_class WHERE relnamespace = space.oid AND relkind = 'r'
      AND relname IN ('${STORE_MARK.table}', 'records')
      AND pg_catalog.has_table_privilege(oid, 'SELECT, INSERT, UPDATE, DELETE, TRUNCATE'))`;

const CURRENT_ROLE = `
  SELECT rolname::text AS name, rolsuper OR rolbypassrls AS unconfined FROM pg_catalog.pg_roles WHERE rolname = current_user`;

/** Gives the open transaction the tenant's role and settings. */
async function restrict(client: pg.PoolClient, { settings = {} }: Target): Promise<void> {
  const calls = Object.entries(settings).map(
    ([key, value]) => `pg_catalog.set_config(${pg.escapeLiteral(key)}, ${pg.escapeLiteral(value)}, true)`,
  );
  const results = await client.query(`SELECT ${calls.join(', ')}; ${CURRENT_ROLE}`);
  const { name, unconfined } = [results].flat().at(-1)?.rows[0] ?? {};
  // The server cuts a long name short, and takes `none` for the role that logged in.
  if (name !== (settings.role ?? name)) throw new Error(`There is no database role \`${settings.role}\`.`);
  if (unconfined)
    throw new Error(`The database role \`${name}\` bypasses row-level security, so it cannot keep tenants apart.`);
}

async function prepare(client: pg.PoolClient, statement: Statement, caps: Caps): Promise<void> {
  // Strings must end where the gate's parser took them to end. A setting that outlived the transaction would reach a
  // pooler's other clients.
  const settings = `SET LOCAL statement_timeout = ${caps.timeoutMs}; SET LOCAL standard_conforming_strings = on;`;
  const begin = `BEGIN ${statement.readOnly ? 'READ ONLY' : ''}; ${settings}`;
  const restricted = isRestricted(statement);
  if (restricted) await client.query(begin).then(() => restrict(client, statement));
  const results = await client.query(restricted ? STORE_IN_REACH : `${begin} ${STORE_IN_REACH}`);
  if ([results].flat().at(-1)?.rowCount) throw new Error(`${OWN_STORE} Use another database, or a role without it.`);
}

/** Resolves early, with the statement still running, when a read passes a cap. */
function stream(client: pg.PoolClient, { sql, params, readOnly }: Statement, caps: Caps): Promise<Result> {
  const socket = client.connection.stream;
  const rows = new RowCollector(caps);
  // The extended protocol takes one statement only, so nothing can end the read-only transaction and go on.
  const config = { text: sql, values: [...params], rowMode: 'array', queryMode: 'extended', types };
  return new Promise((resolve, reject) => {
    let received = 0;
    const count = (chunk: Buffer): void => {
      received += chunk.length;
      if (received > caps.maxBytes * 4 + WIRE_SLACK_BYTES) resolve(rows.result(true));
    };
    if (readOnly) socket.on('data', count);
    const query = client.query(new pg.Query(config));
    query.on('row', (values, result) => {
      if (!rows.add(values, result?.fields ?? []) && readOnly) resolve(rows.result());
    });
    query.on('error', reject);
    query.on('end', ({ fields, rowCount }) => {
      socket.off('data', count);
      resolve(readOnly ? rows.result() : { ...(fields.length > 0 && rows.result()), changed: rowCount ?? 0 });
    });
  });
}

/** `VACUUM`, `CREATE INDEX CONCURRENTLY` and a procedure that commits cannot run inside a transaction. */
const NEEDS_OWN_TRANSACTION = new Set(['25001', '2D000']);

async function write(client: pg.PoolClient, statement: Statement, caps: Caps): Promise<Result> {
  try {
    const result = await stream(client, statement, caps);
    await client.query('COMMIT');
    return result;
  } catch (error) {
    // Outside the transaction, it would run without the tenant's role and settings.
    if (isRestricted(statement) || !NEEDS_OWN_TRANSACTION.has((error as pg.DatabaseError).code ?? '')) throw error;
    const results = await client.query('ROLLBACK; SHOW standard_conforming_strings');
    if ([results].flat().at(-1)?.rows[0].standard_conforming_strings !== 'on') throw error;
    // Part of such a statement can commit before the rest fails.
    return stream(client, statement, caps).catch((cause) => Promise.reject(new Error(messageOf(cause))));
  }
}

/** Only an ordinary error from the server proves that a write did not commit. */
const wasRolledBack = (error: unknown): boolean =>
  error instanceof pg.DatabaseError && error.severity !== 'FATAL' && !/^(08|57P|40003)/.test(error.code ?? '08');

export function openPostgres(caps: Caps): Database {
  const pools = new Map<string, Pool>();
  function poolFor(url: string): Pool {
    const pool = pools.get(url) ?? new Pool(url, { max: MAX_CONNECTIONS, connectionTimeoutMillis: caps.timeoutMs });
    pools.set(url, pool);
    return pool;
  }

  return {
    async run(statement, signal) {
      const client = await poolFor(statement.database).connect();
      const hangUp = (): void => void client.connection.stream.destroy();
      const timer = setTimeout(hangUp, caps.timeoutMs + GRACE_MS);
      signal.addEventListener('abort', hangUp);
      let sent = false;
      let reusable = false;
      try {
        signal.throwIfAborted();
        await prepare(client, statement, caps);
        sent = true;
        const result = await (statement.readOnly ? stream : write)(client, statement, caps);
        // A write may leave settings or a transaction behind, so only a finished read returns its connection to the pool.
        if (statement.readOnly && !result.truncated) reusable = Boolean(await client.query('ROLLBACK'));
        return result;
      } catch (error) {
        if (!sent || statement.readOnly || wasRolledBack(error)) throw error;
        throw new UncertainError(`The statement was sent and may have committed: ${messageOf(error)}`);
      } finally {
        clearTimeout(timer);
        signal.removeEventListener('abort', hangUp);
        client.release(!reusable);
      }
    },
    close: async () => void (await Promise.all([...pools.values()].map((pool) => pool.end()))),
  };
}
