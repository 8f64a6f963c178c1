// A throwaway PostgreSQL cluster on loopback. Plain JavaScript, because the benchmarks load it too.
import { execFile, execFileSync } from 'node:child_process';
import { appendFileSync, chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import pg from 'pg';
import { findProgram } from './programs.js';

const DEBIAN = '/usr/lib/postgresql';
const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
const initdb = findProgram(
  'initdb',
  versions.map((version) => join(DEBIAN, version, 'bin')),
);

export const hasPostgres = initdb !== undefined;

const listening = (server) =>
  new Promise((resolve) => server.listen(0, '127.0.0.1', () => resolve(server.address().port)));

export async function freePort() {
  const server = createServer();
  const port = await listening(server);
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** PostgreSQL refuses to run as root. */
export function account() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody'], { encoding: 'utf8' }));
  return { uid: id('-u'), gid: id('-g') };
}

/** Runs SQL on a connection of its own, and gives the rows of the last statement. */
export async function sql(url, text, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return [await client.query(text, values)].flat().at(-1).rows;
  } finally {
    await client.end();
  }
}

/** `settings` are lines of postgresql.conf, such as `{ fsync: 'off' }`. Call `remove` when done. */
export async function startPostgres(settings = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'gatelatch-pg-'));
  const data = join(folder, 'data');
  const user = account();
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder };
  const pgCtl = join(dirname(initdb), 'pg_ctl');
  const run = (program, ...args) => promisify(execFile)(program, args, options);
  const port = await freePort();

  await run(initdb, '-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--no-locale', '--no-sync');
  const all = { port, listen_addresses: '127.0.0.1', unix_socket_directories: '', max_connections: 200, ...settings };
  const lines = Object.entries(all).map(([name, value]) => `${name} = '${value}'\n`);
  appendFileSync(join(data, 'postgresql.conf'), lines.join(''));

  const url = (database = 'postgres', role = 'postgres') => `postgres://${role}@127.0.0.1:${port}/${database}`;
  let databases = 0;
  const cluster = {
    port,
    url,
    start: () => run(pgCtl, 'start', '-w', '-D', data, '-l', join(folder, 'log')),
    /** `immediate` is a crash: the next start recovers from the write-ahead log. */
    stop: (mode = 'fast') => run(pgCtl, 'stop', '-w', '-D', data, '-m', mode),
    async restart(mode = 'fast') {
      await cluster.stop(mode);
      await cluster.start();
    },
    /** The URL of a new, empty database, as the superuser. */
    async createDatabase(clauses = '') {
      const name = `gate_${++databases}`;
      await sql(url(), `CREATE DATABASE ${name} ${clauses}`);
      return url(name);
    },
    /** Ends every client's connection from the server's side. */
    cutConnections: () =>
      sql(
        url(),
        `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity
         WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`,
      ),
    remove() {
      process.off('exit', cluster.remove);
      if (existsSync(join(data, 'postmaster.pid'))) {
        execFileSync(pgCtl, ['stop', '-w', '-D', data, '-m', 'immediate'], { ...options, stdio: 'ignore' });
      }
      rmSync(folder, { recursive: true, force: true });
    },
  };
  process.once('exit', cluster.remove);
  await cluster.start();
  return cluster;
}

/** Stands between a client and the cluster at `url`, to count round trips and to break the link. */
export async function startRelay(url) {
  const target = new URL(url);
  const port = Number(target.port);
  const sockets = new Set();
  let loseAnswerTo;
  const server = createServer((client) => {
    const upstream = connect(port, '127.0.0.1');
    let doomed = false;
    for (const socket of [client, upstream]) {
      sockets.add(socket.setNoDelay());
      socket.on('error', () => {});
      socket.on('close', () => {
        sockets.delete(socket);
        client.destroy();
        upstream.destroy();
      });
    }
    client.on('data', (bytes) => {
      if (loseAnswerTo && bytes.includes(loseAnswerTo)) [doomed, loseAnswerTo] = [true, undefined];
      upstream.write(bytes);
    });
    upstream.on('data', (bytes) => {
      const ready = bytes.subarray(-6, -1).equals(Buffer.from('Z\0\0\0\x05'));
      if (ready) relay.roundTrips++;
      if (!doomed) client.write(bytes);
      else if (ready) client.destroy();
    });
  });
  target.port = await listening(server);
  const relay = {
    url: target.href,
    roundTrips: 0,
    /** The next request that holds `text` is carried out, and its connection is cut before the answer arrives. */
    loseAnswerTo(text) {
      loseAnswerTo = text;
    },
    cut() {
      for (const socket of sockets) socket.destroy();
    },
    close() {
      relay.cut();
      server.close();
    },
  };
  return relay;
}
