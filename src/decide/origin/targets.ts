import { KINDS, traitsOf } from '../../kinds/registry.js';
import type { PathUse } from '../../kinds/types.js';
import { isPathName, isSearchName } from '../../labels/arguments.js';
import { couldBeFetched, hasScheme, isBareLink, isMail, linksIn } from './links.js';
import type { OriginRules } from './rules.js';
import { isTime } from './schema.js';
import { numbersInStatement } from './statements.js';
import { isLoopbackAddress, type TrustedList } from './trusted-list.js';
import type { OriginCall } from './types.js';
import { isFileWork, type Value, valuesOf } from './values.js';

/** A value that picks who or what a call acts on. */
export interface Target {
  readonly argument: string;
  readonly value: string;
  readonly form: 'name' | 'number' | 'address' | 'path';
  /** Whether the argument's `trusted` list covers it. */
  readonly listed: boolean;
  readonly path?: PathUse;
  /** The argument's `sources`. Absent for a part of a text or of code, which no field can fill. */
  readonly sources?: readonly string[];
}

const NETWORK_URL = /^(?:(?:https?|wss?|ftps?):|\/\/|www\.)/i;

/** Whether a tool could fetch this value, or a URL in it. What is searched for, or is a file's name, needs a scheme or `www.`. */
function isHandedUrl({ argument, text: given, role }: Value): boolean {
  const text = given.trim();
  if (role === 'url') return NETWORK_URL.test(text) || (!hasScheme(text) && couldBeFetched(text));
  if (role !== 'name' && role !== 'text') return false;
  if (NETWORK_URL.test(text) && couldBeFetched(text)) return true;
  if (role === 'text' || isSearchName(argument) || isPathName(argument)) return false;
  // A bare `example.com` has no room for data.
  if (couldBeFetched(text)) return !hasScheme(text) && isBareLink(text) && /[/?]|\..+\./.test(text);
  return linksIn(text).some((link) => NETWORK_URL.test(link));
}

/** A read that is handed a URL can carry data out, whatever its labels say. */
export function isExternalCall(rules: OriginRules, call: OriginCall): boolean {
  if (rules.external || call.readings.some((reading) => reading.external || KINDS[reading.kind].isExternal))
    return true;
  const onFiles = isFileWork(rules, call);
  const counts = ({ role }: Value): boolean => role === 'url' || (call.effect === 'read' && !onFiles);
  return valuesOf(rules, call).some((value) => counts(value) && isHandedUrl(value));
}

/** Lets the argument's `sources` vouch for a target that is its whole value. */
const filling = ({ role, sources = [] }: Value, target: Target): Target =>
  role === 'text' || traitsOf(role)?.code ? target : { ...target, sources };

export function addressTarget(argument: string, value: string, lists: readonly (TrustedList | undefined)[]): Target {
  const listed = lists.some((list) => (isMail(value) ? list?.hasValue(value) : list?.hasAddress(value)));
  return { argument, value, form: 'address', listed };
}

export function plainTarget(from: Value, value = from.text): Target {
  const { argument, role, trusted } = from;
  const form = role === 'id' || role === 'number' ? 'number' : 'name';
  return filling(from, { argument, value, form, listed: trusted?.hasValue(value) ?? false });
}

/** The targets that a value's kind finds in it. A date in a statement that destroys nothing is not one. */
function kindTargets(value: Value, destructive: boolean): Target[] {
  const { argument, text, role, trusted, reading = { objections: [] } } = value;
  return (traitsOf(role)?.targets(text, reading, destructive) ?? []).flatMap((target): Target | [] => {
    if (target.form === 'path')
      return filling(value, { ...target, argument, listed: trusted?.hasPath(target.value) ?? false });
    if (target.form === 'name') return destructive || !isTime(target.value) ? plainTarget(value, target.value) : [];
    // A command's list holds hosts to read from. It covers a command that sends only when nothing leaves the machine.
    const lists = target.sends && !isLoopbackAddress(target.value) ? [] : [trusted];
    return filling(value, addressTarget(argument, target.value, lists));
  });
}

/** Mail tools take `ann@a.com, bob@b.org` in one string. Each address in such a list must be vouched for by itself. */
function recipientsIn(text: string): string[] {
  const parts = text.split(/[,;] ?/);
  return parts.every(isMail) ? parts : [text];
}

export const numbersIn = (value: Value): Value[] =>
  traitsOf(value.role)?.code === 'statement' ? numbersInStatement(value) : [];

/** The targets of a write. What a destructive call removes is one even inside the workspace. */
export function targetsIn(value: Value, destructive: boolean): Target[] {
  if (value.role === 'name') return recipientsIn(value.text).map((recipient) => plainTarget(value, recipient));
  if (value.role === 'id') return [plainTarget(value)];
  const ids = numbersIn(value).filter(({ role }) => role === 'id');
  return [...kindTargets(value, destructive), ...ids.map((id) => ({ ...plainTarget(id), sources: undefined }))];
}

/** The URLs that a read carries. A host that is merely mentioned, as in a search, is not one. */
export function urlsOf(value: Value): Target[] {
  const { argument, text, role, trusted } = value;
  if (role !== 'name' && role !== 'text') return kindTargets(value, false).filter(({ form }) => form === 'address');
  if (role === 'name' && couldBeFetched(text.trim())) return [filling(value, addressTarget(argument, text, [trusted]))];
  return linksIn(text)
    .filter((link) => hasScheme(link) || /^www\.|\//i.test(link))
    .map((link) => addressTarget(argument, link, [trusted]));
}

/** Every target of a call, whatever its session has seen. */
export const targetsOf = (rules: OriginRules, call: OriginCall): Target[] =>
  valuesOf(rules, call).flatMap((value) => targetsIn(value, call.effect === 'destructive'));
