import { readlinkSync, type Stats } from 'node:fs';
import { atEntry, type Ownership } from '../tools/files/pinned.js';
import { forEachOverlapped, hashFile } from './content.js';
import type { Stored } from './packs.js';

/** What is at one path; null is nothing. A special file (a pipe, socket or device) cannot be put back. */
export type State =
  | ({ readonly type: 'file' } & Stored & Ownership)
  | ({ readonly type: 'folder' } & Ownership)
  | { readonly type: 'link'; readonly target: string }
  | { readonly type: 'special' }
  | null;

export interface Change {
  readonly path: string;
  readonly before: State;
  readonly after: State;
}

export const isSpecial = (stats: Stats): boolean => !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink());

export async function readState(path: string, stats: Stats | undefined): Promise<State> {
  if (!stats) return null;
  if (isSpecial(stats)) return { type: 'special' };
  if (stats.isSymbolicLink()) return { type: 'link', target: atEntry(path, (entry) => readlinkSync(entry)) };
  const ownership = { mode: stats.mode & 0o7777, uid: stats.uid, gid: stats.gid };
  if (stats.isDirectory()) return { type: 'folder', ...ownership };
  return { type: 'file', hash: await hashFile(path), bytes: stats.size, ...ownership };
}

export async function readStates(entries: Iterable<[string, Stats | undefined]>): Promise<Map<string, State>> {
  const states = new Map<string, State>();
  await forEachOverlapped([...entries], async ([path, stats]) => states.set(path, await readState(path, stats)));
  return states;
}

/** What a change is judged by. Times and owners are left out: touching a file is not an edit. */
export function signature(state: State): string {
  switch (state?.type) {
    case 'file':
      return `file ${state.mode} ${state.hash}`;
    case 'folder':
      return `folder ${state.mode}`;
    case 'link':
      return `link ${state.target}`;
    default:
      return state?.type ?? 'absent';
  }
}

export const same = (a: State, b: State): boolean => signature(a) === signature(b);

export const reversed = (changes: readonly Change[]): Change[] =>
  changes.map(({ path, before, after }) => ({ path, before: after, after: before }));

export const pathOf = ({ path }: { readonly path: string }): string => path;

/** Puts parents before what they hold. */
export const byPath = (a: Change, b: Change): number => (a.path < b.path ? -1 : 1);
