import { LRUCache } from 'lru-cache';
import { isRecord } from '../../base/json.js';
import type { Risk, Verdict } from '../../base/types.js';
import { wildcardMatcher } from '../../base/wildcard.js';
import { isKnownAgent } from '../../decide/admit.js';
import type { ToolDefinition } from '../../decide/definition.js';
import { wasAltered } from '../../screen/markers.js';
import type { OpenGate } from '../api.js';
import type { History, RecordedCall } from '../operator/history.js';
import type { Session } from '../session-api.js';
import type { KnownTool } from '../suggest/types.js';
import { builtInGroupOf } from '../tool-registry.js';
import { ARGUMENT_LABELS, approverChanges, isNowVouched, labelChanges, RESULT_LABELS } from './changes.js';
import { openScenarioSession, type Scenario } from './scenario.js';

const BY_RISK: Record<Risk, Verdict> = { low: 'allow', medium: 'allow', high: 'ask', critical: 'deny' };

/** What the log lacks for deciding a call again. */
export type Gap = 'redacted' | 'history' | 'context' | 'state' | 'unrecorded';

/** `looser`: only `output: trusted` was added, which makes no allowed call ask. */
type TrustChange = 'none' | 'looser' | 'any';

export type Replayed = {
  /** The policy's verdict at the time, before limits and approvals. */
  readonly before: Verdict;
  /** Nothing defines the tool, so the effect on record stands in for its definition. */
  readonly assumed: boolean;
} & ({ readonly after: Verdict; readonly why?: string; readonly changes?: readonly string[] } | { readonly gap: Gap });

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
  const { document, hash } = gate.policy;
  const { totals = [] } = document;
  const defined = gate.definitions();
  const isDefined = (tool: string): boolean => Object.hasOwn(defined, tool) && !onlyLabelled.includes(tool);
  const readsContext = document.rules?.some(({ when }) => /\bcontext\b/.test(when ?? ''));
  const undefinedTools = new Map<string, KnownTool>();
  const trustChanges = new Map<string, TrustChange>();
  const sessionCache = new LRUCache<string, Session>({ max: 10_000 });

  async function sessionFor(scenario: Scenario): Promise<Session> {
    const key = JSON.stringify(scenario);
    const session = sessionCache.get(key) ?? (await openScenarioSession(gate, scenario));
    sessionCache.set(key, session);
    return session;
  }

  function toolNamed(name: string): KnownTool {
    if (Object.hasOwn(defined, name)) return defined[name] as KnownTool;
    const labelled = undefinedTools.get(name) ?? gate.definitions({ [name]: ofHost?.(name) ?? {} })[name] ?? {};
    undefinedTools.set(name, labelled);
    return labelled;
  }

  /** Undefined if the policy is another, and the entry is too old to hold its labels. */
  function changedLabels(call: RecordedCall, names: Parameters<typeof labelChanges>[2]): string[] | undefined {
    const isSamePolicy = call.policyHash === hash;
    if (isSamePolicy && !(call.labels && isDefined(call.tool))) return [];
    return call.labels && labelChanges(call.labels, toolNamed(call.tool), names);
  }

  /** How the meaning of a tenant's results changes. Sessions can share what they have read, so all of them count. */
  async function findTrustChange(tenant: string): Promise<TrustChange> {
    let found: TrustChange = 'none';
    for await (const call of history.calls({ tenant })) {
      if (call.verdict === 'deny') continue;
      const changes = changedLabels(call, RESULT_LABELS);
      if (!changes || changes.some((change) => !change.endsWith('-> trusted'))) return 'any';
      if (changes.length > 0) found = 'looser';
    }
    return found;
  }

  async function trustChangeOf(call: RecordedCall): Promise<TrustChange> {
    if (changedLabels(call, ARGUMENT_LABELS)?.length !== 0) return 'any';
    const found = trustChanges.get(call.tenant) ?? (await findTrustChange(call.tenant));
    trustChanges.set(call.tenant, found);
    return found;
  }

  /** Running totals and the facts that tools gave are not on record. */
  const needsState = (name: string): boolean =>
    toolNamed(name).facts !== undefined || totals.some(({ tools = ['*'] }) => wildcardMatcher(tools)(name));

  return async (call) => {
    const { tool, tenant, subject, roles, agent, effect, reasons } = call;
    const isGranted = call.verdict === 'allow' && reasons.some(({ code }) => code === 'granted_by_policy');
    const before = isGranted || call.observed ? 'allow' : BY_RISK[call.risk];
    const wasUnknown = reasons[0]?.code === 'unknown_tool';
    const group = builtInGroupOf(tool);
    const fallbackTools: Record<string, ToolDefinition> =
      isDefined(tool) || wasUnknown ? {} : { [tool]: ofHost?.(tool) ?? { effect, ...(group && { group }) } };
    const known = { before, assumed: !group && !ofHost && Object.hasOwn(fallbackTools, tool) };
    if (!isKnownAgent(document, agent)) return { ...known, after: 'deny', why: 'the policy does not name its agent' };

    if (needsState(tool)) return call.policyHash === hash ? { ...known, after: before } : { ...known, gap: 'state' };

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
    if (first?.layer === 'admit') return { ...known, after: unexposed.verdict, why: first.message };

    const answer = (after: Verdict, why: string | undefined): Replayed => {
      if (after !== before || after === 'deny') return { ...known, after, why };
      const changes = changedLabels(call, after === 'ask' ? [...RESULT_LABELS, 'otherApprover'] : RESULT_LABELS);
      const mayMatter = after === 'ask' || RESULT_LABELS.some((label) => toolNamed(tool)[label]);
      if (!changes) return mayMatter ? { ...known, gap: 'unrecorded' } : { ...known, after };
      const ofApprovers = after === 'ask' && call.labels ? approverChanges(call, unexposed) : [];
      return { ...known, after, changes: [...changes, ...ofApprovers] };
    };
    const judged = answer(unexposed.verdict, first?.message);
    if (wasAltered(call.args)) return { ...known, gap: 'redacted' };
    if (readsContext && !context) return { ...known, gap: 'context' };
    if (unexposed.verdict !== 'allow' || (await decide('an outsider wrote this')).verdict === 'allow') return judged;

    // It depends on what the session had read, which the log holds only as digests. The origin check's answer stands
    // as long as the labels that it went by do.
    const trust = await trustChangeOf(call);
    const objections = reasons.filter(({ layer }) => layer === 'origin');
    if (objections.length > 0) {
      if (trust === 'none') return answer('ask', objections[0]?.message);
      const isLifted = objections.every((reason) => isNowVouched(reason, toolNamed(tool), toolNamed));
      return isLifted
        ? answer('allow', 'the new labels trust what the origin check objected to')
        : { ...known, gap: 'history' };
    }
    const wasWatched = call.risk === unexposed.risk || call.risk === 'medium' || call.risk === 'high';
    return wasWatched && trust !== 'any' ? judged : { ...known, gap: 'history' };
  };
}
