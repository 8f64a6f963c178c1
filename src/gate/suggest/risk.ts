// A tool's own labels and its level of risk.
import { forEachLeaf, isRecord } from '../../base/json.js';
import { isAmountName, isIdName } from '../../labels/fields.js';
import { amountsOf, type Stake, stakeOf } from '../../labels/guess.js';
import { isGuardable, propose } from '../../labels/propose.js';
import { type DescribedTool, propertiesOf } from '../../labels/tool.js';
import type { ToolLabels } from '../../policy/schema/tool.js';
import { sessionCount, support, tally } from './evidence.js';
import type { Draft, KnownTool, Prompt } from './types.js';

const described = (name: string, { description, input = {}, annotations }: KnownTool): DescribedTool => ({
  name,
  description,
  inputSchema: input,
  annotations,
});

const STAKES: Record<Stake, string> = {
  money: 'it seems to move money',
  deletion: 'it seems to delete',
  credentials: 'it seems to handle credentials',
  permissions: 'it seems to change who has access',
  operations: 'it seems to change a running system',
  code: 'it seems to run code',
  unknown: 'it is not known to be an everyday change',
};

const AMONG_VOUCHED = "An outsider's text could make it run with a target that you named or trusted, and choose";

function consequenceOf({ effect, risk, args = {} }: ToolLabels, now: KnownTool): string {
  if (effect === 'read')
    return "An outsider's text could make it run unasked, which does harm if it changes anything after all.";
  if (risk === 'medium') return `${AMONG_VOUCHED} the wording.`;
  if (effect === 'write' && now.effect === 'destructive')
    return "It would no longer count as destructive, so an outsider's text could steer it to a target that you did not name.";
  const hasCode = Object.values(args).some(({ kind }) => kind === 'sql' || kind === 'shell');
  return hasCode && !effect ? "An outsider's text could make it run whatever only reads." : 'Nothing more than now.';
}

/** The labels that a tool lacks. What the policy or the tool's code says stays. */
export function labelDraft(name: string, tool: KnownTool, prompts: readonly Prompt[]): Draft | [] {
  const subject = described(name, tool);
  const { effect, risk, external, args = {} } = propose('', subject, tool).labels;
  const wasRejected = prompts.some(({ answer }) => answer === 'rejected');
  const newArgs = Object.entries(args).filter(([path]) => !tool.args?.[path]);
  // A level of risk was chosen for what the tool was taken to be.
  const isNewEffect =
    effect !== undefined &&
    (effect !== tool.effect || tool.annotations !== undefined) &&
    (!tool.risk || effect !== 'read');
  const labels: ToolLabels = {
    ...(isNewEffect && { effect }),
    ...(risk && !tool.risk && !wasRejected && { risk }),
    ...(external && tool.external === undefined && { external }),
    ...(newArgs.length > 0 && { args: Object.fromEntries(newArgs) }),
  };
  if (Object.keys(labels).length === 0) return [];
  const stake = effect !== 'read' && !tool.risk && stakeOf(subject);
  const said = [
    labels.effect,
    labels.risk && `${labels.risk} risk`,
    labels.external && 'external',
    ...newArgs.map(([path, { kind }]) => `\`${path}\` is ${kind}`),
  ];
  return {
    kind: 'labels',
    tool: name,
    summary: `Label it: ${said.filter(Boolean).join(', ')}.`,
    evidence: `From its name, description and schema.${stake ? ` It keeps asking: ${STAKES[stake]}.` : ''}`,
    cautions: wasRejected && labels.effect === 'read' ? ['overrides'] : [],
    consequence: consequenceOf(labels, tool),
    change: { tools: { [name]: labels } },
    removes: labels.effect === 'read' || labels.risk === 'medium' ? ['risk'] : [],
  };
}

const isNumeric = (schema: unknown): boolean =>
  isRecord(schema) &&
  [schema.type ?? schema.anyOf]
    .flat()
    .every((type) => ['number', 'integer', 'null'].includes(String(isRecord(type) ? type.type : type)));

