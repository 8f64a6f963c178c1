import { mongo, otherSql, redis, sqlClient, sqlite, useServer } from '../examine/databases.js';
import type { Table } from '../types.js';
import { DESTROYS, SHOWS } from './common.js';

const POSTGRES = '-h --host -p --port -U --username -d --dbname';
const MYSQL = '-h --host -P --port -u --user -D --database -S --socket';

export const DATABASES: Table = {
  'psql pgcli': {
    is: 'read',
    valued: `${POSTGRES} -c --command -v --set --variable -P --pset -F --field-separator -R`,
    values: { run: '-f --file', write: '-o --output -L --log-file' },
    examine: sqlClient('postgres', '-c --command'),
  },
  'mysql mariadb mycli': {
    is: 'read',
    valued: `${MYSQL} -e --execute`,
    attached: '-p',
    values: { write: '--tee', script: '--pager', mysql: '--init-command' },
    examine: sqlClient('mysql', '-e --execute'),
  },
  'sqlite3 sqlite': {
    is: 'read',
    singleDash: true,
    valued: '-cmd -separator -newline -nullvalue',
    values: { run: '-init' },
    when: { write: '-A -append' },
    examine: sqlite,
  },
  duckdb: { singleDash: true, valued: '-cmd -c', values: { run: '-init -f' }, examine: otherSql('-c -cmd', 1) },
  'clickhouse-client cqlsh sqlcmd snowsql trino usql cockroach': {
    valued: '-h --host -u --user -d --database -q -Q --query -e --execute -c',
    examine: otherSql('-q -Q --query -e --execute -c'),
  },
  'pg_dump pg_dumpall': { valued: `${POSTGRES} -t -T -n -F -j`, values: { write: '-f --file' }, examine: useServer },
  pg_restore: { valued: POSTGRES, when: { destructive: '-c --clean' }, operands: 'read', examine: useServer },
  'createdb createuser vacuumdb reindexdb pg_isready': { valued: POSTGRES, examine: useServer },
  'dropdb dropuser pg_dropcluster pg_resetwal': { is: 'destructive', valued: POSTGRES, examine: useServer },
  mysqldump: { valued: MYSQL, attached: '-p', values: { write: '-r --result-file' }, examine: useServer },
  mysqladmin: {
    valued: MYSQL,
    attached: '-p',
    commands: { 'status ping version processlist': SHOWS, 'drop shutdown': DESTROYS },
    examine: useServer,
  },
  'redis-cli valkey-cli': {
    is: 'read',
    valued: '-h -p -a -n -u --user --pass --pattern',
    only: '--scan --raw --tls -c',
    examine: redis,
  },
  'mongo mongosh': { valued: '--eval --host --port -u -p', examine: mongo },
  mongorestore: { valued: '--host --uri', when: { destructive: '--drop' }, examine: useServer },
};
