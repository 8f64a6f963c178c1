import { type Batch, type Job, runBatch } from '../batch.js';
import { cacheKey, type ParsedRecord, parseRecord, type RecordCache } from '../cache.js';
import { indexable, quoted } from '../text.js';

export interface Versioned extends ParsedRecord {
  /** 0 for a missing record. */
  readonly version: number;
}

/** The lists that `gatelatch_commit` takes. */
export type Request = Record<'reads' | 'puts' | 'deletes' | 'entries' | 'emits', unknown[][]>;

const MISSING: Versioned = { version: 0, value: undefined, size: 0 };

/**
 * One tenant's transactions on their way to a commit. They run on what this process last saw, taking a record that it
 * has not seen to be missing. The database accepts the result only if all of that was right, and corrects it otherwise.
 */
export class Attempt {
  /** The tenant as stored. */
  readonly name: string;
  rounds = 0;
  batch: Batch | undefined;
  /** Corrections are held here as well, so that progress never depends on what the cache keeps. */
  private readonly corrected = new Map<string, Versioned>();

  constructor(
    readonly tenant: string,
    readonly jobs: readonly Job[],
    private readonly cache: RecordCache<Versioned>,
  ) {
    this.name = quoted(tenant);
  }

  /** Runs the transactions and adds what they read and wrote to `request`. */
  run(now: number, request: Request): Batch {
    const { name } = this;
    const read = new Map<string, Versioned>();
    const batch = runBatch(this.jobs, now, (kind, key) => {
      const stored = indexable(key);
      const id = cacheKey(name, kind, stored);
      let record = read.get(id);
      if (!record) {
        record = this.corrected.get(id) ?? this.cache.get(id) ?? MISSING;
        read.set(id, record);
        request.reads.push([name, kind, stored, record.version]);
      }
      return record.value;
    });
    for (const { kind, key, row } of batch.writes.values()) {
      if (row) request.puts.push([name, kind, indexable(key), ...row]);
      else request.deletes.push([name, kind, indexable(key)]);
    }
    for (const { category, event, session, tool, subject, body } of batch.entries) {
      request.entries.push([name, category, event, session, tool, subject, body]);
    }
    for (const [index, { type, data }] of batch.events.entries()) request.emits.push([name, index + 1, type, data]);
    this.rounds++;
    this.batch = batch;
    return batch;
  }

  /** `key` is as stored. */
  correct(kind: string, key: string, version: number, json: string | null): void {
    const record = json === null ? MISSING : { version, ...parseRecord(json) };
    const id = cacheKey(this.name, kind, key);
    this.corrected.set(id, record);
    this.cache.set(id, record);
  }

  /** Call it once the last run is committed. */
  settle(version: number): void {
    for (const { kind, key, record, row } of this.batch?.writes.values() ?? []) {
      this.cache.set(cacheKey(this.name, kind, indexable(key)), row ? { version, ...record } : MISSING);
    }
    this.batch?.settle();
  }
}
