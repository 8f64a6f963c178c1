// A checkpoint as the store keeps it.
import type { Blobs } from '../blobs.js';
import { readStored, type Stored } from '../packs.js';
import type { State } from '../state.js';

/** Something in the workspace that cannot be rebuilt and is not covered. `late`: there was no time left to copy it. */
export interface Gap {
  readonly path: string;
  readonly why: 'large' | 'unreadable' | 'late';
}

/** It has a `state` or a `gap`. */
export interface Entry {
  readonly stamp: string;
  readonly settled: boolean;
  readonly state?: NonNullable<State>;
  readonly gap?: Gap['why'];
}

export interface StoredPart {
  readonly digest?: string;
  /** Its entries by path. */
  readonly listing: Stored;
  /** Where the content of its files is. */
  readonly blobs: readonly string[];
  readonly gaps: readonly Gap[];
}

export interface Checkpoint {
  readonly root: string;
  readonly parts: Readonly<Record<string, StoredPart>>;
  readonly leftOut: readonly string[];
  readonly unreadable: readonly string[];
  readonly repositories: readonly string[];
}

export function readCheckpoint(blobs: Blobs, hash: string): Checkpoint | undefined {
  const text = blobs.readText(hash);
  return text === undefined ? undefined : JSON.parse(text);
}

export function readEntries(blobs: Blobs, { listing }: StoredPart): Map<string, Entry> | undefined {
  const data = readStored(blobs, listing);
  return data && new Map(JSON.parse(data.toString()));
}

export const gapsOf = ({ parts, unreadable }: Checkpoint): Gap[] => [
  ...Object.values(parts).flatMap(({ gaps }) => gaps),
  ...unreadable.map((path): Gap => ({ path, why: 'unreadable' })),
];
