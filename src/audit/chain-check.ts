import type { KeyObject } from 'node:crypto';
import { EMPTY_LOG, type Head, nextHash, SEARCH_COLUMNS } from '../store/chain.js';
import type { ChainRow } from '../store/types.js';
import { isBase, ReplacedRows } from './replaced-rows.js';
import type { Checkpoint } from './types.js';

export interface Break {
  readonly tenant: string;
  readonly brokenAt: number;
  readonly problem: string;
}

/** SQLite lets a column be turned into a blob of the same bytes, which hashes alike and escapes every search. */
const isText = (row: ChainRow): boolean => SEARCH_COLUMNS.every((column) => typeof row[column] === 'string');

/** Follows one tenant's rows in order, and notes the first that disagrees with the chain or with a checkpoint. */
export class ChainCheck {
  broken: Break | undefined;
  /** How many checkpoints the log agrees with. */
  matched = 0;
  private readonly checkpoints: readonly Checkpoint[];
  /** How many checkpoints have been matched, or were of entries that are pruned. */
  private passed = 0;
  private readonly replaced: ReplacedRows;

  /**
   * @param keys Those that may erase and prune.
   * @param head The last sound row.
   */
  constructor(
    private readonly tenant: string,
    checkpoints: readonly Checkpoint[],
    keys: () => readonly KeyObject[],
    public head: Head = EMPTY_LOG,
  ) {
    this.checkpoints = checkpoints.toSorted((a, b) => a.seq - b.seq);
    this.replaced = new ReplacedRows(keys);
    this.passCheckpoints();
  }

  get isPastCheckpoints(): boolean {
    return this.passed === this.checkpoints.length;
  }

  /** Says whether the log is sound up to and including `row`. */
  add(row: ChainRow): boolean {
    if (this.broken) return false;
    if (isBase(row) && !this.skipTo(row)) return false;
    const seq = this.head.seq + 1;
    if (row.seq !== seq) return this.fail(seq, `entry ${seq} is missing or out of place`);
    if (!isText(row) || (!row.replaced && row.hash !== nextHash(this.head, this.tenant, row.at, row))) {
      return this.fail(seq, `entry ${seq} does not match its hash: it was changed or moved`);
    }
    if (row.replaced && !isBase(row) && !this.replaced.isSoundErasure(this.head, row)) {
      return this.fail(seq, `entry ${seq} was changed: no erasure that a known key signed accounts for it`);
    }
    if (row.hidden) return this.fail(seq, `entry ${seq} was hidden from search`);
    this.head = row;
    return this.passCheckpoints();
  }

  /** @param reaches A `seq` that the log is known to have reached. */
  end(reaches = 0): Break | undefined {
    const last = Math.max(reaches, this.checkpoints.at(-1)?.seq ?? 0);
    if (!this.broken && this.head.seq < last) {
      this.fail(this.head.seq + 1, `the log was cut off: it had reached entry ${last}, and its end is gone`);
    }
    return this.broken;
  }

  /** Pruning may also overtake a check that is under way, so a base can follow rows that were read before. */
  private skipTo(base: ChainRow): boolean {
    const seq = this.head.seq + 1;
    if (base.seq < seq || !this.replaced.isSoundBase(base)) {
      return this.fail(
        seq,
        `the entries up to ${base.seq} were removed: no pruning that a known key signed accounts for it`,
      );
    }
    while ((this.checkpoints[this.passed]?.seq ?? base.seq) < base.seq) this.passed++;
    // With every checkpoint behind it, nothing else ties the base to this store rather than to another of this host.
    const latest = this.checkpoints.at(-1);
    if (latest && latest.seq < base.seq && latest.seq >= seq - 1 && latest.store !== base.replaced?.by?.store) {
      return this.fail(seq, `the log was pruned as another store than the checkpoints' \`${latest.store}\``);
    }
    this.head = { seq: base.seq - 1, hash: '' };
    return true;
  }

  private passCheckpoints(): boolean {
    const { seq, hash } = this.head;
    for (; this.checkpoints[this.passed]?.seq === seq; this.passed++, this.matched++) {
      if (this.checkpoints[this.passed]?.hash === hash) continue;
      const from = Math.min(seq, (this.checkpoints[this.passed - 1]?.seq ?? 0) + 1);
      return this.fail(from, `the log was rewritten between entries ${from} and ${seq}: a signed checkpoint differs`);
    }
    return true;
  }

  private fail(brokenAt: number, problem: string): false {
    this.broken = { tenant: this.tenant, brokenAt, problem };
    return false;
  }
}
