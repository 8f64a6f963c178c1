import { REBUILT_UNASKED } from '../sql.js';
import { TABLES } from '../table-walk.js';
import { type Connection, Server, sqlState } from './server.js';

const LOCK_NOT_AVAILABLE = '55P03';
/** A larger table is still quick to rebuild if pruning has left no more rows than this. */
const FEW_ROWS = 50_000;

/** Calls would queue behind a rebuild that waits for a backup or a long query. */
async function isFree(connection: Connection, table: string): Promise<boolean> {
  try {
    await connection.query(`BEGIN; SET LOCAL lock_timeout = '1s'; LOCK ${table}`);
    return true;
  } catch (error) {
    if (sqlState(error) !== LOCK_NOT_AVAILABLE) throw error;
    return false;
  } finally {
    await connection.query('ROLLBACK');
  }
}

/**
 * Says whether every table was rebuilt. Only that clears old rows from a table's files, and it blocks the table, so a
 * large one is only vacuumed: its space is then used again.
 */
export async function compact(url: string, always: boolean): Promise<boolean> {
  const server = new Server(url, { query_timeout: undefined });
  let rebuiltAll = true;
  try {
    for (const table of Object.keys(TABLES)) {
      await server.use(async (connection) => {
        await connection.query(`VACUUM ${table}`);
        const size = `SELECT pg_total_relation_size(oid) AS bytes, reltuples FROM pg_class WHERE oid = '${table}'::regclass`;
        const [{ bytes, reltuples }] = (await connection.query(size)).rows;
        const isSmall = bytes <= REBUILT_UNASKED * (reltuples <= FEW_ROWS ? 4 : 1);
        if (always || (isSmall && (await isFree(connection, table)))) {
          await connection.query(`VACUUM FULL ${table}`);
        } else rebuiltAll = false;
      });
    }
    // Sample values that the planner took before the schema told it not to. Only the database's owner may clear them.
    if (rebuiltAll) await server.use((connection) => connection.query('VACUUM (FULL, SKIP_LOCKED) pg_statistic'));
    return rebuiltAll;
  } finally {
    await server.close();
  }
}
