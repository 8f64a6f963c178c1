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

/** Where a value stands, by itself if it does so anywhere. */
function locate(text: string, value: string): RegExpExecArray | null {
  const bare = value.replace(/^https?:\/\/|\/$/gi, '').replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(`(?<![a-z\\d])${bare}(?![a-z\\d])`, 'i').exec(text) ?? new RegExp(bare, 'i').exec(text);
}

/** The text of recent untrusted results, to show an approver. It stays in this process: the store never holds it. */
export function createExcerpts() {
  const texts = new LRUCache<string, string>({
    maxSize: KEPT_CHARACTERS,
    sizeCalculation: (text) => text.length + ENTRY_OVERHEAD,
  });
  return {
    keep(epoch: string, source: Source, text: string): void {
      if (text.length <= LONGEST_RESULT) texts.set(keyOf(epoch, source), text);
    },
    /** The words around each value that these reasons object to. */
    find(epoch: string, reasons: readonly DecisionReason[], redact: (text: string) => string): Excerpt[] {
      const traced = reasons.filter(({ value, firstSeen }) => firstSeen && value && value.length <= LONGEST_VALUE);
      return traced.slice(0, MOST_EXCERPTS).flatMap(({ argument = '', value = '', firstSeen }) => {
        const source = firstSeen as Source;
        const text = texts.get(keyOf(epoch, source)) ?? '';
        const found = locate(text, value);
        if (!found) return [];
        const [start, end] = [found.index, found.index + found[0].length];
        const before = redact(text.slice(Math.max(0, start - REDACTED), start)).slice(-SHOWN);
        const after = redact(text.slice(end, end + REDACTED)).slice(0, SHOWN);
        // The open request holds the value whole in any case.
        return { argument, source, before, value: found[0], after };
      });
    },
  };
}
