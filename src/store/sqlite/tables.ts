import { type Batch, type Job, runBatch } from '../batch.js';
import { cacheKey, parseRecord, recordCache } from '../cache.js';
import { EMPTY_LOG, type Head, nextHash } from '../chain.js';
import { RECORD_COLUMNS, REPLACE_RECORD } from '../schema.js';
import { indexable, tenantColumn } from '../text.js';
import type { RecordKind, View } from '../types.js';
import type { Connection } from './connection.js';
import { INDEX_STEP } from './migrations.js';

const GET = 'SELECT value FROM records WHERE kind = ? AND key = ? AND tenant = ?';
const PUT = `INSERT INTO records (tenant, kind, key, ${RECORD_COLUMNS})
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ${REPLACE_RECORD}`;
const DELETE = 'DELETE FROM records WHERE kind = ? AND key = ? AND tenant = ?';
const HEAD = 'SELECT seq, hash FROM audit_log WHERE tenant = ? ORDER BY seq DESC LIMIT 1';
const APPEND = `INSERT INTO audit_log (tenant, seq, at, category, event, session, tool, subject, hash, body, in_indexes)
  VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0)`;
const INDEX = 'UPDATE audit_log SET in_indexes = 1 WHERE tenant = ? AND seq > ?';
const EMIT = `INSERT INTO events (tenant, id, at, type, data)
  VALUES (?, (SELECT coalesce(max(id), 0) + 1 FROM events WHERE tenant = ?), ?, ?, ?)`;

/** Reads and writes through a cache that is dropped whenever another connection has committed anything. */
export class Tables {
  private cache = recordCache();
  private dataVersion: unknown;
  private misses = 0;
  /** A failed load, kept so that it fails the whole operation even if the caller's function catches it. */
  private fault: unknown;

  constructor(private readonly connection: Connection) {}

  /** Gives a function that returns what `reader` returned or throws what it threw. A fault of the file is thrown here. */
  read<T>(tenant: string, reader: (view: View) => T): () => T {
    this.revalidate();
    const missesBefore = this.misses;
    const answer = this.reader(tenant, reader);
    if (this.misses === missesBefore || this.revalidate()) return answer;
    // Another process committed between two loads, so they may be inconsistent. Read again from one snapshot.
    return this.connection.transaction('BEGIN', () => {
      this.revalidate();
      return this.reader(tenant, reader);
    });
  }

  /** Runs each tenant's transactions, all in one commit. */
  commit(jobs: ReadonlyMap<string, readonly Job[]>): Map<string, Batch> {
    const batches = new Map<string, Batch>();
    try {
      this.connection.transaction('BEGIN IMMEDIATE', () => {
        this.revalidate();
        const now = Date.now();
        for (const [tenant, ownJobs] of jobs) {
          const stored = tenantColumn(tenant);
          const batch = runBatch(ownJobs, now, (kind, key) => this.load(stored, kind, key));
          this.throwFault();
          batches.set(tenant, batch);
          this.writeRecords(stored, batch);
          if (batch.entries.length > 0) this.appendEntries(tenant, stored, now, batch);
          for (const { type, data } of batch.events)
            this.connection.statement(EMIT).run(stored, stored, now, type, data);
        }
      });
    } catch (error) {
      if (batches.size > 0) this.forget();
      throw error;
    }
    return batches;
  }

  forget(): void {
    this.cache = recordCache();
  }

  /** Says whether the cache was still current. */
  private revalidate(): boolean {
    const version = this.connection.value('PRAGMA data_version');
    if (version === this.dataVersion) return true;
    this.dataVersion = version;
    this.forget();
    return false;
  }

  private reader<T>(tenant: string, reader: (view: View) => T): () => T {
    const stored = tenantColumn(tenant);
    const get = <V>(kind: RecordKind<V>, key: string) => this.load(stored, kind.name, key) as V | undefined;
    try {
      const result = reader({ now: Date.now(), get });
      if (this.fault) throw this.fault;
      return () => result;
    } catch (error) {
      this.throwFault();
      return () => {
        throw error;
      };
    }
  }

  private throwFault(): void {
    const { fault } = this;
    this.fault = undefined;
    if (fault) throw fault;
  }

  private load(tenant: string, kind: string, key: string): unknown {
    const id = cacheKey(tenant, kind, key);
    const cached = this.cache.get(id);
    if (cached) return cached.value;
    this.misses++;
    try {
      const json = this.connection.value(GET, kind, indexable(key), tenant) as string | undefined;
      const record = parseRecord(json);
      this.cache.set(id, record);
      return record.value;
    } catch (error) {
      this.fault = error;
      throw error;
    }
  }

  private writeRecords(tenant: string, batch: Batch): void {
    for (const { kind, key, record, row } of batch.writes.values()) {
      if (row) this.connection.statement(PUT).run(tenant, kind, indexable(key), ...row);
      else this.connection.statement(DELETE).run(kind, indexable(key), tenant);
      this.cache.set(cacheKey(tenant, kind, key), record);
    }
  }

  private appendEntries(tenant: string, stored: string, at: number, batch: Batch): void {
    let head = (this.connection.statement(HEAD).get(stored) ?? EMPTY_LOG) as Head;
    const append = this.connection.statement(APPEND);
    for (const entry of batch.entries) {
      head = { seq: head.seq + 1, hash: nextHash(head, tenant, at, entry) };
      const { category, event, session, tool, subject, body } = entry;
      append.run(stored, head.seq, at, category, event, session, tool, subject, head.hash, body);
      if (head.seq % INDEX_STEP === 0) this.connection.statement(INDEX).run(stored, head.seq - INDEX_STEP);
    }
  }
}
