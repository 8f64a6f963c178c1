import { EMPTY_LOG, type Head, nextHash, SEARCH_COLUMNS } from '../store/chain.js';
import type { ChainRow } from '../store/types.js';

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
  /** How many checkpoints have been passed. */
  matched = 0;
  private readonly checkpoints: readonly Head[];

  /** @param head The last sound row. */
  constructor(
    private readonly tenant: string,
    checkpoints: readonly Head[],
    public head: Head = EMPTY_LOG,
  ) {
    this.checkpoints = checkpoints.toSorted((a, b) => a.seq - b.seq);
    this.passCheckpoints();
  }

  /** Says whether the log is sound up to and including `row`. */
  add(row: ChainRow): boolean {
    if (this.broken) return false;
    const seq = this.head.seq + 1;
    if (row.seq !== seq) return this.fail(seq, `entry ${seq} is missing or out of place`);
    if (!isText(row) || row.hash !== nextHash(this.head, this.tenant, row.at, row)) {
      return this.fail(seq, `entry ${seq} does not match its hash: it was changed or moved`);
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

  private passCheckpoints(): boolean {
    const { seq, hash } = this.head;
    for (; this.checkpoints[this.matched]?.seq === seq; this.matched++) {
      if (this.checkpoints[this.matched]?.hash === hash) continue;
      const from = Math.min(seq, (this.checkpoints[this.matched - 1]?.seq ?? 0) + 1);
      return this.fail(from, `the log was rewritten between entries ${from} and ${seq}: a signed checkpoint differs`);
    }
    return true;
  }

  private fail(brokenAt: number, problem: string): false {
    this.broken = { tenant: this.tenant, brokenAt, problem };
    return false;
  }
}
