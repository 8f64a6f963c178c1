import { createHash } from 'node:crypto';
import { parsedJson } from '../base/json.js';
import { BASE_EVENT, columnsOf, nextHash } from '../store/chain.js';
import type { NewEntry } from '../store/types.js';
import { ENTRY_FILTERS, type Seal } from './export.js';
import { isSigned, readPublicKeys } from './signature.js';
import type { Verification } from './types.js';

interface EntryLine {
  readonly tenant: string;
  readonly seq: number;
  readonly at: number;
  readonly previous: string;
  readonly hash: string;
  /** Set for an erased entry and for a base. Only the seal covers such a line. */
  readonly replacedBy?: number;
  readonly entry: NewEntry;
}

/** `seal` is the signed last line, which says what the export was filtered by. */
export type ExportVerification = Omit<Verification, 'checkpoints'> & { readonly seal?: Seal };

function matchesHash({ tenant, seq, at, previous, hash, entry }: EntryLine): boolean {
  try {
    return hash === nextHash({ seq: seq - 1, hash: previous }, tenant, at, columnsOf(entry));
  } catch {
    return false;
  }
}

/** Checks a JSONL export with nothing but the public key. Lines may come with or without their line ends. */
export async function verifyExport(
  lines: Iterable<string> | AsyncIterable<string>,
  publicKey: string,
): Promise<ExportVerification> {
  const keys = readPublicKeys(publicKey);
  const digest = createHash('sha256');
  let entries = 0;
  let seal: Seal | undefined;
  let last: EntryLine | undefined;
  /** Where entries are first skipped. Filters do that too, so it matters only if the seal disagrees. */
  let gap: { tenant: string; brokenAt: number } | undefined;
  const broken = (problem: string, place?: typeof gap): ExportVerification => ({
    ok: false,
    entries,
    ...place,
    problem,
  });

  for await (const raw of lines) {
    const text = raw.trim();
    if (text === '') continue;
    if (seal) return broken('lines were added after the seal');
    const line = parsedJson(text) as (EntryLine & { readonly seal?: Seal }) | undefined;
    if (!line) return broken(`line ${entries + 1} is not an entry`);
    if (line.seal) {
      seal = line.seal;
      // The digest does not cover this line, so anything else in it would pass unsigned.
      if (text !== JSON.stringify({ seal })) return broken('the line of the seal was changed');
      continue;
    }
    const { tenant, seq } = line;
    if (!line.replacedBy && !matchesHash(line))
      return broken(`line ${entries + 1} does not match its hash`, { tenant, brokenAt: seq });
    const expected = last?.tenant === tenant ? last.seq + 1 : 1;
    if (seq !== expected && line.entry?.event !== BASE_EVENT) gap ??= { tenant, brokenAt: expected };
    digest.update(`${text}\n`);
    entries++;
    last = line;
  }

  if (!seal) return broken('the export has no seal: it was cut off, or its log was broken');
  if (!isSigned('export', seal, keys)) return broken('the seal was changed, or signed with another key');
  if (seal.digest === digest.digest('hex')) return { ok: true, entries, seal };
  const isFiltered = Object.keys(seal).some((name) => (ENTRY_FILTERS as readonly string[]).includes(name));
  return broken(`these are not the ${seal.entries} entries that were sealed`, isFiltered ? undefined : gap);
}
