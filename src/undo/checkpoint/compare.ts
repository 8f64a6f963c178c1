// What changed between two checkpoints of one workspace.
import { basename, dirname, sep } from 'node:path';
import { groupBy } from '../../base/group-by.js';
import { distinct } from '../../base/lists.js';
import { within } from '../../kinds/path/patterns.js';
import { lookAt } from '../../tools/files/pinned.js';
import { ancestors } from '../../tools/files/walk.js';
import type { Blobs } from '../blobs.js';
import { type Changed, expired } from '../manifest.js';
import type { CallCaps } from '../measure.js';
import { readStored } from '../packs.js';
import { type Change, readState, type State, same } from '../state.js';
import { partOf } from './part.js';
import { type Checkpoint, type Entry, readEntries } from './stored.js';

/** Settings of git's that name a program, or another file of settings. */
const RUNS_A_PROGRAM =
  /^\s*(?:hookspath|fsmonitor|\w*command|pager|editor|askpass|helper|program|external|textconv|driver|clean|smudge|process|cmd|path|uploadpack|receivepack)\s*=|=\s*"?!/i;

function entriesIn(blobs: Blobs, { parts }: Checkpoint, number: string): Map<string, Entry> {
  const part = parts[number];
  const entries = part ? readEntries(blobs, part) : new Map();
  if (!entries) throw expired();
  return entries;
}

/** Git's own work in `.git` is not a call's to take back. A hook is, and so is a setting that runs a program. */
function isGitsOwn(blobs: Blobs, { path, before, after }: Change): boolean {
  if (basename(dirname(path)) !== '.git') return basename(path) === '.git' && (before ?? after)?.type === 'folder';
  if (basename(path) === 'hooks') return after?.type !== 'link';
  const linesOf = (state: State) => ((state?.type === 'file' && readStored(blobs, state)) || '').toString().split('\n');
  const old = new Set(linesOf(before));
  return !linesOf(after).some((line) => RUNS_A_PROGRAM.test(line) && !old.has(line));
}

/** `also` are paths to list even where they are the same, so that their earlier state is known. */
export async function changesBetween(
  blobs: Blobs,
  [earlier, later]: readonly [Checkpoint, Checkpoint],
  caps: CallCaps,
  also: ReadonlySet<string>,
): Promise<Required<Changed>> {
  const wanted = [...also].filter((path) => within(earlier.root, path) && !path.includes(`${sep}.git${sep}`));
  const differing = distinct([...Object.keys(earlier.parts), ...Object.keys(later.parts)]).filter(
    (number) => earlier.parts[number]?.listing.hash !== later.parts[number]?.listing.hash,
  );
  const unseen = new Set([...earlier.leftOut, ...earlier.unreadable]);
  const changes: Change[] = [];
  const uncovered = earlier.repositories.filter((path) => !later.repositories.includes(path));

  async function compare(path: string, was?: Entry, is?: Entry): Promise<void> {
    if (!was && [path, ...ancestors(path)].some((part) => unseen.has(part))) return;
    if (was?.gap || (!was && is?.gap && is.gap !== 'late')) {
      if (was?.stamp !== is?.stamp) uncovered.push(path);
      return;
    }
    // What the later checkpoint lacks may be gone, or merely no longer covered.
    const stats = is?.state ? undefined : lookAt(path);
    const read = (stats?.size ?? 0) > caps.bytes ? undefined : await readState(path, stats).catch(() => undefined);
    const after = is?.state ?? read;
    if (after === undefined) return void uncovered.push(path);
    const change = { path, before: was?.state ?? null, after };
    if ((also.has(path) || !same(change.before, after)) && !isGitsOwn(blobs, change)) changes.push(change);
  }

  const wantedIn = groupBy(wanted, (path) => String(partOf(dirname(path))));
  for (const number of distinct([...differing, ...wantedIn.keys()])) {
    const [was, is] = [entriesIn(blobs, earlier, number), entriesIn(blobs, later, number)];
    for (const path of new Set([...was.keys(), ...is.keys(), ...(wantedIn.get(number) ?? [])])) {
      const [old, now] = [was.get(path), is.get(path)];
      if (also.has(path) || !old?.state || !now?.state || !same(old.state, now.state)) await compare(path, old, now);
    }
  }
  return { changes, uncovered };
}
