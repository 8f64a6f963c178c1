import { randomUUID } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { approvals, currentApproval, isOpen, moveTo } from '../approvals/lifecycle.js';
import { GateError } from '../base/errors.js';
import { parsedJson } from '../base/json.js';
import { columnsOf, EMPTY_LOG, ERASED_EVENT, erasedDigest, type Head, nextHash } from '../store/chain.js';
import { type ChainRow, type NewEntry, type Replacement, recordKind, type StoredItem } from '../store/types.js';
import { fieldsNamed, findIn, hasErasable, Needle, residueOf, scrubbed } from './erasable.js';
import { announce, checkOperator, checkPermitted, isBookkeeping } from './replaced-rows.js';
import type { EraseOptions, Erasure } from './types.js';
import type { LogSources } from './verify.js';

const BATCH = 250;
const SHORTEST_TEXT = 3;
const LONGEST_TEXT = 1000;
const SAMPLE = 20;
const PROGRESS_STEP = 10_000;
/** A call's entries lie close together, so only so many calls are remembered. */
const REMEMBERED_CALLS = 100_000;
const CALL_ID = /"callId":"([^"]*)"/g;
/** What the operator configured, and whose a workspace is. With a part blanked, the gate would enforce something that nobody wrote. */
const CONFIGURATION = new Set(['policy-acceptance', 'pin.server', 'tenant-binding']);
/** A door's ids and counts, which it needs to go on with a session. They go only if they hold the text. */
const DOOR_NOTES = 'door-note';
/** Goes whole: undoing from a listing that lacks a file would delete that file. */
const SNAPSHOTS = recordKind('undo');

type Mutable<T> = { -readonly [K in keyof T]: T[K] };

function needleOf({ matching, subject }: EraseOptions): Needle | undefined {
  if (
    typeof (matching ?? subject) !== 'string' ||
    (matching !== undefined && subject !== undefined) ||
    subject === ''
  ) {
    throw new GateError('invalid_input', 'give either a subject or a text to match');
  }
  if (matching === undefined) return undefined;
  const text = matching.trim();
  // Two Chinese characters are a whole name.
  if (Buffer.byteLength(text) >= SHORTEST_TEXT && text.length <= LONGEST_TEXT) return new Needle(text);
  throw new GateError('invalid_input', `the text to match must have ${SHORTEST_TEXT} to ${LONGEST_TEXT} characters`);
}

/** One erasure. Each step is atomic and leaves a log that verifies, so after a kill it is simply run again. */
class Eraser {
  readonly found: Mutable<Erasure> = { entries: 0, records: {}, sample: [], named: 0, inUse: 0, damaged: 0 };
  private readonly id = randomUUID();
  private readonly needle: Needle | undefined;
  /** Calls that matched somewhere. Their other entries hold digests and comments about the same data. */
  private readonly calls = new LRUCache<string, true>({ max: REMEMBERED_CALLS });
  private readonly sessions = new Set<string>();
  private readonly recordsByTenant = new Map<string, number>();
  private read = 0;

  constructor(
    private readonly sources: LogSources,
    private readonly options: EraseOptions,
  ) {
    this.needle = needleOf(options);
  }

  async run(): Promise<void> {
    const { store } = this.sources;
    const { tenant: only, dryRun } = this.options;
    if (!this.needle) await this.findSessions();
    for await (const [item, value] of this.matchingItems()) await this.note(item, value);
    const tenants = new Set([...(await store.heads()).map(({ tenant }) => tenant), ...this.recordsByTenant.keys()]);
    for (const tenant of tenants) if ((only ?? tenant) === tenant) await this.eraseLog(tenant);
    if (dryRun) return;
    for await (const [item] of this.matchingItems()) {
      if (item.kind === SNAPSHOTS.name) await store.transact(item.tenant, (tx) => tx.delete(SNAPSHOTS, item.key));
      else if (!isInUse(item)) await item.rewrite((json) => this.scrub(json));
    }
  }

  private async findSessions(): Promise<void> {
    for await (const { tenant, kind, key, json } of this.sources.store.upkeep.items()) {
      if (kind === 'session' && JSON.parse(json).subject === this.options.subject)
        this.sessions.add(`${tenant}\n${key}`);
    }
  }

  private async *matchingItems(): AsyncIterable<[StoredItem, unknown]> {
    const { needle, options } = this;
    for await (const item of this.sources.store.upkeep.items()) {
      this.progress();
      if ((options.tenant ?? item.tenant) !== item.tenant || needle?.mayBeIn(item.json) === false) continue;
      if (CONFIGURATION.has(item.kind) || (!needle && item.kind === DOOR_NOTES)) continue;
      const value = JSON.parse(item.json);
      const matches = needle
        ? findIn(value, needle) === 'data'
        : this.sessions.has(`${item.tenant}\n${item.session}`) ||
          fieldsNamed(value, 'subject').includes(options.subject);
      if (matches && (item.kind === SNAPSHOTS.name || this.scrub(item.json) !== undefined)) yield [item, value];
    }
  }

