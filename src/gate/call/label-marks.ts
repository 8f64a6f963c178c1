import { fingerprintOf } from '../../base/digest.js';
import type { ToolLabels } from '../../policy/schema/tool.js';

/** The labels that matter to later calls or to approvers, and so do not show in a call's own verdict. */
const MARKED = [
  'output',
  'trustedFields',
  'sensitiveFields',
  'external',
  'args',
  'otherApprover',
  'quorum',
  'facts',
] as const;

/** What the log keeps of a tool's labels: a short one as it is, and a list or map as a digest. */
export type LabelMarks = Partial<Record<(typeof MARKED)[number], string | number | boolean>>;

type Marked = Pick<ToolLabels, (typeof MARKED)[number]>;
const known = new WeakMap<Marked, LabelMarks>();

/** Lets `policy replay` tell which labels a new policy changes. */
export function marksOf(labels: Marked): LabelMarks {
  let marks = known.get(labels);
  if (marks) return marks;
  marks = {};
  for (const name of MARKED) {
    const value = labels[name];
    if (typeof value !== 'object') {
      if (value && value !== 'untrusted') marks[name] = value;
    } else if (Object.keys(value).length > 0) marks[name] = fingerprintOf(value).slice(0, 8);
  }
  known.set(labels, marks);
  return marks;
}
