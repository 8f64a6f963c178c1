import fs from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../base/digest.js';
import { privateFolder } from '../base/state-folder.js';
import { draftName, errorCode, flush, isDraft, replaceFile } from '../tools/files/pinned.js';
import { forEachOverlapped, hashFile } from './content.js';

const BLOCK_BYTES = 4096;
const SWEEP_EVERY_MS = 3_600_000;
/** A full store is emptied to this share, so that not every later call has to sweep. */
const LOW_WATER = 0.8;
const RECENT_MS = 3_600_000;

/** The folder may be one that the operator named: nothing else in it is ours to remove. */
const isOurs = (name: string): boolean => /^[0-9a-f]{64}(\.note)?$/.test(name) || isDraft(name);
const blocksOf = (bytes: number): number => Math.max(1, Math.ceil(bytes / BLOCK_BYTES));

/** The room that content of this size takes on disk. */
export const roomFor = (bytes: number): number => blocksOf(bytes) * BLOCK_BYTES;

export interface Content {
  readonly hash: string;
  readonly bytes: number;
  write(fd: number): unknown;
}

export const contentOf = (data: string | Buffer): Content => ({
  hash: sha256(data),
  bytes: Buffer.byteLength(data),
  write: (fd) => fs.writeFileSync(fd, data),
});

/**
 * Content by its SHA-256, shared by any number of processes with no lock. A blob's modification time is its expiry:
 * the processes may run under different policies, and none may cut short what another promised to keep.
 * The file `usage` grows by one byte for each block that is stored: appends are atomic, so its length is a counter
 * that a short-lived process reads with one stat. Each sweep sets it right.
 */
export class Blobs {
  #real: string | undefined;

  constructor(
    private readonly location: string,
    private readonly maxBytes: number,
    readonly maxAgeMs: number,
  ) {}

  #path(name: string): string {
    this.#real ??= fs.realpathSync.native(privateFolder(this.location));
    return join(this.#real, name);
  }

