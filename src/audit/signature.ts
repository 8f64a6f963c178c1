import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { GateError } from '../base/errors.js';
import { isRecord } from '../base/json.js';

/** Keeps a signature made for one purpose from passing for another. */
type Purpose = 'checkpoint' | 'export' | 'erasure' | 'pruning' | 'base';

/** Statements hold no objects, so sorting their keys is enough. Unlike RFC 8785, this takes any string as a tenant's name. */
const message = (purpose: Purpose, statement: object): Buffer =>
  Buffer.from(
    `gatelatch ${purpose} 1\n${JSON.stringify(Object.entries(statement).sort(([a], [b]) => (a < b ? -1 : 1)))}`,
  );

export const signatureOf = (purpose: Purpose, statement: object, key: KeyObject): string =>
  sign(null, message(purpose, statement), key).toString('base64');

export const signed = <T extends object>(
  purpose: Purpose,
  statement: T,
  key: KeyObject,
): T & { signature: string } => ({
  ...statement,
  signature: signatureOf(purpose, statement, key),
});

/** Says whether any of the keys signed it. */
export function isSigned(purpose: Purpose, value: unknown, keys: readonly KeyObject[]): boolean {
  if (!isRecord(value)) return false;
  const { signature, ...statement } = value;
  if (typeof signature !== 'string') return false;
  const bytes = message(purpose, statement);
  return keys.some((key) => verify(null, bytes, key, Buffer.from(signature, 'base64')));
}

/** One key, or several after a rotation. */
export function readPublicKeys(pem: string): KeyObject[] {
  try {
    return pem
      .trim()
      .split(/(?=-----BEGIN )/)
      .map((block) => createPublicKey(block));
  } catch (cause) {
    const message = 'the public key must be in PEM form, as `gatelatch audit key` prints it';
    throw new GateError('invalid_key', message, { cause });
  }
}
