import type { Approval, Offer } from '../../approvals/types.js';
import { visible, visibleLines } from '../../base/visible.js';
import { styled } from '../common/styled.js';
import { counted, safeJson } from './output.js';

/** Every line of outside text starts with a bar, so that none can pass for a line of the gate's. */
function quoted(text: string, colourOf: (line: string) => 'green' | 'red' | undefined = () => undefined): string[] {
  return visibleLines(text)
    .split('\n')
    .map((line) => {
      const colour = colourOf(line);
      return `    ${styled('dim', '|')} ${colour ? styled(colour, line) : line}`;
    });
}

const section = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [`  ${styled('bold', title)}`, ...lines] : [];

function fieldLines(fields: Approval['args'] = {}): string[] {
  return Object.entries(fields).flatMap(([name, value]) => {
    const isBlock = typeof value === 'string' && value.includes('\n');
    const text = isBlock ? value : safeJson(value, 2);
    return text.includes('\n') ? [`    ${visible(name)}:`, ...quoted(text)] : `    ${visible(name)}: ${text}`;
  });
}

function previewLines({ preview }: Approval): string[] {
  const { affected, diff, undoable } = preview ?? {};
  const files = affected?.files.map(({ path, bytes }) => `    ${visible(path)} (${counted(bytes, 'byte')})`) ?? [];
  if (affected && affected.count > files.length) files.push(`    and ${affected.count - files.length} more`);
  const totals = affected && `${counted(affected.count, 'file')}, ${counted(affected.bytes, 'byte')}`;
  return [
    ...section(`Affects ${totals}`, files),
    ...section(
      'Change',
      diff ? quoted(diff.trimEnd(), (line) => (({ '+': 'green', '-': 'red' }) as const)[line[0] as '+']) : [],
    ),
    ...(undoable === undefined ? [] : [undoable ? '  It can be undone.' : styled('red', '  It cannot be undone.')]),
  ];
}

export function describeOffer({ reach, values, warning }: Offer): string {
  if (reach === 'tool') return 'any arguments';
  const covered = `${reach === 'source' ? 'any' : `the ${reach}`} ${values.map(visible).join(', ')}`;
  return warning ? `${covered} (${warning})` : covered;
}

const excerptLines = ({ excerpts = [] }: Approval): string[] =>
  excerpts.flatMap(({ argument, source, before, value, after }) =>
    section(
      `Around ${visible(argument)}, in the result of ${visible(source.tool)} (untrusted)`,
      quoted(before + value + after),
    ),
  );

function describeMissing({ missing, approvals = [], otherApprover, standIns }: Approval): string[] {
  if (!missing) return [];
  const people = `${missing.people} ${approvals.length > 0 ? 'more ' : ''}${missing.people === 1 ? 'person' : 'people'}`;
  return [
    ...(missing.people > 1 || approvals.length > 0 ? [people] : []),
    ...missing.roles.map((role) =>
      visible(`the role ${role}${standIns?.[role] ? `, or ${standIns[role]} since it was escalated` : ''}`),
    ),
    ...(otherApprover ? ['someone other than the requester'] : []),
  ];
}

/** What an approval did. One of several leaves the request waiting. */
export function describeAnswer(approval: Approval): string {
  const approved = `Approved ${visible(approval.tool)} (${approval.id})${approval.proposed ? ', as corrected' : ''}.`;
  return approval.missing ? `${approved} It still needs ${describeMissing(approval).join(', ')}.` : approved;
}

/** The whole call, never cut short, with control and invisible characters spelt out. */
export function describeApproval(approval: Approval): string {
  const {
    id,
    tool,
    effect,
    risk,
    status,
    principal,
    agent,
    tenant,
    rationale,
    proposed,
    totals = [],
    approvals = [],
  } = approval;
  const seconds = Math.max(0, Math.round((approval.expiresAt - Date.now()) / 1000));
  const who = [
    `for ${principal.subject}`,
    agent && `agent ${agent}`,
    `tenant ${tenant}`,
    `session ${approval.session}`,
  ];
  return [
    `${styled('bold', id)}  ${styled('yellow', visible(tool))}  ${effect}, ${risk} risk, ${status === 'pending' ? `${seconds} s left` : status}`,
    `  ${styled('dim', visible(who.filter(Boolean).join(', ')))}`,
    ...section('Arguments', fieldLines(approval.args)),
    ...section(
      `Corrected by ${visible(proposed?.correctedBy ?? '')} from`,
      fieldLines(proposed?.args as Approval['args']),
    ),
    ...section(
      'Why it asks',
      approval.reasons.map(({ message, detail }) => `    ${visible(detail ? `${message} (${detail})` : message)}`),
    ),
    ...excerptLines(approval),
    ...section(
      'Totals',
      totals.map(
        ({ name, before, amount, over }) =>
          `    ${visible(name)}: ${before} so far, this call adds ${amount}, limit ${over}`,
      ),
    ),
    ...section('Facts', fieldLines(approval.facts)),
    ...previewLines(approval),
    ...section('The model says (unverified)', rationale ? quoted(rationale) : []),
    ...section(
      'Approved by',
      approvals.map(({ by }) => `    ${visible(by.subject)}`),
    ),
    ...section(
      'Needs',
      describeMissing(approval).map((need) => `    ${need}`),
    ),
  ].join('\n');
}
