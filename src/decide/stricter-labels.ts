import { higherRisk, strongerEffect } from '../base/levels.js';
import { distinct, listOf } from '../base/lists.js';
import type { Effect, Risk } from '../base/types.js';
import { overlayLabels } from '../policy/overlay.js';
import type { ArgumentLabels, ToolLabels } from '../policy/schema/tool.js';
import { baseRisk } from './assess.js';
import type { LabelledTool } from './tool.js';

const TAKEN = ['effect', 'risk', 'facts', 'input', 'result', 'log'] as const;
const JOINED = ['role', 'approver', 'sensitiveFields'] as const;

function guardsOf({ kind, access, dialect, from, log }: ArgumentLabels): ArgumentLabels {
  return {
    kind: kind === 'text' ? undefined : kind,
    access: access === 'read' ? undefined : access,
    dialect,
    from,
    log,
  };
}

/** Lays over a tool those labels that make it stricter. They may have been written for another tool of its name. */
export function withStricterLabels(tool: LabelledTool, offered: ToolLabels): LabelledTool {
  const { group, quorum, args = {} } = offered;
  const taken = Object.fromEntries(TAKEN.filter((key) => offered[key]).map((key) => [key, offered[key]]));
  const guards = Object.fromEntries(Object.entries(args).map(([name, labels]) => [name, guardsOf(labels)]));
  const both = overlayLabels<LabelledTool>(tool, { ...taken, args: guards });
  const riskOf = (effect: Effect): Risk =>
    higherRisk(baseRisk({ tool: { labels: tool }, effect }), baseRisk({ tool: { labels: both }, effect }));
  const joined = JOINED.filter((key) => offered[key]).map((key) => [
    key,
    distinct([...listOf(tool[key]), ...listOf(offered[key])]),
  ]);
  return {
    ...both,
    ...Object.fromEntries(joined),
    ...(group && group !== 'core' && { group }),
    ...(offered.risk && { risk: { read: riskOf('read'), write: riskOf('write'), destructive: riskOf('destructive') } }),
    ...(quorum && { quorum: Math.max(quorum, tool.quorum ?? 1) }),
    effect: offered.effect ? strongerEffect(tool.effect ?? 'write', offered.effect) : tool.effect,
    external: tool.external || offered.external,
    otherApprover: tool.otherApprover || offered.otherApprover,
  };
}
