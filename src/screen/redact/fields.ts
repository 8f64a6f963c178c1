// Redaction of a structured value's strings and numbers by their key.
import { isRecord } from '../../base/json.js';
import { holdsMarker } from '../markers.js';
import { isReference, NAME_FIELD, SECRET_FLAG, SECRET_TYPE, secrecyOf, snakeCase, VALUE_FIELD } from './names.js';
import { findPersonalData } from './personal.js';
import type { Kind, Span } from './span.js';
import { isSecretValue, kindOf } from './values.js';

const SHORT_CODE = /(?:^|_)(?:cv[vc]2?|otp)$|^(?:card_)?(?:pin|security_code)$/;
const MAY_BE_SHORT_CODE = /cv[vc]|otp|pin|security/i;

/** In a result, placeholders and labels stay. */
export function secretInResult(key: string, value: string | number): Kind | undefined {
  const secrecy = secrecyOf(key);
  if (!secrecy || (typeof value === 'number' && secrecy !== 'password')) return undefined;
  // A `pass` may also be a test's result, so its value must look like a password.
  const judgedAs = /^(?:pw|pass)$/i.test(key) ? 'qualified' : secrecy;
  return isSecretValue(judgedAs, String(value)) && !isReference(key, String(value)) ? kindOf(secrecy) : undefined;
}

/** In the log, the name is enough: a password may look like anything, and an entry cannot be changed later. */
export function secretInLog(key: string, value: string | number): Kind | undefined {
  const secrecy = MAY_BE_SHORT_CODE.test(key) && SHORT_CODE.test(snakeCase(key)) ? 'password' : secrecyOf(key);
  if (!secrecy || value === '' || holdsMarker(String(value))) return undefined;
  if (secrecy === 'qualified') return secretInResult(key, value);
  return secrecy === 'maybe' && typeof value === 'number' ? undefined : kindOf(secrecy);
}

/** All of `passwords: { ann: … }` is secret. `auth: { user: … }` holds other things too. */
export const coversInLog = (key: string): boolean => ['password', 'secret'].includes(secrecyOf(key) ?? '');

/** The name that the values of a Kubernetes Secret are judged by. */
export const SECRET_DATA = 'kubernetes secret value';

const isKubernetesSecret = ({ kind, type }: Record<string, unknown>): boolean =>
  kind === 'Secret' || (typeof type === 'string' && /^(?:Opaque$|kubernetes\.io\/)/.test(type));

/** The name to judge a field by. For `value` it is what its record says of it, as in `{ name: 'DB_PASSWORD', value: … }`. */
export function nameOfField(record: Record<string, unknown>, key: string, above: string): string {
  if (key === 'pass' && ('user' in record || 'username' in record)) return 'password';
  if (key === 'data' || key === 'stringData') return isKubernetesSecret(record) ? SECRET_DATA : key;
  if (!VALUE_FIELD.test(key) || secrecyOf(key)) return key;
  let name: string | undefined;
  for (const [field, value] of Object.entries(record)) {
    if (value === true && SECRET_FLAG.test(field)) return SECRET_DATA;
    if (typeof value !== 'string') continue;
    if (/^type$/i.test(field) && SECRET_TYPE.test(value)) return SECRET_DATA;
    if (NAME_FIELD.test(field) && secrecyOf(value)) return value;
    if (/^(?:name|key)$/i.test(field)) name = value;
  }
  return name ?? above;
}

/** A card or phone number may come as a JSON number. */
export function personalNumber(value: string | number): Kind | undefined {
  if (typeof value !== 'number' || value < 1e10 || !Number.isInteger(value)) return undefined;
  const spans: Span[] = [];
  findPersonalData(String(value), spans);
  return spans[0]?.kind;
}

/** The name that a cell under a secret's name is judged by. It is `qualified`, since a cell may also hold a type. */
const SECRET_CELL = 'secret in a table';

const namesSecret = (cell: unknown): boolean => typeof cell === 'string' && secrecyOf(cell) !== undefined;

/** The header of a list of rows, if it names a secret: the `columns` beside the list, or else its first row. */
export function secretHeader(rows: readonly unknown[], holder: unknown): readonly unknown[] | undefined {
  const header = (isRecord(holder) && (holder.columns ?? holder.headers)) || rows[0];
  return Array.isArray(rows[0]) && Array.isArray(header) && header.some(namesSecret) ? header : undefined;
}

/** The name to judge a list's item by, where it is a cell under `header` or the second of a pair. */
export function nameOfItem(
  list: readonly unknown[],
  index: number,
  above: string,
  header?: readonly unknown[],
): string {
  const isSecret = namesSecret(header?.[index]) || (index === 1 && list.length === 2 && namesSecret(list[0]));
  return isSecret && !secrecyOf(above) ? SECRET_CELL : above;
}
