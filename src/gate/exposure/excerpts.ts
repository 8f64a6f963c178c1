import { LRUCache } from 'lru-cache';
import type { Excerpt } from '../../approvals/types.js';
import type { Source } from '../../decide/origin/types.js';
import type { DecisionReason } from '../../decide/types.js';

const KEPT_CHARACTERS = 16_000_000;
const LONGEST_RESULT = 1_000_000;
const ENTRY_OVERHEAD = 256;
const MOST_EXCERPTS = 5;
const LONGEST_VALUE = 1000;
/** The characters shown on each side of a value. */
const SHOWN = 160;
/** More is redacted than is shown, so that the edge of an excerpt cannot cut a secret into something unrecognised. */
const REDACTED = 2000;

/** An epoch belongs to one scope of one tenant. */
const keyOf = (epoch: string, { callId }: Source): string => epoch + callId;

const lengthOf = (parts: readonly string[]): number => parts.reduce((sum, part) => sum + part.length, 0);

/** Where a value stands, by itself if it does so anywhere. */
function locate(parts: readonly string[], value: string): RegExpExecArray | undefined {
  const bare = value.replace(/^https?:\/\/|\/$/gi, '').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const patterns = [new RegExp(`(?<![a-z\\d])${bare}(?![a-z\\d])`, 'i'), new RegExp(bare, 'i')];
  return patterns.flatMap((pattern) => parts.map((part) => pattern.exec(part))).find((found) => found !== null);
}

/** The text of recent untrusted results, to show an approver. It stays in this process: the store never holds it. */
export function createExcerpts() {
  const results = new LRUCache<string, readonly string[]>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (parts) => lengthOf(parts) + ENTRY_OVERHEAD,
  });
  return {
    /** An excerpt stays within one part, since the next may be the same content in another form. */
    keep(epoch: string, source: Source, parts: readonly string[]): void {
      if (lengthOf(parts) <= LONGEST_RESULT) results.set(keyOf(epoch, source), parts);
    },
    /** The words around each value that these reasons object to. */
    find(epoch: string, reasons: readonly DecisionReason[], redact: (text: string) => string): Excerpt[] {
      const traced = reasons.filter(({ value, firstSeen }) => firstSeen && value && value.length <= LONGEST_VALUE);
      return traced.slice(0, MOST_EXCERPTS).flatMap(({ argument = '', value = '', firstSeen }) => {
        const source = firstSeen as Source;
        const found = locate(results.get(keyOf(epoch, source)) ?? [], value);
        if (!found) return [];
        const text = found.input;
        const [start, end] = [found.index, found.index + found[0].length];
        const before = redact(text.slice(Math.max(0, start - REDACTED), start)).slice(-SHOWN);
        const after = redact(text.slice(end, end + REDACTED)).slice(0, SHOWN);
        // The open request holds the value whole in any case.
        return { argument, source, before, value: found[0], after };
      });
    },
  };
}
