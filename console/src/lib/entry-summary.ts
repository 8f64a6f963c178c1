// How a log entry reads in one line. A damaged entry may hold any value in any field.
import type { AuditEntry } from '../../../src/store/types.js';
import { entry as words } from '../i18n/audit.js';
import { gateText, reasonTitle } from '../i18n/reasons.js';
import { review } from '../i18n/review.js';
import { argumentSummary } from './argument-summary.js';
import { dateTime } from './format.js';

/** One entry, or all the entries of one call, newest first. */
export type Steps = readonly [AuditEntry, ...AuditEntry[]];

/** The fields that summarise an entry with no arguments. */
const SUMMARY_FIELDS = ['reason', 'comment', 'error', 'message', 'channel', 'server', 'problem', 'tokens'];
/** What `call.settled` has in place of a person when the tool itself answered. */
const LOOK_UP = 'status look-up';

export const detail = (steps: Steps, name: string): unknown => steps.find((step) => step[name] !== undefined)?.[name];
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
export const filesOf = ({ files }: AuditEntry, name: string): string[] =>
  listOf((files as Record<string, unknown> | undefined)?.[name]).map(String);

function settlement({ as, settledBy }: AuditEntry): string {
  const how = as === 'done' ? review.done : review.not_done;
  return settledBy === LOOK_UP ? words.lookedUp(how) : words.settled(how, String(settledBy));
}

/** What happened and who did it, where the event's name does not say it all. */
export function accountOf(entry: AuditEntry): string | undefined {
  const { event, approver, subject } = entry;
  if (event === 'call.settled') return settlement(entry);
  if (event === 'audit.erased') return words.erasure(listOf(entry.digests).length);
  if (event === 'audit.pruned')
    return words.pruning(Number(entry.from), Number(entry.through), dateTime(Number(entry.before)));
  if (event === 'audit.base') return words.base(entry.seq);
  if (event === 'approval.partial') return words.partial(String(approver));
  if (event === 'limit.shadow') return reasonTitle(String(entry.code));
  if (event === 'call.uncertain' && entry.cause) return gateText(String(entry.cause));
  if (/^undo\./.test(event)) return words.by(String(subject));
  if (!approver) return undefined;
  return /^call\./.test(event)
    ? words.approvedBy(listOf(entry.approvers).join(', ') || String(approver))
    : words.by(String(approver));
}

/** The values that tell it from its neighbours. */
export function valuesOf(steps: Steps): string {
  const [{ erased, paths, code, event }] = steps;
  if (erased) return '';
  if (Array.isArray(paths)) return argumentSummary(paths);
  if (event === 'limit.shadow') return '';
  return argumentSummary(
    detail(steps, 'args') ?? [...SUMMARY_FIELDS.flatMap((name) => detail(steps, name) || []), ...(code ? [code] : [])],
  );
}
