import { GateError } from '../base/errors.js';
import { type Blobs, type Content, contentOf } from './blobs.js';
import { hashFile } from './content.js';
import type { Change, State } from './state.js';

/** The state of the files before a call. Whatever else is found below `roots` afterwards is new. */
export interface StateBefore {
  readonly roots: readonly string[];
  /** Folders above the roots that did not exist. */
  readonly parents: readonly string[];
  readonly before: readonly (readonly [string, State])[];
  /** The hashes of the checkpoints, where the call may change more than it names. */
  readonly checkpoints?: readonly string[];
  /** The large blobs that were stored for this call alone. */
  readonly fresh?: readonly string[];
  /** For a command that went on in the background: what it had changed when it returned. */
  readonly seen?: readonly Change[];
}

export interface Changed {
  readonly changes: readonly Change[];
  /** What changed too, but has no copy. */
  readonly uncovered?: readonly string[];
}

/** The state before a call or, once it is sealed, what it changed. */
export type Listing = StateBefore | Changed;

/** One call's snapshot: small, plain JSON. */
export interface Manifest {
  /** When it expires, by the policy that it was taken under. */
  readonly until: number;
  /** For people: the first hundred paths that the call named or, once sealed, changed. */
  readonly paths: readonly string[];
  /** A long listing is kept as a blob, and this is its hash. */
  readonly listing: Listing | string;
}

const SHOWN_PATHS = 100;
const INLINE_CHARACTERS = 2048;

export const expired = (): GateError =>
  new GateError('undo_expired', 'the snapshot is no longer kept: see `undo.maxDays` and `undo.maxMegabytes`');

/** The files among `states`, to be copied from where they are now. */
export function contentsOf(states: Iterable<readonly [string, State]>): Content[] {
  return [...states].flatMap(([path, state]) => {
    if (state?.type !== 'file') return [];
    const write = async (fd: number) => {
      if ((await hashFile(path, fd)) !== state.hash) throw new Error(`\`${path}\` changed while it was being copied`);
    };
    return [{ hash: state.hash, bytes: state.bytes, write }];
  });
}

export const shownPaths = ({ changes }: Changed): string[] => changes.slice(0, SHOWN_PATHS).map(({ path }) => path);

export async function saveManifest(
  blobs: Blobs,
  listing: Listing,
  contents: readonly Content[],
  until = Date.now() + blobs.maxAgeMs,
): Promise<Manifest> {
  const paths = 'changes' in listing ? shownPaths(listing) : listing.roots.slice(0, SHOWN_PATHS);
  const text = JSON.stringify(listing);
  if (text.length <= INLINE_CHARACTERS) {
    if (contents.length > 0) await blobs.keep(contents);
    return { until, paths, listing };
  }
  const long = contentOf(text);
  await blobs.keep([...contents, long]);
  return { until, paths, listing: long.hash };
}

export function loadListing(blobs: Blobs, { listing, until }: Manifest): Listing {
  if (Date.now() > until) throw expired();
  if (typeof listing !== 'string') return listing;
  const text = blobs.readText(listing);
  if (text === undefined) throw expired();
  return JSON.parse(text);
}
