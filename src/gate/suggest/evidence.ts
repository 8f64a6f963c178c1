import { pathStartsWith } from '../../base/dot-path.js';
import { fillingFields } from '../../decide/grants.js';
import { isSource, labelPath } from '../../decide/origin/fields.js';
import { trustedMatcher } from '../../decide/origin/trusted-list.js';
import type { DecisionReason } from '../../decide/types.js';
import type { History, RecordedCall } from '../operator/history.js';
import type { Cause, Caution, KnownTool, Objected, Prompt } from './types.js';

/** Only the latest prompts count, which bounds the memory that a long log takes. */
const MOST_PROMPTS = 50_000;
const ABOUT_VALUES = ['origin_target', 'origin_link', 'origin_number'];

export interface Evidence {
  readonly prompts: readonly Prompt[];
  /** The tools that ran without asking at least once. */
  readonly ranUnasked: ReadonlySet<string>;
}

/** A tool's lists are compiled once, however many prompts it has. */
const matchers = new WeakMap<readonly string[], (value: string) => boolean>();

function isTrusted(list: readonly string[], value: string): boolean {
  const matches = matchers.get(list) ?? trustedMatcher(list);
  matchers.set(list, matches);
  return matches(value);
}

function isAnsweredByLabels({ args = {} }: KnownTool, { argument, value, fields }: Objected): boolean {
  return Object.entries(args).some(
    ([path, { trusted, sources = [] }]) =>
      pathStartsWith(path.split('.'), argument.split('.')) &&
      ((trusted && isTrusted(trusted, value)) || sources.some((one) => fields.some((field) => isSource(one, field)))),
  );
}

/** Nothing for a reason that did not ask, or that the tool's labels have answered since. */
function causeOf(reason: Partial<DecisionReason>, tool: KnownTool): Cause | [] {
  const { layer, code = '', argument, value } = reason;
  if (layer === 'risk') {
    const isLowered = tool.risk === 'medium' || tool.risk === 'low' || (tool.effect === 'read' && !tool.risk);
    return code === 'risk_high' && !isLowered ? 'risk' : [];
  }
  if (!ABOUT_VALUES.includes(code) || argument === undefined || value === undefined) return 'other';
  const objected = { code, argument: labelPath(argument), value, fields: fillingFields({ ...reason, code }) };
  return isAnsweredByLabels(tool, objected) ? [] : objected;
}

/** The prompts in the log that a person answered, or that observe mode let through. */
export async function gatherEvidence(
  history: History,
  tools: Readonly<Record<string, KnownTool>>,
  tenant: string | undefined,
): Promise<Evidence> {
  const answers = await history.answers(tenant, MOST_PROMPTS);
  const answerTo = ({ observed, approvalId }: RecordedCall): Prompt['answer'] | undefined =>
    observed ? 'unreviewed' : answers.get(String(approvalId));
  const prompts: Prompt[] = [];
  const ranUnasked = new Set<string>();
  for await (const call of history.calls({ tenant })) {
    const { tool, args, reasons } = call;
    const answer = answerTo(call);
    if (!answer && call.verdict === 'allow') ranUnasked.add(tool);
    if (!answer) continue;
    const labels = (Object.hasOwn(tools, tool) && tools[tool]) || {};
    const causes = reasons.flatMap((reason) => causeOf(reason, labels));
    if (prompts.push({ tool, session: `${call.tenant} ${call.session}`, answer, args, causes }) === MOST_PROMPTS) break;
  }
  return { prompts, ranUnasked };
}

export const sessionCount = (prompts: readonly Prompt[]): number => new Set(prompts.map(({ session }) => session)).size;

export const tally = (prompts: readonly Prompt[]): string =>
  `${prompts.length} ${prompts.length === 1 ? 'call' : 'calls'} in ${sessionCount(prompts)} ${sessionCount(prompts) === 1 ? 'session' : 'sessions'}`;

/** What these prompts say for a loosening. Nothing unless they come from more than one session, with no rejection or correction. */
export function support(given: readonly Prompt[]): { evidence: string; cautions: Caution[] } | undefined {
  const prompts = [...new Set(given)];
  if (sessionCount(prompts) < 2 || prompts.some(({ answer }) => answer === 'rejected' || answer === 'corrected'))
    return undefined;
  const approved = prompts.filter(({ answer }) => answer === 'approved');
  const unreviewed = prompts.filter(({ answer }) => answer === 'unreviewed');
  const sentences = [
    approved.length > 0 && `People approved ${tally(approved)}, and rejected none.`,
    unreviewed.length > 0 && `Observe mode ran ${tally(unreviewed)}, which nobody reviewed.`,
  ];
  return { evidence: sentences.filter(Boolean).join(' '), cautions: sessionCount(approved) < 2 ? ['unreviewed'] : [] };
}