  private scrub(json: string): string | undefined {
    const changed = JSON.stringify(scrubbed(JSON.parse(json), this.needle));
    return changed === json ? undefined : changed;
  }

  private async note(item: StoredItem, value: unknown): Promise<void> {
    const { tenant, kind, key } = item;
    for (const callId of fieldsNamed(value, 'callId')) this.calls.set(`${tenant}\n${callId}`, true);
    if (isInUse(item)) {
      this.found.inUse++;
      return;
    }
    this.found.records = { ...this.found.records, [kind]: (this.found.records[kind] ?? 0) + 1 };
    this.recordsByTenant.set(tenant, (this.recordsByTenant.get(tenant) ?? 0) + 1);
    if (kind !== approvals.name || this.options.dryRun) return;
    // Nobody may approve a call whose arguments they can no longer see.
    await this.sources.store.transact(tenant, (transaction) => {
      const request = currentApproval(transaction, key);
      if (request && isOpen(request.approval)) moveTo(transaction, request, 'withdrawn');
    });
  }

  private async eraseLog(tenant: string): Promise<void> {
    let batch: { row: Replacement; digest: string }[] = [];
    const commit = async (records: number): Promise<void> => {
      if (!this.options.dryRun && batch.length + records > 0) {
        const criterion = this.needle ? 'matching' : 'subject';
        const digests = batch.map(({ digest }) => digest);
        const details = { subject: this.options.by, erasure: this.id, criterion, records, digests };
        const seq = await announce(this.sources, tenant, ERASED_EVENT, details);
        await this.sources.store.upkeep.replaceEntries(
          tenant,
          seq,
          batch.map(({ row }) => row),
        );
      }
      batch = [];
    };
    let previous: Head = EMPTY_LOG;
    for await (const row of this.sources.store.chain(tenant)) {
      this.progress();
      const entry = this.matchingEntry(row);
      // A signature over what is left of an edited row would hide the edit.
      if (entry && (row.seq !== previous.seq + 1 || row.hash !== nextHash(previous, tenant, row.at, row))) {
        this.found.damaged++;
      } else if (entry) {
        const residue = { seq: row.seq, ...columnsOf(residueOf(entry)) };
        batch.push({ row: residue, digest: erasedDigest(previous, { ...row, ...residue }) });
        this.count(row, entry);
        if (batch.length === BATCH) await commit(0);
      }
      previous = row;
    }
    await commit(this.recordsByTenant.get(tenant) ?? 0);
  }

  private matchingEntry({ tenant, event, body, replaced }: ChainRow): NewEntry | undefined {
    const { needle, calls } = this;
    if (isBookkeeping(event)) return undefined;
    const mayMatch = needle ? needle.mayBeIn(body) : body.includes(JSON.stringify(this.options.subject));
    const mayFollow = (): boolean => [...body.matchAll(CALL_ID)].some(([, id]) => calls.has(`${tenant}\n${id}`));
    if (!mayMatch && !replaced && !(calls.size > 0 && mayFollow())) return undefined;
    const entry = parsedJson(body) as NewEntry | undefined;
    if (!entry) {
      if (mayMatch) this.found.damaged++;
      return undefined;
    }

    const call = `${tenant}\n${entry.callId}`;
    if (needle && mayMatch && findIn(residueOf(entry), needle)) this.found.named++;
    const isOwn = needle ? findIn(entry, needle) === 'data' : entry.subject === this.options.subject;
    if (!isOwn && !replaced && !calls.has(call)) return undefined;
    // An erased entry counts too, so that a second run goes on where a killed one stopped.
    if (entry.callId !== undefined) calls.set(call, true);
    return replaced || !hasErasable(entry) ? undefined : entry;
  }

  private count({ tenant, seq, at }: ChainRow, { event, subject, tool }: NewEntry): void {
    const { found } = this;
    if (++found.entries <= SAMPLE) found.sample = [...found.sample, { tenant, seq, at, event, subject, tool }];
  }

  private progress(): void {
    if (++this.read % PROGRESS_STEP === 0) this.options.onProgress?.(this.read, this.found.entries);
  }
}

/** Settling such a call needs its arguments: a status look-up without them could report that it never took effect. */
const isInUse = ({ status }: StoredItem): boolean => status === 'running' || status === 'uncertain';

export async function erase(sources: LogSources, options: EraseOptions): Promise<Erasure> {
  checkOperator(options.by);
  const eraser = new Eraser(sources, options);
  await checkPermitted(sources.store, 'erase');
  await eraser.run();
  return eraser.found;
}
