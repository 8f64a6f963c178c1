import { traitsOf } from '../../kinds/registry.js';
import { isFollowedLink } from './following.js';
import { linksIn } from './links.js';
import { explainAll, type Fault, objection, quoted, resultOf, traced } from './objections.js';
import { isRequested } from './requested.js';
import type { OriginRules } from './rules.js';
import { isTime } from './schema.js';
import { sensitiveSource } from './sensitive.js';
import { addressTarget, isExternalCall, numbersIn, plainTarget, type Target, targetsIn, urlsOf } from './targets.js';
import type { OriginCall, OriginObjection, OriginState } from './types.js';
import { isFileWork, type Role, type Value, valuesOf } from './values.js';
import { isGivenWhole, isNamedByUser, isVouched, textTarget } from './vouch.js';
import { foreignValue, isDescribed } from './wording.js';

const withRole = (values: readonly Value[], ...roles: Role[]): Value[] =>
  values.filter(({ role }) => roles.includes(role));

const codeOf = ({ role }: Value) => traitsOf(role)?.code;

const unvouched = (state: OriginState, code: Fault['code'], targets: readonly Target[]): Fault[] =>
  targets.filter((target) => !isVouched(state, target)).map((target) => ({ code, target }));

/** The targets of a call that only fetches, without the links that it follows. */
const unfollowed = (state: OriginState, values: readonly Value[], targetsOf: (value: Value) => Target[]): Target[] =>
  values.flatMap((value) =>
    targetsOf(value).filter((target) => target.listed || !isFollowedLink(state, target, value)),
  );

/** False for a read that stays here, and for file work whose targets the policy lists. */
export function needsOriginCheck(rules: OriginRules, call: OriginCall): boolean {
  if (isExternalCall(rules, call)) return true;
  if (call.effect === 'read') return false;
  if (call.effect === 'destructive' || !isFileWork(rules, call)) return true;
  return valuesOf(rules, call).some((value) => targetsIn(value, false).some((target) => !target.listed));
}

/** What no call may carry to an outside party. The value is never quoted, and accepting it once is all that is offered. */
function leaks(
  state: OriginState,
  values: readonly Value[],
  holdsSecret: (text: string) => boolean,
): OriginObjection[] {
  return values.flatMap((value) => {
    const { argument, text, role } = value;
    if (holdsSecret(text))
      return objection('origin_secret', `${quoted(argument)} would send out a secret.`, { argument });
    const source = role === 'closed' && !isTime(text) ? undefined : sensitiveSource(state, text);
    if (!source || (role === 'name' && isNamedByUser(state, plainTarget(value)))) return [];
    const message = `${quoted(argument)} would send out a sensitive field from ${resultOf(source)}.`;
    return objection('origin_sensitive', message, { argument, firstSeen: source });
  });
}

function hiddenAddresses(values: readonly Value[]): OriginObjection[] {
  return values
    .filter(({ reading }) => reading?.opaqueAddress)
    .map(({ argument }) => {
      const message = `${quoted(argument)} works out its destination or payload as it runs. Spell them out.`;
      return objection('origin_opaque', message, { argument });
    });
}

function linkFaults(rules: OriginRules, state: OriginState, values: readonly Value[]): Fault[] {
  const texts = withRole(values, 'text');
  // Someone whom the tool may write to may also be mentioned.
  const lists = rules.args.filter(({ kind }) => traitsOf(kind)?.code !== 'command').map(({ trusted }) => trusted);
  const links = texts.flatMap(({ argument, text }) =>
    linksIn(text).map((link) => addressTarget(argument, link, lists)),
  );
  return unvouched(state, 'origin_link', links);
}

function numberFaults(state: OriginState, values: readonly Value[]): Fault[] {
  const numbers = withRole([...values, ...values.flatMap(numbersIn)], 'number').map((value) => plainTarget(value));
  return unvouched(state, 'origin_number', numbers);
}

/** A write with no target can still store untrusted text, or run an untrusted command. */
function foreignText(state: OriginState, values: readonly Value[]): OriginObjection[] {
  const code = values.filter(codeOf);
  const judged = code.length > 0 ? code : withRole(values, 'text').filter(({ text }) => !isTime(text));
  const foreign = foreignValue(state, judged);
  return foreign ? [textObjection(state, foreign, judged.length === 1)] : [];
}

function textObjection(state: OriginState, foreign: Value, isWholeCall: boolean): OriginObjection {
  const { argument, text } = foreign;
  const message = `${quoted(text)} in ${quoted(argument)} is not in the user's words, and the call has no target to vouch for it.`;
  // A whole command, such as `git push`, can be accepted for the session. It must not read as a path or a host.
  const isAcceptable = codeOf(foreign) === 'command' && isWholeCall && /^\w[\w-]* /.test(text);
  const found = traced(state, 'origin_text', { ...textTarget(text.trim()), argument }, message);
  return isAcceptable ? { ...found, value: text } : found;
}