/** The largest of each amount that was let through. Undefined where a rule could not cap the amounts. */
function ceilingsOf(tool: DescribedTool, isMoney: boolean, prompts: readonly Prompt[]): [string, number][] | undefined {
  const properties = propertiesOf(tool.inputSchema);
  const amounts = amountsOf(tool);
  const quantities = Object.keys(properties).filter((name) => !isIdName(name) && isNumeric(properties[name]));
  const names = amounts.length > 0 || !isMoney ? amounts : quantities;
  let hasNested = false;
  for (const { args } of prompts) forEachLeaf(args, (_, path) => (hasNested ||= path.slice(1).some(isAmountName)));
  if (hasNested || !names.every((name) => /^[A-Za-z_]\w*$/.test(name) && isNumeric(properties[name]))) return undefined;
  const largest = (name: string): number =>
    prompts.reduce((most, { args }) => Math.max(most, (isRecord(args) && Number(args[name])) || 0), 0);
  return names.map((name) => [name, largest(name)]);
}

/** Lets a tool that people keep approving run under the origin check alone. */
export function loweringDraft(name: string, tool: KnownTool, prompts: readonly Prompt[]): Draft | [] {
  const subject = described(name, tool);
  const { effect, risk, args } = propose('', subject, tool).labels;
  const stake = stakeOf(subject);
  const isSettled = tool.risk ? tool.risk !== 'high' : risk === 'medium';
  if (isSettled || !effect || effect === 'read' || stake === 'code' || !isGuardable(subject, args)) return [];
  const asked = prompts.filter(
    ({ causes, answer }) => causes.includes('risk') || answer === 'rejected' || answer === 'corrected',
  );
  const found = support(asked);
  if (!found) return [];
  // An amount that nobody reviewed does not raise a ceiling that approvals speak for.
  const basis = found.cautions.length > 0 ? asked : asked.filter(({ answer }) => answer === 'approved');
  const ceilings = ceilingsOf(subject, stake === 'money', basis);
  if (!ceilings) return [];
  const limit = ceilings.map(([amount, most]) => `\`${amount}\` up to ${most}`).join(' and ');
  const rules = ceilings.map(([amount, most]) => ({
    name: `${name}-${amount}-over-${most}`,
    tools: [name],
    when: `has(args.${amount}) && args.${amount} != null && args.${amount} > ${most}`,
    risk: 'high' as const,
  }));
  return {
    kind: 'risk',
    tool: name,
    summary: `Let it run unasked${limit && ` with ${limit}`}, unless the origin check objects.`,
    evidence: found.evidence,
    cautions: tool.risk ? ['overrides', ...found.cautions] : found.cautions,
    consequence:
      effect === 'destructive'
        ? "An outsider's text could make it destroy or replace something that you named in the session."
        : `${AMONG_VOUCHED} ${limit ? `${limit} in each call` : 'the other arguments'}.`,
    change: { tools: { [name]: { effect, risk: 'medium' } }, ...(rules.length > 0 && { rules }) },
    removes: ['risk'],
  };
}

/** Refuses a tool that has only ever been rejected. */
export function refusalDraft(name: string, tool: KnownTool, prompts: readonly Prompt[]): Draft | [] {
  const isUnwanted = prompts.every(({ answer }) => answer === 'rejected') && sessionCount(prompts) > 1;
  if (!isUnwanted || tool.risk === 'critical') return [];
  return {
    kind: 'tighten',
    tool: name,
    summary: 'Refuse it without asking.',
    evidence: `People rejected ${tally(prompts)}, and it never ran.`,
    cautions: [],
    consequence: 'Less than now: an outsider could no longer make it ask.',
    change: { tools: { [name]: { risk: 'critical' } } },
    removes: prompts.flatMap(({ causes }) => causes),
  };
}
