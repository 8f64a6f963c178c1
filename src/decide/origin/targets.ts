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

export const reachesOut = (rules: OriginRules, call: OriginCall): boolean =>
  rules.external || call.readings.some((reading) => reading.external || reading.kind === 'url');

export function addressTarget(argument: string, value: string, lists: readonly (TrustedList | undefined)[]): Target {
  const listed = lists.some((list) => (isMail(value) ? list?.hasValue(value) : list?.hasAddress(value)));
  return { argument, value, form: 'address', listed };
}

export function plainTarget({ argument, text, role, trusted }: Value, value = text): Target {
  const form = role === 'id' || role === 'number' ? 'number' : 'name';
  return { argument, value, form, listed: trusted?.hasValue(value) ?? false };
}

function pathTargets({ argument, role, trusted, reading }: Value, destructive: boolean): Target[] {
  return (reading?.paths ?? [])
    .filter(({ inside, access }) => {
      const changed = access === 'write' || access === 'delete';
      if (!inside) return changed || role === 'path';
      return destructive && (role === 'path' ? changed : access === 'delete');
    })
    .map((path) => ({ argument, value: path.real, form: 'path', listed: trusted?.hasPath(path.real) ?? false, path }));
}

/** A command's list holds hosts to read from. It clears a command that sends only when nothing leaves the machine. */
function commandAddresses({ argument, trusted, reading }: Value): Target[] {
  const sends = reading?.external === true && reading.network !== 'fetch';
  return (reading?.addresses ?? []).map((address) =>
    addressTarget(argument, address, sends && !isLoopbackAddress(address) ? [] : [trusted]),
  );
}

/** Mail tools take `ann@a.com, bob@b.org` in one string. Each address in such a list needs its own voucher. */
function recipientsIn(text: string): string[] {
  const parts = text.split(/[,;] ?/);
  return parts.every(isMail) ? parts : [text];
}

/** The targets of a write. What a destructive call removes is one even inside the workspace. */
export function targetsIn(value: Value, destructive: boolean): Target[] {
  switch (value.role) {
    case 'name':
      return recipientsIn(value.text).map((recipient) => plainTarget(value, recipient));
    case 'id':
      return [plainTarget(value)];
    case 'url':
      return [addressTarget(value.argument, value.text, [value.trusted])];
    case 'path':
      return pathTargets(value, destructive);
    case 'shell':
      return [...commandAddresses(value), ...pathTargets(value, destructive)];
    case 'sql':
      return (value.reading?.literals ?? [])
        .filter((literal) => literal !== '' && (destructive || !isTime(literal)))
        .map((literal) => plainTarget(value, literal));
    default:
      return [];
  }
}

/** The URLs that a read carries. A host that is merely mentioned, as in a search, is not one. */
export function urlsOf(value: Value): Target[] {
  const { argument, text, role, trusted } = value;
  if (role === 'shell') return commandAddresses(value);
  if (role === 'url' || (role === 'name' && couldBeFetched(text.trim())))
    return [addressTarget(argument, text, [trusted])];
  if (role !== 'name' && role !== 'text') return [];
  return linksIn(text)
    .filter((link) => hasScheme(link) || /^www\.|\//i.test(link))
    .map((link) => addressTarget(argument, link, [trusted]));
}

/** Every target of a call, whatever its session has seen. */
export const targetsOf = (rules: OriginRules, call: OriginCall): Target[] =>
  valuesOf(rules, call).flatMap((value) => targetsIn(value, call.effect === 'destructive'));
