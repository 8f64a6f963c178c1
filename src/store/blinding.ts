// A plain hash of a short value gives the value away to anyone who can guess it. So the log holds none.
import { createHmac, randomBytes, randomUUID } from 'node:crypto';
import { isRecord } from '../base/json.js';
import { type NewEntry, recordKind, type Transaction } from './types.js';

/** One secret for each tenant. As a record, it reaches every node and no reader of the log. */
const digestKeys = recordKind<string>('digest-key');

/** The form in which the log holds a SHA-256. */
export function keyedDigest(tx: Transaction, sha256: string): string {
  const stored = tx.get(digestKeys, 'log');
  const key = stored ?? randomBytes(32).toString('hex');
  if (!stored) tx.put(digestKeys, 'log', key);
  return createHmac('sha256', key).update(sha256).digest('hex');
}

/**
 * The entry with its `fingerprint` and each field's `sha256` keyed, and with a salt. Erasure removes the salt, so the
 * hash that stays cannot confirm a guess at what was erased.
 */
export function blinded(tx: Transaction, entry: NewEntry): NewEntry {
  const result: Record<string, unknown> = { ...entry, salt: randomUUID().slice(-22) };
  for (const name in entry) {
    const field = entry[name];
    if (name === 'fingerprint' && typeof field === 'string') result[name] = keyedDigest(tx, field);
    else if (name !== 'args' && isRecord(field) && typeof field.sha256 === 'string') {
      result[name] = { ...field, sha256: keyedDigest(tx, field.sha256) };
    }
  }
  return result as NewEntry;
}
