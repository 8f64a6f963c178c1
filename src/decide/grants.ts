import { pathStartsWith } from '../base/dot-path.js';
import { forEachLeaf } from '../base/json.js';
import { strongerEffect } from '../base/levels.js';
import { distinct } from '../base/lists.js';
import { DAY_MS } from '../base/time.js';
import { wildcardMatcher } from '../base/wildcard.js';
import { KINDS } from '../kinds/registry.js';
import { isOutsidersField } from '../labels/outsiders.js';
import type { GrantSettings } from '../policy/schema/index.js';
import type { PreparedCall } from './compile.js';
import { editsFiles } from './file-edit.js';
import { labelPath } from './origin/fields.js';
import { trustedMatcher } from './origin/trusted-list.js';
import type { OriginObjection } from './origin/types.js';
import type { DecisionReason, Grant, Offer, Reach } from './types.js';

const MOST_OFFERED = 50;

/** A call's target, with the host or folders that a grant could cover it by. */
export interface GrantTarget {
  readonly value: string;
  /** Whether it names a file, host or address at all, as opposed to a bare word. */
  readonly locates: boolean;
  readonly host?: string;
  /** For a path: the folder to offer, then each folder above it. Empty where no folder may cover it. */
  readonly folders: readonly string[];
}

/** A grant from the policy. */
export interface PolicyGrant {
  /** Its tool names and patterns, as written. */
  readonly tools: readonly string[];
  /** The values that its patterns name, or nothing if it does not cover the call. */
  covers(call: PreparedCall, agent: string | undefined, now: number): readonly string[] | undefined;
}

export interface GrantFacts {
  readonly agent?: string;
  readonly now: number;
  readonly fromPolicy: readonly PolicyGrant[];
  /** This session's remembered answers, and its principal's standing grants. */
  readonly fromApprovers: readonly Grant[];
  /** The call's targets, and the values that the origin check objects to. */
  readonly targets: readonly GrantTarget[];
}

/** `absolute` turns a relative pattern for a `path` argument into one for real paths; `time` reads a date. */
export function compileGrant(
  grant: GrantSettings,
  absolute: (pattern: string) => string,
  time: (date: string) => number,
): PolicyGrant {
  const isTool = wildcardMatcher(grant.tools);
  const until = grant.until ? time(grant.until) + (grant.until.includes('T') ? 0 : DAY_MS) : Number.POSITIVE_INFINITY;
  const demands = Object.entries(grant.args ?? {}).map(([name, given]) => {
    const patterns = [given].flat();
    const matchers = new Map(
      Object.entries(KINDS).map(([kind, { grantMatcher }]) => [kind, grantMatcher?.(patterns, absolute)]),
    );
    matchers.set('text', wildcardMatcher(patterns));
    return { name, steps: name.split('.'), matchers, matches: trustedMatcher(patterns) };
  });

  return {
    tools: grant.tools,
    covers(call, agent, now) {
      if (now >= until || !isTool(call.tool.name) || (grant.agent !== undefined && grant.agent !== agent))
        return undefined;
      const named: string[] = [];
      for (const { name, steps, matchers, matches } of demands) {
        const values: string[] = [];
        forEachLeaf(call.args, (leaf, path) => pathStartsWith(steps, path) && values.push(String(leaf)));
        const fits = matchers.get(call.tool.labels.args?.[name]?.kind ?? '') ?? matches;
        if (values.length === 0 || !values.every((value) => fits(value))) return undefined;
        named.push(...values);
      }
      return named;
    },
  };
}

function reaches({ reach, values }: Offer, target: GrantTarget | undefined): boolean {
  if (!target || reach === 'source') return false;
  if (reach === 'folder') return target.folders.some((folder) => values.includes(folder));
  return reach !== 'tool' && values.includes((reach === 'host' ? target.host : target.value) ?? '');
}

const sourceChoice = (argument: string, field: string): string => `${labelPath(argument)} from ${field}`;

/** The fields that could answer an objection. Only the user can name what is destroyed. */
export const fillingFields = ({ code, fields = [] }: Pick<OriginObjection, 'code' | 'fields'>): readonly string[] =>
  code === 'origin_destructive' ? [] : fields;

/** A command or statement does more than its targets show, so no list of targets can stand for it. */
const isOpenEnded = (call: PreparedCall): boolean => call.readings.some(({ kind }) => KINDS[kind].code);

/** Whether grants over targets, taken together, cover everything that the call acts on. */
function coverTargets(offers: readonly Offer[], call: PreparedCall, targets: readonly GrantTarget[]): boolean {
  const isCovered = (target: GrantTarget): boolean => offers.some((offer) => reaches(offer, target));
  const isWide = offers.some((offer) => offer.reach !== 'value' && targets.some((target) => reaches(offer, target)));
  return (
    !isOpenEnded(call) &&
    targets.length > 0 &&
    targets.every((target) => isCovered(target) || (isWide && !target.locates))
  );
}