  #keptUntil(): Date {
    return new Date(Date.now() + this.maxAgeMs);
  }

  has(hash: string): boolean {
    return fs.existsSync(this.#path(hash));
  }

  /** Makes a blob the first to go, unless it is used again. */
  release(hash: string): void {
    const until = new Date(Date.now() + Math.min(RECENT_MS, this.maxAgeMs));
    if (this.has(hash)) fs.utimesSync(this.#path(hash), until, until);
  }

  /** Marks a blob as just used. False if it is gone. */
  touch(hash: string): boolean {
    try {
      const until = this.#keptUntil();
      if (fs.statSync(this.#path(hash)).mtime < until) fs.utimesSync(this.#path(hash), until, until);
      return true;
    } catch (error) {
      if (errorCode(error) === 'ENOENT') return false;
      throw error;
    }
  }

  /** Resolves once all of `contents` would survive a crash. */
  async keep(contents: readonly Content[]): Promise<void> {
    const distinct = [...new Map(contents.map((content) => [content.hash, content])).values()];
    const fresh = distinct.filter(({ hash }) => !this.touch(hash));
    const blocks = fresh.reduce((sum, { bytes }) => sum + blocksOf(bytes), 0);
    if (blocks * BLOCK_BYTES > this.maxBytes) throw new Error('the files are larger than `undo.maxMegabytes`');
    privateFolder(this.location);
    const isFull = (this.#usedBlocks() + blocks) * BLOCK_BYTES > this.maxBytes;
    if (isFull || this.#isDue()) await this.#sweep(this.maxBytes, blocks, new Set(distinct.map(({ hash }) => hash)));
    if (fresh.length === 0) return;

    fs.appendFileSync(this.#path('usage'), Buffer.alloc(blocks));
    await forEachOverlapped(fresh, ({ hash, write }) =>
      replaceFile(this.#path(hash), undefined, async (fd) => {
        fs.fchmodSync(fd, 0o600);
        await write(fd);
        const until = this.#keptUntil();
        fs.futimesSync(fd, until, until);
      }),
    );
    if (process.platform === 'win32') return;
    const folder = fs.openSync(this.#path('.'), 'r');
    await flush(folder).finally(() => fs.closeSync(folder));
  }

  /** Whether a blob is there and undamaged. It is copied to the descriptor `copy` on the way. */
  async intact(hash: string, copy?: number): Promise<boolean> {
    return this.touch(hash) && (await hashFile(this.#path(hash), copy)) === hash;
  }

  readText(hash: string): string | undefined {
    if (!this.has(hash)) return undefined;
    const text = fs.readFileSync(this.#path(hash), 'utf8');
    return sha256(text) === hash ? text : undefined;
  }

  readPart(hash: string, offset: number, bytes: number): Buffer | undefined {
    if (!this.touch(hash)) return undefined;
    const fd = fs.openSync(this.#path(hash), 'r');
    try {
      const data = Buffer.allocUnsafe(bytes);
      return data.subarray(0, fs.readSync(fd, data, 0, bytes, offset));
    } finally {
      fs.closeSync(fd);
    }
  }

  /** A note is a text under a name. It only saves work, so it is not flushed, and may be lost or cut short. */
  readNote(name: string): string | undefined {
    const file = `${sha256(name)}.note`;
    return this.touch(file) ? fs.readFileSync(this.#path(file), 'utf8') : undefined;
  }

  writeNote(name: string, text: string): void {
    const [draft, until] = [this.#path(draftName()), this.#keptUntil()];
    fs.writeFileSync(draft, text, { mode: 0o600 });
    fs.utimesSync(draft, until, until);
    fs.renameSync(draft, this.#path(`${sha256(name)}.note`));
  }

  #usedBlocks(): number {
    return fs.statSync(this.#path('usage'), { throwIfNoEntry: false })?.size ?? 0;
  }

  #isDue(): boolean {
    const sweptAt = fs.statSync(this.#path('swept'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    return Date.now() - sweptAt > Math.min(SWEEP_EVERY_MS, this.maxAgeMs);
  }

  /** Removes what is too old. The size is left to whoever adds content, since theirs may be the larger cap. */
  async expire(): Promise<void> {
    if (fs.existsSync(this.location) && this.#isDue()) await this.#sweep(Number.POSITIVE_INFINITY, 0, new Set());
  }

  /** Removes what is too old, then what would go soonest until `incoming` blocks fit. */
  async #sweep(maxBytes: number, incoming: number, spared: ReadonlySet<string>): Promise<void> {
    fs.writeFileSync(this.#path('swept'), new Date().toISOString());
    const countedBefore = this.#usedBlocks();
    const blobs: { name: string; blocks: number; until: number }[] = [];
    const names = fs.readdirSync(this.#path('.')).filter((name) => isOurs(name));
    await forEachOverlapped(names, async (name) => {
      const stats = fs.statSync(this.#path(name), { throwIfNoEntry: false });
      // A draft has the time of its last write, and another process may still be writing it.
      const grace = isDraft(name) ? SWEEP_EVERY_MS : 0;
      if (stats) blobs.push({ name, blocks: blocksOf(stats.size), until: stats.mtimeMs + grace });
    });

    let used = blobs.reduce((sum, { blocks }) => sum + blocks, 0);
    const capacity = maxBytes / BLOCK_BYTES;
    const target = (used + incoming > capacity ? capacity * LOW_WATER : capacity) - incoming;
    const now = Date.now();
    // The oldest go first. Among recent ones size counts too, so that one large blob is given up before many small ones.
    const ageOf = (until: number) => Math.max(1, now + this.maxAgeMs - until);
    const weightOf = ({ until, blocks }: { until: number; blocks: number }) =>
      ageOf(until) < RECENT_MS ? ageOf(until) * blocks : Number.MAX_SAFE_INTEGER;
    const candidates = blobs
      .filter(({ name, until }) => !spared.has(name) && !(isDraft(name) && until >= now))
      .sort((a, b) => weightOf(b) - weightOf(a) || a.until - b.until);
    await forEachOverlapped(candidates, async ({ name, blocks, until }) => {
      if (used <= target && until >= now) return;
      fs.rmSync(this.#path(name), { force: true });
      used -= blocks;
    });

    const addedMeanwhile = Math.max(0, this.#usedBlocks() - countedBefore);
    fs.appendFileSync(this.#path('usage'), '');
    fs.truncateSync(this.#path('usage'), used + addedMeanwhile);
  }
}
