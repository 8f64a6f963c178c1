import { fingerprintOf } from '../../base/digest.js';
import { GateError } from '../../base/errors.js';
import { groupBy } from '../../base/group-by.js';
import { distinct, listOf } from '../../base/lists.js';
import { DEFAULT_TENANT, type Principal } from '../../base/types.js';
import { wildcardMatcher } from '../../base/wildcard.js';
import { needsNamedPeople } from '../../decide/assess.js';
import { editPolicy } from '../../policy/edit.js';
import type { LoadedPolicy } from '../../policy/types.js';
import type { OpenGate } from '../api.js';
import type { History } from '../operator/history.js';
import { builtInGroupOf, type Definitions } from '../tool-registry.js';
import { gatherEvidence } from './evidence.js';
import { labelDraft, loweringDraft, refusalDraft } from './risk.js';
import { isLiteral, rejectedValues, trustDrafts } from './trust.js';
import type { Cause, Draft, KnownTool, Prompt, Suggestion } from './types.js';

type Tools = Readonly<Record<string, KnownTool>>;
/** The gate whose policy is to be changed. */
type Judged = Pick<OpenGate, 'policy' | 'definitions'>;

interface SuggestOptions {
  readonly tenant?: string;
  readonly doorTools?: Definitions;
}

/** The operator chose who answers for such a tool, so no single person's acceptance may take the question away. */
const hasChosenApprovers = (tool: KnownTool): boolean =>
  needsNamedPeople({ ...tool, approverRoles: listOf(tool.approver) });

function withSavings(drafts: readonly Draft[], prompts: readonly Prompt[]): Suggestion[] {
  const byCause = groupBy(
    prompts.flatMap((prompt) => prompt.causes.map((cause) => ({ cause, prompt }))),
    ({ cause }) => cause,
  );
  const removedByAny = new Set(drafts.flatMap(({ removes }) => removes));
  return drafts.map(({ removes, ...shown }) => {
    const removed = new Set(removes);
    const helped = distinct([...removed].flatMap((cause) => byCause.get(cause) ?? []).map(({ prompt }) => prompt));
    const savedBy = (gone: ReadonlySet<Cause>): number =>
      helped.filter(({ causes }) => causes.every((cause) => gone.has(cause))).length;
    const id = fingerprintOf(shown.change).slice(0, 12);
    return { id, ...shown, saved: savedBy(removed), savedWithOthers: savedBy(removedByAny) };
  });
}

/** The gate's and the door's tools, and those that only a running program has declared, each with the policy's labels. */
async function knownTools(gate: Judged, history: History, { tenant, doorTools }: SuggestOptions): Promise<Tools> {
  const given = gate.definitions(doorTools);
  const declared = (await history.askedTools(tenant)).flatMap(([name, definition]) => {
    try {
      return Object.hasOwn(given, name) ? [] : [[name, gate.definitions({ [name]: definition })[name]]];
    } catch {
      // The policy names an argument that it lacks, so the tool has changed since.
      return [];
    }
  });
  return { ...Object.fromEntries(declared), ...given };
}

export async function listSuggestions(gate: Judged, history: History, options: SuggestOptions): Promise<Suggestion[]> {
  const { document } = gate.policy;
  const { tenant } = options;
  const given = await knownTools(gate, history, options);
  const { prompts, ranUnasked } = await gatherEvidence(history, given, tenant);
  const byTool = groupBy(prompts, ({ tool }) => tool);
  const rejected = rejectedValues(prompts);
  const patterns = Object.entries(document.tools ?? {}).map(([name, labels]) => ({
    matches: wildcardMatcher([name]),
    labels,
  }));

  return distinct([...Object.keys(given), ...byTool.keys()])
    .filter(isLiteral)
    .flatMap((name) => {
      const own = byTool.get(name) ?? [];
      const entries = patterns.filter(({ matches }) => matches(name)).map(({ labels }) => labels);
      const defined = Object.hasOwn(given, name) ? given[name] : undefined;
      const known: KnownTool = defined ?? Object.assign({}, ...entries);
      // An effect in the policy is the operator's word, and no longer a server's default.
      const tool = entries.some(({ effect }) => effect) ? { ...known, annotations: undefined } : known;
      const refusal = ranUnasked.has(name) ? [] : [refusalDraft(name, tool, own)].flat();
      if (refusal.length > 0 || hasChosenApprovers(tool) || tool.risk === 'critical') return withSavings(refusal, own);
      const ofDefinition =
        defined && !builtInGroupOf(name) ? [labelDraft(name, tool, own), loweringDraft(name, tool, own)] : [];
      return withSavings([...ofDefinition.flat(), ...trustDrafts(name, tool, own, rejected)], own);
    });
}

export function pickSuggestions(suggestions: readonly Suggestion[], ids: readonly string[]): Suggestion[] {
  const byId = new Map(suggestions.map((suggestion) => [suggestion.id, suggestion]));
  return distinct(ids).map((id) => {
    const found = byId.get(id);
    if (!found) throw new GateError('not_found', `there is no suggestion \`${id}\`; list them again`);
    return found;
  });
}

/** Logs each acceptance, and then puts the changes into the file, so that none takes effect unrecorded. */
export function acceptSuggestions(
  gate: Pick<OpenGate, 'log' | 'screen'>,
  file: string,
  accepted: readonly Suggestion[],
  by: Principal,
): Promise<{ before: LoadedPolicy | undefined; after: LoadedPolicy }> {
  const changes = accepted.map(({ change }) => change);
  return editPolicy(file, changes, ({ hash: policyHash }) => {
    const entries = accepted.map(({ id, kind, tool, change, cautions }) => ({
      ...({ category: 'ops', event: 'suggestion.accepted' } as const),
      ...{ subject: by.subject, tool, suggestionId: id, kind, cautions, policyHash },
      change: gate.screen.forLog(change),
    }));
    return gate.log(by.tenant ?? DEFAULT_TENANT, ...entries);
  });
}
