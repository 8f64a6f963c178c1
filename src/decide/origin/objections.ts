import { groupBy } from '../../base/group-by.js';
import { visible } from '../../base/visible.js';
import { labelPath } from './fields.js';
import type { Target } from './targets.js';
import type { OriginObjection, OriginState, Source } from './types.js';
import { fieldsOf, firstSeen } from './vouch.js';

/** Past this many values in one call, one objection that nothing can lift stands for the rest. */
const MOST_VALUES = 100;
const MOST_FIELDS = 8;
const SHOWN_LENGTH = 120;

const UNVOUCHED = "is not in the user's words, in a trusted result or on a trusted list";
const FAULTS = {
  origin_target: UNVOUCHED,
  origin_link: `is a link or address that ${UNVOUCHED}`,
  origin_number: UNVOUCHED,
  origin_destructive: 'was not named by the user, as the target of a destructive call must be',
};

/** A value that fails the check, and how. */
export interface Fault {
  readonly code: keyof typeof FAULTS;
  readonly target: Target;
}

export const quoted = (text: string): string =>
  `\`${visible(text.length > SHOWN_LENGTH ? `${text.slice(0, SHOWN_LENGTH)}…` : text)}\``;

export const resultOf = ({ tool, callId }: Source): string => `the result of ${quoted(tool)} (call ${visible(callId)})`;

export const objection = (code: string, message: string, details: Partial<OriginObjection> = {}): OriginObjection => ({
  code,
  message,
  risk: 'high',
  ...details,
});

/** An objection to a value, which also says in which untrusted result the value first appeared. */
export function traced(state: OriginState, code: string, target: Target, problem: string): OriginObjection {
  const source = firstSeen(state, target);
  const history = source ? ` It first appeared in ${resultOf(source)}.` : '';
  return objection(code, problem + history, { argument: target.argument, ...(source && { firstSeen: source }) });
}

/** One objection for each distinct value. */
export function explainAll(state: OriginState, faults: readonly Fault[]): OriginObjection[] {
  const distinct = [...groupBy(faults, (fault) => fault.target.value).values()];
  const objections = distinct.slice(0, MOST_VALUES).map((same): OriginObjection => {
    const { code, target } = same.at(-1) as Fault;
    const problem = `${quoted(target.value)} in ${quoted(target.argument)} ${FAULTS[code]}.`;
    // Trusting a field for one argument must not lift an objection that also stands for another.
    const isOneArgument = same.every((other) => labelPath(other.target.argument) === labelPath(target.argument));
    const fields = isOneArgument ? fieldsOf(state, target).slice(0, MOST_FIELDS) : [];
    return { ...traced(state, code, target, problem), value: target.value, ...(fields.length > 0 && { fields }) };
  });
  const more = distinct.length - MOST_VALUES;
  return more > 0
    ? [...objections, objection('origin_target', `${more} more values are not vouched for.`)]
    : objections;
}
