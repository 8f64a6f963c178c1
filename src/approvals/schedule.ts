// How long a request waits, and what happens while nobody answers.
import { listOf } from '../base/lists.js';
import type { PolicyProblem } from '../policy/problems.js';
import type { ApprovalSettings } from '../policy/schema/approvals.js';
import type { PolicyDocument } from '../policy/schema/index.js';

const TIMEOUT_SECONDS = 300;

/** Counted from when the request was filed. */
export interface Schedule {
  readonly timeoutMs: number;
  readonly remindMs?: number;
  readonly escalateMs?: number;
  /** By role: who may answer for it once the request is escalated. */
  readonly standIns?: Readonly<Record<string, string>>;
}

/** A tool's labels, or a rule. */
interface Source {
  readonly approver?: string | readonly string[];
  readonly approvals?: ApprovalSettings;
}

const inMs = (seconds: number): number => Math.ceil(seconds * 1000);

/**
 * Each key comes from the matching rules, else from the tool, else from the policy. Among rules the most cautious holds:
 * the shortest time-out, the first reminder and the last escalation. A rule names stand-ins for its own roles only.
 */
export function scheduleOf(general: ApprovalSettings = {}, tool: Source, rules: readonly Source[]): Schedule {
  function time(read: (settings: ApprovalSettings) => number | undefined, choose = Math.min): number | undefined {
    const ofRules = rules.flatMap(({ approvals = {} }) => read(approvals) || []);
    const seconds = ofRules.length > 0 ? choose(...ofRules) : read(tool.approvals ?? {}) || read(general);
    return seconds ? inMs(seconds) : undefined;
  }
  const offered = [tool, ...rules].flatMap(({ approver, approvals }) => {
    const escalate = approvals?.escalate ?? tool.approvals?.escalate ?? general.escalate;
    return listOf(approver).map((role) => ({ role, standIn: escalate?.role, after: escalate?.after ?? 0 }));
  });
  // No rule may bring forward the time from which another's role has a stand-in.
  const earliestMs = offered.flatMap(({ standIn, after }) => (standIn ? inMs(after) : []));
  const escalateMs = time(({ escalate }) => escalate?.after, Math.max);
  const agreed = offered.flatMap(({ role, standIn }) =>
    standIn && offered.every((other) => other.role !== role || other.standIn === standIn) ? [[role, standIn]] : [],
  );
  return {
    timeoutMs: time(({ timeout }) => timeout) ?? inMs(TIMEOUT_SECONDS),
    remindMs: time(({ remindAfter }) => remindAfter),
    escalateMs: escalateMs && Math.max(escalateMs, ...earliestMs),
    standIns: agreed.length > 0 ? Object.fromEntries(agreed) : undefined,
  };
}

/** Finds a reminder or an escalation that comes after every time-out that could apply to it. */
export function scheduleProblems({ approvals, tools = {}, rules = [], totals = [] }: PolicyDocument): PolicyProblem[] {
  const blocks: (readonly [PropertyKey[], Source])[] = [
    [[], { approvals }],
    ...Object.entries(tools).map(([name, tool]): [PropertyKey[], Source] => [['tools', name], tool]),
    ...rules.map((rule, index): [PropertyKey[], Source] => [['rules', index], rule]),
    ...totals.map((total, index): [PropertyKey[], Source] => [['totals', index], total]),
  ];
  const longest = Math.max(
    approvals?.timeout || TIMEOUT_SECONDS,
    ...blocks.map(([, each]) => each.approvals?.timeout ?? 0),
  );
  return blocks.flatMap(([path, { approvals: own = {} }]) => {
    const timeout = (path.length > 0 && own.timeout) || longest;
    const last = Math.max(own.remindAfter ?? 0, own.escalate?.after ?? 0);
    const message = `a request expires after ${timeout} s, so nothing can follow at ${last} s; raise \`timeout\``;
    return last < timeout ? [] : [{ path: [...path, 'approvals'], message }];
  });
}
