import { randomInt } from 'node:crypto';
import type { Attempt, Request } from './attempt.js';
import type { Clock } from './clock.js';
import type { Connection } from './server.js';

const CALL = 'SELECT * FROM gatelatch_commit($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)';
const BEGIN = "BEGIN; SET LOCAL idle_in_transaction_session_timeout = '10s'";
/** Each round under the lock uncovers at least one more record, so only a chain of dependent reads takes many. */
const MOST_ROUNDS = 1000;

interface Answer {
  readonly clock: number;
  readonly late: boolean;
  readonly busy: string[];
  readonly stale: [tenant: string, kind: string, key: string, version: number, json: string | null][] | null;
}

export interface Round {
  /** What the written records now carry. Random, so that a restored or promoted server cannot repeat one. */
  readonly version: number;
  /** The tenants, as stored, for whom nothing was written. */
  readonly refused: ReadonlySet<string>;
}

/** `try` never waits for a tenant's lock, `wait` takes it, and `held` already has it. */
type Locking = 'try' | 'wait' | 'held';

/** One round trip: runs the attempts, and commits those whose reads were current. */
export async function commitRound(
  connection: Connection,
  clock: Clock,
  attempts: readonly Attempt[],
  locking: Locking,
): Promise<Round> {
  const request: Request = { reads: [], puts: [], deletes: [], entries: [], emits: [] };
  const now = clock.now();
  const writers: string[] = [];
  let flush = false;
  for (const attempt of attempts) {
    const batch = attempt.run(now, request);
    if (batch.writes.size + batch.entries.length + batch.events.length > 0) writers.push(attempt.name);
    flush ||= batch.flush;
  }
  const byName = new Map(attempts.map((attempt) => [attempt.name, attempt]));
  const names = [...byName.keys()];
  const version = randomInt(1, 2 ** 48);
  const lists = [request.reads, request.puts, request.deletes, request.entries, request.emits];
  // Under the lock the time is fresh, and a batch that is slow to send must still get through.
  const settings = [names, writers, locking !== 'try', flush, locking === 'held' ? null : now, version];
  const parameters = [...settings, ...lists.map((list) => JSON.stringify(list))];

  const sentAt = performance.now();
  const answer = (await connection.query<Answer>(CALL, parameters)).rows[0] as Answer;
  clock.observe(answer.clock, sentAt);

  const refused = new Set(answer.late ? names : answer.busy);
  for (const [name, ...record] of answer.stale ?? []) {
    refused.add(name);
    byName.get(name)?.correct(...record);
  }
  return { version, refused };
}

/** Keeps the tenant's lock from round to round, so that no other node can get in between. Returns the version. */
export async function commitLocked(connection: Connection, clock: Clock, attempt: Attempt): Promise<number> {
  await connection.query(BEGIN);
  for (let locking: Locking = 'wait'; attempt.rounds < MOST_ROUNDS; locking = 'held') {
    const { version, refused } = await commitRound(connection, clock, [attempt], locking);
    if (refused.size > 0) continue;
    await connection.query('COMMIT');
    return version;
  }
  throw new Error(`a transaction was still finding new records after ${MOST_ROUNDS} rounds`);
}
