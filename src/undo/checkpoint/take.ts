// Records the state of a whole workspace. Only what changed since the last checkpoint is read and stored.
import { closeSync, readFileSync, readlinkSync } from 'node:fs';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { parsedJson } from '../../base/json.js';
import { distinct } from '../../base/lists.js';
import { atEntry, openFile } from '../../tools/files/pinned.js';
import { type Blobs, contentOf } from '../blobs.js';
import type { CallCaps } from '../measure.js';
import { blobOf, Packer } from '../packs.js';
import type { Scanned } from './part.js';
import { type FolderNames, scan } from './scan.js';
import { type Checkpoint, type Entry, type Gap, readCheckpoint, readEntries, type StoredPart } from './stored.js';

/** A workspace may hold this many times the files that one call may name. */
const WORKSPACE_FACTOR = 10;
/** A file is stored again at each change, so one file may take only this share of a snapshot. */
const FILE_SHARE = 1 / 8;
/** A hook must answer in time. What is left is copied by the next checkpoints. */
const COPY_MS = 10_000;

/** The size up to which files are covered: the largest ones give way until the rest fits. */
function largestCovered(sizes: readonly number[][], caps: CallCaps): number {
  const largest = caps.bytes * FILE_SHARE;
  let total = 0;
  for (const part of sizes) for (const size of part) total += size <= largest ? size : 0;
  if (total <= caps.bytes) return largest;
  total = 0;
  for (const size of Float64Array.from(sizes.flat()).sort()) {
    total += size;
    if (total > caps.bytes) return size - 1;
  }
  return largest;
}

function readFile(path: string, largest: number): Buffer | undefined {
  const { fd, stats } = openFile(path);
  try {
    return stats.size <= largest ? readFileSync(fd) : undefined;
  } finally {
    closeSync(fd);
  }
}

/** Makes the entries of the parts that changed. */
class Copier {
  readonly packer: Packer;
  readonly #deadline = performance.now() + COPY_MS;

  constructor(
    blobs: Blobs,
    private readonly largest: number,
    private readonly isKept: (blob: string) => boolean,
  ) {
    this.packer = new Packer(blobs);
  }

  async entry({ path, type, bytes, stamp, settled, ...ownership }: Scanned, earlier?: Entry): Promise<Entry> {
    const found = { stamp, settled };
    if (type === 'folder') return { ...found, state: { type, ...ownership } };
    if (bytes > this.largest) return { ...found, gap: 'large' };
    const old = earlier?.state;
    if (earlier?.settled && earlier.stamp === stamp && old && (old.type !== 'file' || this.isKept(blobOf(old)))) {
      return earlier;
    }
    if (performance.now() > this.#deadline) return { ...found, gap: 'late' };
    let data: Buffer | undefined;
    try {
      if (type === 'link') return { ...found, state: { type, target: atEntry(path, (entry) => readlinkSync(entry)) } };
      data = readFile(path, this.largest);
    } catch {
      return { ...found, gap: 'unreadable' };
    }
    if (!data) return { ...found, gap: 'large' };
    const stored = await this.packer.add(data, old?.type === 'file' && this.isKept(blobOf(old)) ? old : undefined);
    return { ...found, state: Object.assign(stored, { type, ...ownership }) };
  }
}

async function storePart(packer: Packer, entries: Map<string, Entry>, digest?: string): Promise<StoredPart> {
  const gaps = [...entries].flatMap(([path, { gap }]): Gap[] => (gap ? [{ path, why: gap }] : []));
  const blobs = distinct([...entries.values()].flatMap(({ state }) => (state?.type === 'file' ? blobOf(state) : [])));
  const listing = await packer.add(Buffer.from(JSON.stringify([...entries])));
  return { digest: gaps.every(({ why }) => why === 'large') ? digest : undefined, listing, blobs, gaps };
}

/** Resolves once the checkpoint would survive a crash. `hash` names it in the store. */
export async function takeCheckpoint(blobs: Blobs, root: string, caps: CallCaps, skipped: readonly string[]) {
  // Two notes, since the folders' names are long and change less often than the checkpoint.
  const [latestNote, namesNote] = [`latest ${root}`, `names ${root}`];
  const [latest, knownNames = ''] = [blobs.readNote(latestNote), blobs.readNote(namesNote)];
  const earlier = (latest && readCheckpoint(blobs, latest)?.parts) || {};
  const found = await scan(root, (parsedJson(knownNames) ?? {}) as FolderNames, {
    entries: caps.files * WORKSPACE_FACTOR,
    skipped,
  });
  const largest = largestCovered(
    [...found.parts.values()].map(({ sizes }) => sizes),
    caps,
  );

  const needs = ({ blobs: contents, listing }: StoredPart) => [...contents, blobOf(listing)];
  const kept = new Set(distinct(Object.values(earlier).flatMap(needs)).filter((blob) => blobs.touch(blob)));
  const copier = new Copier(blobs, largest, (blob) => kept.has(blob));
  const parts: Record<string, StoredPart> = {};
  const changed: [number: number, entries: Map<string, Entry>, digest?: string][] = [];
  for (const [number, part] of found.parts) {
    const [old, digest] = [earlier[number], part.digest(largest)];
    if (digest && old?.digest === digest && needs(old).every((blob) => kept.has(blob))) {
      parts[number] = old;
      continue;
    }
    const oldEntries = old && readEntries(blobs, old);
    const entries = new Map<string, Entry>();
    for (const entry of part.entries()) entries.set(entry.path, await copier.entry(entry, oldEntries?.get(entry.path)));
    changed.push([number, entries, digest]);
    await letOthersRun();
  }
  await copier.packer.flush();
  for (const [number, entries, digest] of changed) parts[number] = await storePart(copier.packer, entries, digest);
  await copier.packer.flush();

  const { leftOut, unreadable, repositories, names } = found;
  const checkpoint: Checkpoint = { root, parts, leftOut, unreadable, repositories };
  const content = contentOf(JSON.stringify(checkpoint));
  await blobs.keep([content]);
  // Making room for one blob may have removed another.
  const needed = changed.length > 0 ? distinct(Object.values(parts).flatMap(needs)) : [];
  if (!needed.every((blob) => blobs.has(blob))) throw new Error('the snapshot store is full (`undo.maxMegabytes`)');
  const namesText = JSON.stringify(names);
  if (namesText !== knownNames) blobs.writeNote(namesNote, namesText);
  if (content.hash !== latest) blobs.writeNote(latestNote, content.hash);
  return { hash: content.hash, checkpoint };
}
