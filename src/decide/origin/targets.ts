import { KINDS, traitsOf } from '../../kinds/registry.js';
import type { PathUse } from '../../kinds/types.js';
import { couldBeFetched, hasScheme, isMail, linksIn } from './links.js';
import type { OriginRules } from './rules.js';
import { isTime } from './schema.js';
import { isLoopbackAddress, type TrustedList } from './trusted-list.js';
import type { OriginCall } from './types.js';
import { type Value, valuesOf } from './values.js';

/** A value that picks who or what a call acts on. */
export interface Target {
  readonly argument: string;
  readonly value: string;
  readonly form: 'name' | 'number' | 'address' | 'path';
  /** Whether the argument's `trusted` list covers it. */
  readonly listed: boolean;
  readonly path?: PathUse;
}

export const isExternalCall = (rules: OriginRules, call: OriginCall): boolean =>
  rules.external || call.readings.some((reading) => reading.external || KINDS[reading.kind].isExternal);

export function addressTarget(argument: string, value: string, lists: readonly (TrustedList | undefined)[]): Target {
  const listed = lists.some((list) => (isMail(value) ? list?.hasValue(value) : list?.hasAddress(value)));
  return { argument, value, form: 'address', listed };
}

export function plainTarget({ argument, text, role, trusted }: Value, value = text): Target {
  const form = role === 'id' || role === 'number' ? 'number' : 'name';
  return { argument, value, form, listed: trusted?.hasValue(value) ?? false };
}

/** The targets that a value's kind finds in it. A date in a statement that destroys nothing is not one. */
function kindTargets(value: Value, destructive: boolean): Target[] {
  const { argument, text, role, trusted, reading = { objections: [] } } = value;
  return (traitsOf(role)?.targets(text, reading, destructive) ?? []).flatMap((target): Target | [] => {
    if (target.form === 'path') return { ...target, argument, listed: trusted?.hasPath(target.value) ?? false };
    if (target.form === 'name') return destructive || !isTime(target.value) ? plainTarget(value, target.value) : [];
    // A command's list holds hosts to read from. It covers a command that sends only when nothing leaves the machine.
    return addressTarget(argument, target.value, target.sends && !isLoopbackAddress(target.value) ? [] : [trusted]);
  });
}

/** Mail tools take `ann@a.com, bob@b.org` in one string. Each address in such a list must be vouched for by itself. */
function recipientsIn(text: string): string[] {
  const parts = text.split(/[,;] ?/);
  return parts.every(isMail) ? parts : [text];
}

/** The targets of a write. What a destructive call removes is one even inside the workspace. */
export function targetsIn(value: Value, destructive: boolean): Target[] {
  if (value.role === 'name') return recipientsIn(value.text).map((recipient) => plainTarget(value, recipient));
  return value.role === 'id' ? [plainTarget(value)] : kindTargets(value, destructive);
}

/** The URLs that a read carries. A host that is merely mentioned, as in a search, is not one. */
export function urlsOf(value: Value): Target[] {
  const { argument, text, role, trusted } = value;
  if (role !== 'name' && role !== 'text') return kindTargets(value, false).filter(({ form }) => form === 'address');
  if (role === 'name' && couldBeFetched(text.trim())) return [addressTarget(argument, text, [trusted])];
  return linksIn(text)
    .filter((link) => hasScheme(link) || /^www\.|\//i.test(link))
    .map((link) => addressTarget(argument, link, [trusted]));
}

/** Every target of a call, whatever its session has seen. */
export const targetsOf = (rules: OriginRules, call: OriginCall): Target[] =>
  valuesOf(rules, call).flatMap((value) => targetsIn(value, call.effect === 'destructive'));
