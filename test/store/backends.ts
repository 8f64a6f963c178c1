import { execFile } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import Sqlite from 'better-sqlite3';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { migrateStore, openStore } from '../../src/store/open.js';
import { recordKind } from '../../src/store/types.js';
import { tempFolder } from '../support/folders.js';
import { hasPostgres, sql, startPostgres } from '../support/postgres.js';

export const counter = recordKind('counter');
export const entry = (more = {}) => ({ category: 'tool', event: 'call.ok', ...more });

export function increment(transaction, key = 'n') {
  const next = (transaction.get(counter, key) ?? 0) + 1;
  transaction.put(counter, key, next);
  return next;
}

export async function open(location, options) {
  const store = await openStore(location, options);
  onTestFinished(() => store.close());
  return store;
}

export const sqlite = {
  name: 'SQLite',
  create: async () => join(tempFolder(), 'gate.db'),
  /** Runs SQL as whoever owns the database. */
  async administer(location, text) {
    const db = new Sqlite(location);
    try {
      db.exec(text);
    } finally {
      db.close();
    }
  },
  async query(location, text) {
    const db = new Sqlite(location);
    try {
      return db.prepare(text).all();
    } finally {
      db.close();
    }
  },
  unguard: ['update', 'delete', 'hiding', 'replace']
    .map((name) => `DROP TRIGGER IF EXISTS audit_log_no_${name}`)
    .join('; '),
};

/** One cluster for the calling file. Stores use the runtime role, so row-level security is in force throughout. */
export function usePostgres() {
  const backend = {
    name: 'PostgreSQL',
    cluster: undefined,
    async create() {
      const url = await backend.cluster.createDatabase();
      await migrateStore(url, { runtimeRole: 'runtime' });
      return url.replace('postgres@', 'runtime@');
    },
    administer: (location, text) => sql(location.replace('runtime@', 'postgres@'), text),
    query: (location, text) => backend.administer(location, text),
    unguard: 'ALTER TABLE audit_log DISABLE TRIGGER USER',
  };
  beforeAll(async () => {
    backend.cluster = await startPostgres({ fsync: 'off' });
    await sql(backend.cluster.url(), 'CREATE ROLE runtime LOGIN');
  });
  afterAll(() => backend.cluster?.remove());
  return backend;
}

export const useBackends = () => (hasPostgres ? [sqlite, usePostgres()] : [sqlite]);

/** Gives a function that runs writer.ts in a process of its own. */
export function writerProgram() {
  const folder = tempFolder();
  const outfile = join(folder, 'writer.mjs');
  symlinkSync(resolve('node_modules'), join(folder, 'node_modules'));
  const entryPoints = ['test/store/writer.ts'];
  buildSync({ entryPoints, outfile, bundle: true, format: 'esm', platform: 'node', packages: 'external' });
  return (options) => promisify(execFile)(process.execPath, [outfile, JSON.stringify(options)], { timeout: 50_000 });
}
