// Redaction of a structured value's strings and numbers by their key.
import { holdsMarker } from '../markers.js';
import { secrecyOf, snakeCase } from './names.js';
import { findPersonalData } from './personal.js';
import type { Kind, Span } from './span.js';
import { isSecretValue, kindOf } from './values.js';

const SHORT_CODE = /(?:^|_)(?:cv[vc]2?|otp)$|^(?:card_)?(?:pin|security_code)$/;
const MAY_BE_SHORT_CODE = /cv[vc]|otp|pin|security/i;

/** In a result, placeholders and labels stay. */
export function secretInResult(key: string, value: string | number): Kind | undefined {
  const secrecy = secrecyOf(key);
  if (!secrecy || (typeof value === 'number' && secrecy !== 'password')) return undefined;
  return isSecretValue(secrecy, String(value)) ? kindOf(secrecy) : undefined;
}

/** In the log, the name is enough: a password may look like anything, and an entry cannot be changed later. */
export function secretInLog(key: string, value: string | number): Kind | undefined {
  const secrecy = MAY_BE_SHORT_CODE.test(key) && SHORT_CODE.test(snakeCase(key)) ? 'password' : secrecyOf(key);
  if (!secrecy || value === '' || holdsMarker(String(value))) return undefined;
  return secrecy === 'maybe' && typeof value === 'number' ? undefined : kindOf(secrecy);
}

/** All of `passwords: { ann: … }` is secret. `auth: { user: … }` holds other things too. */
export const coversInLog = (key: string): boolean => (secrecyOf(key) ?? 'maybe') !== 'maybe';

/** A card or phone number may come as a JSON number. */
export function personalNumber(value: string | number): Kind | undefined {
  if (typeof value !== 'number' || value < 1e10 || !Number.isInteger(value)) return undefined;
  const spans: Span[] = [];
  findPersonalData(String(value), spans);
  return spans[0]?.kind;
}
