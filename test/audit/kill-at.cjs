// Preloaded into the command. It kills the process just before its Nth step that changes a database or a file.
const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const Sqlite = require('better-sqlite3');
const pg = require('pg');

const CHANGES =
  /\b(COMMIT|INSERT INTO|UPDATE \w+ SET|DELETE FROM|ALTER TABLE|VACUUM|gatelatch_commit|wal_checkpoint)\b/;
let left = Number(process.env.KILL_AT);

function before(owner, method, isStep) {
  const original = owner[method];
  owner[method] = function (...args) {
    if (isStep(this, ...args) && --left === 0) process.kill(process.pid, 'SIGKILL');
    return original.apply(this, args);
  };
}

const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
before(statement, 'run', ({ source }) => source === 'COMMIT');
before(statement, 'all', ({ source }) => CHANGES.test(source));
before(statement, 'get', ({ source }) => CHANGES.test(source));
before(Sqlite.prototype, 'exec', (_, sql) => CHANGES.test(sql));
before(pg.Client.prototype, 'query', (_, sql) => CHANGES.test(sql));
before(fs, 'renameSync', () => true);
syncBuiltinESMExports();