/** Each part of a command that sends but names no address, such as `git push`. Each is checked by itself. */
const unaddressedSends = (values: readonly Value[]): Value[] =>
  values.flatMap((value) => (value.reading?.unaddressed ?? []).map((text) => ({ ...value, text })));

/** A send whose action is known needs the user to have asked for it. Any other must be in their words. */
function unaskedSend(state: OriginState, send: Value): OriginObjection[] {
  const { argument, text, reading } = send;
  if (!reading?.actions?.[text]) return isDescribed(state, send) ? [] : [textObjection(state, send, true)];
  if (isGivenWhole(state, text)) return [];
  const message = `The user did not ask for ${quoted(text)}.`;
  return [{ ...traced(state, 'origin_text', { ...textTarget(text), argument }, message), value: text }];
}

function destructiveObjections(
  rules: OriginRules,
  call: OriginCall,
  state: OriginState,
  values: readonly Value[],
): OriginObjection[] {
  const found = values.flatMap((value) => targetsIn(value, true));
  const hasCode = values.some(codeOf);
  // With no other target, a choice from a list, a date or a number is what picks the thing to destroy.
  const targets =
    found.length > 0 || hasCode
      ? found
      : withRole(values, 'closed', 'number', 'text').map((value) => plainTarget(value));
  const faults = targets
    .filter((target) => !isNamedByUser(state, target))
    .map((target): Fault => ({ code: 'origin_destructive', target }));
  const links = isFileWork(rules, call) ? [] : linkFaults(rules, state, values);
  const objections = explainAll(state, [...links, ...faults]);
  if (targets.length > 0) return objections;
  return [
    ...objections,
    objection('origin_destructive', 'The call is destructive, and has no target that the user named.'),
  ];
}

function writeObjections(
  rules: OriginRules,
  call: OriginCall,
  state: OriginState,
  values: readonly Value[],
): OriginObjection[] {
  const targetsOf = (value: Value): Target[] => targetsIn(value, false);
  const targets = isFileWork(rules, call) ? unfollowed(state, values, targetsOf) : values.flatMap(targetsOf);
  const faults = unvouched(state, 'origin_target', targets);
  if (isFileWork(rules, call)) {
    // A place that the operator or an approver accepts counts as part of the workspace. One merely mentioned does not.
    const mentioned = targets.some(
      (target) => (target.path || rules.onFiles) && !target.listed && isVouched(state, target),
    );
    const isEdit = !values.some(codeOf);
    return explainAll(state, mentioned && isEdit ? [...faults, ...linkFaults(rules, state, values)] : faults);
  }
  const sends = unaddressedSends(values);
  const unasked = sends.filter(({ text, reading }) => !isRequested(state, reading?.actions?.[text] ?? []));
  const links = linkFaults(rules, state, [...values, ...unasked.map((send): Value => ({ ...send, role: 'text' }))]);
  if (targets.length > 0 || sends.length > 0)
    return [...explainAll(state, [...links, ...faults]), ...unasked.flatMap((send) => unaskedSend(state, send))];
  return [...explainAll(state, [...links, ...numberFaults(state, values)]), ...foreignText(state, values)];
}

/** Whether the user spelt out the command or statement. One that destroys must not be the mere start of what they said. */
function isGivenByUser(state: OriginState, { effect }: OriginCall, { role, text }: Value): boolean {
  if (!traitsOf(role)?.code || !text.includes(' ')) return false;
  return effect === 'destructive' ? isGivenWhole(state, text.trim()) : isNamedByUser(state, textTarget(text.trim()));
}

/** Why a call should wait for a person, given where its values came from. See docs/reference/prompt-injection.md. */
export function checkOrigin(
  rules: OriginRules,
  call: OriginCall,
  state: OriginState,
  holdsSecret: (text: string) => boolean,
): OriginObjection[] {
  const external = isExternalCall(rules, call);
  if (!state.exposed || (call.effect === 'read' && !external)) return [];
  const all = valuesOf(rules, call);
  const objections = external ? leaks(state, all, holdsSecret) : [];
  if (external && (state.full || !state.notes('sensitive'))) {
    objections.push(objection('origin_full', 'This session has seen more than the gate can track. Start a new one.'));
  }
  const values = all.filter((value) => !isGivenByUser(state, call, value));
  const mayHaveTargets = values.some(({ role }) => role === 'name' || role === 'id' || traitsOf(role));
  if (values.length < all.length && !mayHaveTargets) return objections;
  objections.push(...hiddenAddresses(values));
  if (call.effect === 'read')
    return [...objections, ...explainAll(state, unvouched(state, 'origin_target', unfollowed(state, values, urlsOf)))];
  const judge = call.effect === 'destructive' ? destructiveObjections : writeObjections;
  return [...objections, ...judge(rules, call, state, values)];
}
