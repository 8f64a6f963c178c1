import pg from 'pg';
import { GateError, messageOf } from '../../base/errors.js';
import { noStore, tooNew, unavailable } from '../errors.js';
import { MIGRATIONS } from './schema.js';
import { type Connection, locationOf, Server, sqlState } from './server.js';

const NO_PRIVILEGE = '42501';
const NAME_TAKEN = '42P07';

const BEGIN = `BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = '10s';
  SELECT pg_advisory_xact_lock(hashtextextended('gatelatch-migration', 0))`;

interface Found {
  readonly schema: string;
  readonly version: number;
}

async function inspect(connection: Connection, location: string): Promise<Found> {
  const { rows } = await connection.query(`SELECT current_schema() AS schema, getdatabaseencoding() AS encoding,
    EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema() AND tablename = 'gatelatch_schema') AS present`);
  const { schema, encoding, present } = rows[0];
  if (encoding !== 'UTF8') {
    throw new GateError(
      'store_invalid',
      `the database \`${location}\` is in ${encoding}: create it with ENCODING 'UTF8'`,
    );
  }
  if (!present) return { schema: schema ?? 'public', version: 0 };
  const { version } = (await connection.query('SELECT max(version) AS version FROM gatelatch_schema')).rows[0];
  if (version > MIGRATIONS.length) throw tooNew(location, version, MIGRATIONS.length);
  return { schema, version };
}

async function upgrade(connection: Connection, location: string): Promise<void> {
  await connection.query(BEGIN);
  const { schema, version } = await inspect(connection, location);
  // The functions keep this path. With pg_temp last, no temporary table can stand in for one of ours.
  await connection.query(`SET LOCAL search_path = ${pg.escapeIdentifier(schema)}, pg_temp`);
  if (version === 0) await connection.query('CREATE TABLE gatelatch_schema (version integer PRIMARY KEY)');
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index >= version) await connection.query(`${migration}; INSERT INTO gatelatch_schema VALUES (${index + 1})`);
  }
  await connection.query('COMMIT');
}

function explained(location: string, error: unknown): GateError {
  const refusal = (code: string, advice: string): GateError =>
    new GateError(code, `the store \`${location}\` cannot be set up (${messageOf(error)}): ${advice}`, {
      cause: error,
    });
  if (sqlState(error) === NO_PRIVILEGE) {
    return refusal('store_not_migrated', 'run `gatelatch migrate --runtime-role ROLE` as the owner of the database');
  }
  if (sqlState(error) === NAME_TAKEN) return refusal('store_invalid', 'give gatelatch a database or schema of its own');
  return unavailable(location, error);
}

/** Returns the schema that holds the tables. Nodes that start together take turns; an up-to-date one takes no lock. */
export async function migrate(server: Server, location: string, mustExist: boolean): Promise<string> {
  const upToDate = async (connection: Connection): Promise<string> => {
    try {
      const { schema, version } = await inspect(connection, location);
      if (version === 0 && mustExist) throw noStore(location);
      if (version < MIGRATIONS.length) await upgrade(connection, location);
      return schema;
    } catch (error) {
      throw explained(location, error);
    }
  };
  // A role that may not connect gets the same SQLSTATE as one that may not create tables, and no migration mends that.
  return server.use(upToDate).catch((error) => {
    throw unavailable(location, error);
  });
}

/** Lets `role` run a gate. It can add to the log, and can neither change it nor lift a trigger or a policy. */
export async function grantRuntime(url: string, role: string): Promise<void> {
  const location = locationOf(url);
  const server = new Server(url);
  const grantee = pg.escapeIdentifier(role);
  try {
    await server.use(async (connection) => {
      await connection.query(BEGIN);
      const { schema } = await inspect(connection, location);
      const owns = `SELECT pg_has_role($1, relowner, 'MEMBER') OR rolbypassrls AS strong, pg_has_role(relowner, 'USAGE') AS owner
        FROM pg_class, pg_roles WHERE pg_class.oid = 'audit_log'::regclass AND rolname = $1`;
      const [found] = (await connection.query(owns, [role])).rows;
      if (!found) throw new GateError('store_invalid', `there is no role \`${role}\`: create it first`);
      if (!found.owner) throw new GateError('store_invalid', 'only the role that owns the tables can grant their use');
      if (found.strong) {
        throw new GateError(
          'store_invalid',
          `\`${role}\` owns the tables or bypasses their security: name a plain role`,
        );
      }
      await connection.query(`GRANT USAGE ON SCHEMA ${pg.escapeIdentifier(schema)} TO ${grantee};
        GRANT SELECT ON gatelatch_schema TO ${grantee};
        GRANT SELECT, INSERT ON audit_log TO ${grantee};
        GRANT SELECT, INSERT, DELETE ON events TO ${grantee};
        GRANT SELECT, INSERT, UPDATE, DELETE ON records TO ${grantee};
        COMMIT`);
    });
  } catch (error) {
    throw unavailable(location, error);
  } finally {
    await server.close();
  }
}
