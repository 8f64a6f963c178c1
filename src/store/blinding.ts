// A plain hash of a short value gives the value away to anyone who can guess it. So the log holds none.
import { hash, randomBytes, randomUUID } from 'node:crypto';
import { isRecord } from '../base/json.js';
import { type NewEntry, recordKind, type Transaction } from './types.js';

/** One secret for each tenant. As a record, it reaches every node and no reader of the log. */
const digestKeys = recordKind<string>('digest-key');

/** The form in which the log holds a SHA-256. SHA-3 can be keyed by a prefix, at a fifth of an HMAC's cost. */
export function keyedDigest(tx: Transaction, sha256: string): string {
  const stored = tx.get(digestKeys, 'log');
  const key = stored ?? randomBytes(32).toString('hex');
  if (!stored) tx.put(digestKeys, 'log', key);
  return hash('sha3-256', key + sha256, 'hex');
}

/** Arguments and a kept result are somebody else's JSON, in which these names mean nothing. */
function keyed(tx: Transaction, fields: Readonly<Record<string, unknown>>, areLabels = false): Record<string, unknown> {
  const result = { ...fields };
  for (const name in fields) {
    const field = fields[name];
    if (typeof field === 'string') {
      if (name === 'fingerprint' || name === 'sha256') result[name] = keyedDigest(tx, field);
    } else if (isRecord(field) && (areLabels || (name !== 'args' && name !== 'value'))) {
      result[name] = keyed(tx, field, name === 'argDigests');
    }
  }
  return result;
}

/**
 * The entry with each `fingerprint` and `sha256` keyed, and with a salt. Erasure removes the salt, so the hash that
 * stays cannot confirm a guess at what was erased.
 */
export function blinded(tx: Transaction, entry: NewEntry): NewEntry {
  const result = keyed(tx, entry);
  result.salt = randomUUID().slice(-22);
  return result as NewEntry;
}
