import { GateError, messageOf } from '../base/errors.js';
import { isRecord } from '../base/json.js';
import { plainJson } from '../base/plain-json.js';
import { closestWord, suggest } from '../base/suggest.js';
import { type Args, DEFAULT_TENANT, type Principal } from '../base/types.js';

const NAME_LENGTH = 512;
const CONTEXT_LIMITS = { depth: 32, characters: 1_000_000, values: 20_000 };

/** What the host passes in is checked here. A fault in it is misuse, so these throw `invalid_input`. */
export function checkedName(what: string, value: unknown): string {
  if (typeof value === 'string' && value !== '' && value.length <= NAME_LENGTH && value.isWellFormed()) return value;
  throw new GateError('invalid_input', `\`${what}\` must be a string of 1 to ${NAME_LENGTH} characters`);
}

export const optionalName = (what: string, value: unknown): string | undefined =>
  value === undefined || value === null ? undefined : checkedName(what, value);

/** A misspelt option would silently mean its default. */
export function checkKeys(what: string, given: unknown, known: readonly string[]): void {
  if (!isRecord(given)) throw new GateError('invalid_input', `the ${what}s must be an object`);
  const unknown = Object.keys(given).find((key) => given[key] !== undefined && !known.includes(key));
  if (unknown) throw new GateError('invalid_input', `unknown ${what} \`${unknown}\`; ${suggest(unknown, known)}`);
}

/** For an object that may have more fields, such as a user: `tenantId` with no `tenant` must not mean no tenant. */
export function checkTypos(what: string, given: unknown, known: readonly string[]): void {
  if (!isRecord(given)) throw new GateError('invalid_input', `\`${what}\` must be an object`);
  for (const key of Object.keys(given)) {
    const meant = !known.includes(key) && closestWord(key.replace(/_?id$/i, ''), known);
    if (meant && given[meant] === undefined && given[key] !== undefined)
      throw new GateError('invalid_input', `\`${what}\` has \`${key}\`; did you mean \`${meant}\`?`);
  }
}

export function checkedPrincipal(what: string, principal: Principal | undefined): Required<Principal> {
  checkTypos(what, principal, ['subject', 'tenant', 'roles']);
  const roles = principal?.roles ?? [];
  if (!Array.isArray(roles)) throw new GateError('invalid_input', `\`${what}.roles\` must be a list of strings`);
  return Object.freeze({
    subject: checkedName(`${what}.subject`, principal?.subject),
    tenant: optionalName(`${what}.tenant`, principal?.tenant) ?? DEFAULT_TENANT,
    roles: Object.freeze(roles.map((role) => checkedName(`${what}.roles`, role))),
  });
}

export function checkedContext(context: unknown): Args {
  if (!isRecord(context)) throw new GateError('invalid_input', '`context` must be an object');
  try {
    return plainJson(context, CONTEXT_LIMITS) as Args;
  } catch (error) {
    throw new GateError('invalid_input', `\`context\` ${messageOf(error)}`);
  }
}

export function checkedAmount(what: string, value: unknown): number {
  if (typeof value === 'number' && Number.isFinite(value) && value >= 0) return value;
  throw new GateError('invalid_input', `\`${what}\` must be a number, 0 or more`);
}

/** A person's or a model's remark, cut to a length that a page can show. */
export const remark = (text: unknown): string | undefined =>
  typeof text === 'string' && text !== '' ? text.slice(0, 4000).toWellFormed() : undefined;