/** Drops the objections that a grant answers, and finds the grant, if any, that covers the call's base risk. */
export function applyGrants(
  call: PreparedCall,
  objections: readonly OriginObjection[],
  facts: GrantFacts,
): { objections: readonly OriginObjection[]; granted?: DecisionReason } {
  const { name, labels } = call.tool;
  const live = facts.fromApprovers.filter((grant) => grant.until === undefined || facts.now < grant.until);
  const isEdit = editsFiles(call);
  const isOwn = (grant: Grant): boolean =>
    grant.source === labels.source && (grant.tool === name || (isEdit && grant.anyEdit === true));
  // Creating a file, replacing it and editing it are one action to the person who allowed it.
  const effect = labels.overwrites || (labels.onFiles && isEdit) ? 'write' : call.effect;
  const allowing = live.filter(
    (grant) => grant.answer === 'allow' && strongerEffect(grant.effect, effect) === grant.effect,
  );
  const named = facts.fromPolicy
    .map((grant) => grant.covers(call, facts.agent, facts.now))
    .filter((values) => values !== undefined);

  // A remembered value holds for every tool of its session; a standing grant only for its own.
  const answering = allowing.filter((grant) => grant.session !== undefined || isOwn(grant));
  const targets = new Map(facts.targets.map((target) => [target.value, target]));
  const isAnswered = ({ value }: OriginObjection): boolean =>
    value !== undefined &&
    (named.some((values) => values.includes(value)) || answering.some((grant) => reaches(grant, targets.get(value))));
  const sources = allowing.flatMap((grant) => (isOwn(grant) && grant.reach === 'source' ? grant.values : []));
  const isFilled = (objection: OriginObjection): boolean =>
    fillingFields(objection).some((field) => sources.includes(sourceChoice(objection.argument ?? '', field)));
  const open = objections.filter((objection) => !isAnswered(objection) && !isFilled(objection));

  const granted = (code: string, message: string): ReturnType<typeof applyGrants> => ({
    objections: open,
    granted: { layer: 'approval', code, message },
  });
  if (named.length > 0) return granted('granted_by_policy', 'a grant in the policy covers this call');
  // Remembering a value says where it came from. It does not say that any call with it may run.
  const own = allowing.filter((grant) => isOwn(grant) && !(grant.session !== undefined && grant.reach === 'value'));
  if (own.some((grant) => grant.reach === 'tool') || coverTargets(own, call, facts.targets)) {
    return granted('granted', 'an earlier answer from a person covers this call');
  }
  return { objections: open };
}

/** A person's "no" for the session holds whatever the call's risk. */
export function rememberedRejection({ tool }: PreparedCall, grants: readonly Grant[]): DecisionReason | undefined {
  const rejection = grants.find(
    (grant) => grant.answer === 'reject' && grant.tool === tool.name && grant.source === tool.labels.source,
  );
  if (!rejection) return undefined;
  const why = rejection.comment ? `: ${rejection.comment}` : '';
  const message = `a person rejected \`${tool.name}\` for this session${why}`;
  return { layer: 'approval', code: 'rejected_for_session', message };
}

/** "Always take this argument from that field", for each value that stood in one. */
function sourceOffers(objections: readonly OriginObjection[]): Offer[] {
  const chosen = objections.flatMap((objection) => {
    const fields = fillingFields(objection);
    const field = fields.find((one) => !isOutsidersField(one)) ?? fields[0];
    return field === undefined ? [] : { field, choice: sourceChoice(objection.argument ?? '', field) };
  });
  const values = distinct(chosen.map(({ choice }) => choice));
  const isRisky = chosen.some(({ field }) => isOutsidersField(field));
  return values.length > 0
    ? [{ reach: 'source', values, ...(isRisky && { warning: 'outsiders usually fill this field' }) }]
    : [];
}

/** The choices beyond "this once" that would spare a later prompt. */
export function offersFor(
  call: PreparedCall,
  targets: readonly GrantTarget[],
  objections: readonly OriginObjection[],
  isHighRisk: boolean,
): Offer[] {
  const objected = objections.flatMap(({ value }) => value ?? []);
  const wanted = isHighRisk && !isOpenEnded(call) ? targets : targets.filter(({ value }) => objected.includes(value));
  const offer = (reach: Reach, pick: (target: GrantTarget) => string | undefined): Offer => ({
    reach,
    values: distinct(wanted.flatMap((target) => pick(target) ?? [])),
  });
  const helps = (choice: Offer): boolean =>
    choice.values.length <= MOST_OFFERED &&
    (wanted.some((target) => objected.includes(target.value) && reaches(choice, target)) ||
      coverTargets([choice], call, wanted));
  const narrow = [
    offer('value', ({ value }) => value),
    { ...offer('folder', ({ folders }) => folders[0]), ...(editsFiles(call) && { anyEdit: true as const }) },
    offer('host', ({ host }) => host),
  ]
    .filter(helps)
    .concat(sourceOffers(objections));
  return isHighRisk ? [...narrow, { reach: 'tool', values: [] }] : narrow;
}
