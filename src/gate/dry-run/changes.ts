// What a new policy changes for a recorded call, besides its verdict.

import { pathStartsWith } from '../../base/dot-path.js';
import { isSource, labelPath } from '../../decide/origin/fields.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import { type LabelMarks, marksOf } from '../call/label-marks.js';
import type { RecordedCall } from '../operator/history.js';
import type { KnownTool } from '../suggest/types.js';

/** The labels that decide what a result means to later calls. */
export const RESULT_LABELS = ['output', 'trustedFields', 'sensitiveFields'] as const;
/** The labels that decide what the origin check makes of a call's own arguments. */
export const ARGUMENT_LABELS = ['args', 'external'] as const;

const UNSET: LabelMarks = { output: 'untrusted', external: false, otherApprover: false };

/** One phrase for each of these labels that differs from what the log recorded. */
export function labelChanges(before: LabelMarks, tool: KnownTool, names: readonly (keyof LabelMarks)[]): string[] {
  const after = marksOf(tool);
  return names
    .filter((name) => before[name] !== after[name])
    .map((name) => {
      if (name in UNSET) return `${name}: ${before[name] ?? UNSET[name]} -> ${after[name] ?? UNSET[name]}`;
      return `${name}: ${!before[name] ? 'added' : after[name] ? 'edited' : 'removed'}`;
    });
}

export function approverChanges(before: RecordedCall, after: Decision): string[] {
  const roles = ({ approverRoles = [] }: { approverRoles?: readonly string[] }): string =>
    approverRoles.toSorted().join(' and ') || 'anyone';
  const [was, is] = [before.quorum ?? 1, after.quorum ?? 1];
  return [
    ...(roles(before) === roles(after) ? [] : [`approver: ${roles(before)} -> ${roles(after)}`]),
    ...(was === is ? [] : [`quorum: ${was} -> ${is}`]),
  ];
}

/** Whether the new labels vouch for a value that the origin check objected to, by where the log says that it stood. */
export function isNowVouched(
  { code = '', argument = '', fields = [], firstSeen }: Partial<DecisionReason>,
  tool: KnownTool,
  toolNamed: (name: string) => KnownTool,
): boolean {
  if (!['origin_target', 'origin_link', 'origin_number'].includes(code)) return false;
  if (firstSeen && toolNamed(firstSeen.tool).output === 'trusted') return true;
  const own = Object.entries(tool.args ?? {}).filter(([path]) =>
    pathStartsWith(path.split('.'), labelPath(argument).split('.')),
  );
  return fields.some((field) => {
    const [source = ''] = field.split('.');
    const trusted = (toolNamed(source).trustedFields ?? []).map((path) => `${source}.${path}`);
    return [...trusted, ...own.flatMap(([, { sources = [] }]) => sources)].some((one) => isSource(one, field));
  });
}
