import { isRecord } from '../../base/json.js';
import type { Notice } from '../types.js';
import { cutToBytes } from './message.js';

const MAX_VALUE_BYTES = 1000;
const MAX_ARGS_BYTES = 10_000;
const MAX_REASONS = 8;

/** Keeps a notice within what every channel takes. The console has the whole call. */
export function truncate(notice: Notice): Notice {
  return {
    ...notice,
    args: isRecord(notice.args) ? truncateArguments(notice.args) : truncateValue(notice.args),
    reasons: notice.reasons.slice(0, MAX_REASONS).map((reason) => cutToBytes(reason, MAX_VALUE_BYTES)),
  };
}

function truncateArguments(args: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(args);
  const kept: [string, unknown][] = [];
  let bytes = 0;
  for (const [name, value] of entries) {
    const entry: [string, unknown] = [name, truncateValue(value)];
    bytes += Buffer.byteLength(JSON.stringify(entry));
    if (bytes > MAX_ARGS_BYTES) return { ...Object.fromEntries(kept), '…': `${entries.length - kept.length} more` };
    kept.push(entry);
  }
  return Object.fromEntries(kept);
}

function truncateValue(value: unknown): unknown {
  const text = typeof value === 'string' ? value : (JSON.stringify(value) ?? '');
  return Buffer.byteLength(text) <= MAX_VALUE_BYTES ? value : cutToBytes(text, MAX_VALUE_BYTES);
}
