import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { GateError } from '../base/errors.js';
import { isRecord } from '../base/json.js';

/** Keeps a signature made for one purpose from passing for the other. */
type Purpose = 'checkpoint' | 'export';

/** Statements are flat, so sorting their keys is enough. Unlike RFC 8785, this takes any string as a tenant's name. */
const message = (purpose: Purpose, statement: object): Buffer =>
  Buffer.from(
    `gatelatch ${purpose} 1\n${JSON.stringify(Object.entries(statement).sort(([a], [b]) => (a < b ? -1 : 1)))}`,
  );

export const signed = <T extends object>(
  purpose: Purpose,
  statement: T,
  key: KeyObject,
): T & { signature: string } => ({
  ...statement,
  signature: sign(null, message(purpose, statement), key).toString('base64'),
});

export function isSigned(purpose: Purpose, value: unknown, key: KeyObject): boolean {
  if (!isRecord(value)) return false;
  const { signature, ...statement } = value;
  return (
    typeof signature === 'string' && verify(null, message(purpose, statement), key, Buffer.from(signature, 'base64'))
  );
}

export function readPublicKey(pem: string): KeyObject {
  try {
    return createPublicKey(pem.trim());
  } catch (cause) {
    const message = 'the public key must be in PEM form, as `gatelatch audit key` prints it';
    throw new GateError('invalid_key', message, { cause });
  }
}
