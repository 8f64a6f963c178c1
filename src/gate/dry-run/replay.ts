import { LRUCache } from 'lru-cache';
import { isRecord } from '../../base/json.js';
import type { Risk, Verdict } from '../../base/types.js';
import { isKnownAgent } from '../../decide/admit.js';
import type { ToolDefinition } from '../../decide/definition.js';
import { wasAltered } from '../../screen/markers.js';
import type { OpenGate } from '../api.js';
import type { History, RecordedCall } from '../operator/history.js';
import type { Session } from '../session-api.js';
import { builtInGroupOf } from '../tool-registry.js';
import { openScenarioSession, type Scenario } from './scenario.js';

const BY_RISK: Record<Risk, Verdict> = { low: 'allow', medium: 'allow', high: 'ask', critical: 'deny' };

/** What the log lacks for deciding a call again. */
export type Gap = 'redacted' | 'history' | 'context';

export type Replayed = {
  /** The policy's verdict at the time, before limits and approvals. */
  readonly before: Verdict;
  /** Nothing defines the tool, so the effect on record stands in for its definition. */
  readonly assumed: boolean;
} & ({ readonly after: Verdict; readonly why?: string } | { readonly gap: Gap });

/**
 * Decides calls from `history` again, on a gate whose own store is thrown away. `onlyLabelled` are the gate's
 * tools that have no definition behind their labels, and `ofHost` defines those that a door would supply.
 */
export function createReplayer(
  gate: OpenGate,
  history: History,
  onlyLabelled: readonly string[],
  ofHost?: (tool: string) => ToolDefinition,
): (call: RecordedCall) => Promise<Replayed> {
  const { document } = gate.policy;
  const defined = gate.definitions();
  const isDefined = (tool: string): boolean => Object.hasOwn(defined, tool) && !onlyLabelled.includes(tool);
  const readsContext = document.rules?.some(({ when }) => /\bcontext\b/.test(when ?? ''));
  const sessionCache = new LRUCache<string, Session>({ max: 10_000 });

  async function sessionFor(scenario: Scenario): Promise<Session> {
    const key = JSON.stringify(scenario);
    const session = sessionCache.get(key) ?? (await openScenarioSession(gate, scenario));
    sessionCache.set(key, session);
    return session;
  }

  return async (call) => {
    const { tool, tenant, subject, roles, agent, effect, reasons } = call;
    const isGranted = call.verdict === 'allow' && reasons.some(({ code }) => code === 'granted_by_policy');
    const before = isGranted ? 'allow' : BY_RISK[call.risk];
    const wasUnknown = reasons[0]?.code === 'unknown_tool';
    const group = builtInGroupOf(tool);
    const fallbackTools: Record<string, ToolDefinition> =
      isDefined(tool) || wasUnknown ? {} : { [tool]: ofHost?.(tool) ?? { effect, ...(group && { group }) } };
    const known = { before, assumed: !group && !ofHost && Object.hasOwn(fallbackTools, tool) };
    if (!isKnownAgent(document, agent)) return { ...known, after: 'deny', why: 'the policy does not name its agent' };

    const context = readsContext ? await history.sessionContext(tenant, call.session) : undefined;
    const scenario = { agent, principal: { subject, tenant, roles }, context };
    const labels = { ...document.tools?.[tool]?.args, ...defined[tool]?.args };
    const args = isRecord(call.args)
      ? Object.fromEntries(Object.entries(call.args).filter(([name]) => !labels[name]?.from))
      : call.args;
    const decide = async (read?: string) => {
      const session = await sessionFor({ ...scenario, read });
      await session.useTools(fallbackTools);
      return session.check({ tool, args });
    };

    const unexposed = await decide();
    const [first] = unexposed.reasons;
    const judged = { ...known, after: unexposed.verdict, why: first?.message };
    if (first?.layer === 'admit') return judged;
    if (wasAltered(call.args)) return { ...known, gap: 'redacted' };
    if (readsContext && !context) return { ...known, gap: 'context' };
    if (unexposed.verdict !== 'allow' || (await decide('an outsider wrote this')).verdict === 'allow') return judged;

    // It depends on what the session had read, which the log holds only as digests. The origin check's answer stands.
    const objection = reasons.find(({ layer }) => layer === 'origin');
    if (objection) return { ...known, after: 'ask', why: objection.message };
    const wasWatched = call.risk === unexposed.risk || call.risk === 'medium' || call.risk === 'high';
    return wasWatched ? judged : { ...known, gap: 'history' };
  };
}
