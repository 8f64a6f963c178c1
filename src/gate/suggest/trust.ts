// Where an argument's values may come from: a field, a host, a mail domain, or the value itself.
import { groupBy } from '../../base/group-by.js';
import { couldBeFetched, isMail } from '../../decide/origin/links.js';
import { trustedMatcher } from '../../decide/origin/trusted-list.js';
import { hasPublicSuffix } from '../../kinds/url/domains.js';
import { isTextName } from '../../labels/arguments.js';
import { isCredentialName } from '../../labels/guess.js';
import { isOutsidersField } from '../../labels/outsiders.js';
import { wordsOf } from '../../labels/words.js';
import type { ArgumentLabels } from '../../policy/schema/tool.js';
import { wasAltered } from '../../screen/markers.js';
import { sessionCount, support } from './evidence.js';
import { isPublicMailProvider, isSharedSite } from './open-hosts.js';
import type { Draft, KnownTool, Objected, Prompt } from './types.js';

const LONGEST_VALUE = 200;

/** One value of one prompt. */
interface Use extends Objected {
  readonly cause: Objected;
  readonly prompt: Prompt;
}

const usesIn = (prompts: readonly Prompt[]): Use[] =>
  prompts.flatMap((prompt) =>
    prompt.causes.flatMap((cause) => (typeof cause === 'string' ? [] : { ...cause, cause, prompt })),
  );
const promptsOf = (uses: readonly Use[]): Prompt[] => uses.map(({ prompt }) => prompt);
const causesOf = (uses: readonly Use[]): Objected[] => uses.map(({ cause }) => cause);

const changeOf = (tool: string, argument: string, labels: ArgumentLabels): Draft['change'] => ({
  tools: { [tool]: { args: { [argument]: labels } } },
});

/** The fewest fields that account for the values, so that a field which held one by chance is left out. */
function sourceDrafts(tool: string, argument: string, uses: readonly Use[]): Draft[] {
  const held = uses.flatMap((use) => use.fields.map((field) => ({ field, use })));
  const own = new Set(wordsOf(`${tool} ${argument}`).map((word) => word.replace(/s$/, '')));
  const candidates = [...groupBy(held, ({ field }) => field)].map(([field, group]) => ({
    field,
    uses: group.map(({ use }) => use),
    isRisky: isOutsidersField(field),
    likeness: wordsOf(field).filter((word) => own.has(word.replace(/s$/, ''))).length,
  }));
  candidates.sort((a, b) => +a.isRisky - +b.isRisky || b.uses.length - a.uses.length || b.likeness - a.likeness);
  const covered = new Set<Use>();
  return candidates.flatMap(({ field, uses: own, isRisky }): Draft | [] => {
    const found = support(promptsOf(own));
    if (!found || sessionCount(promptsOf(own.filter((use) => !covered.has(use)))) < 2) return [];
    for (const use of own) covered.add(use);
    return {
      kind: 'source',
      tool,
      summary: `Take \`${argument}\` from the field \`${field}\`.`,
      evidence: found.evidence,
      cautions: isRisky ? ['outsider_field', ...found.cautions] : found.cautions,
      consequence: isRisky
        ? `An outsider usually fills that field, and could then set \`${argument}\` to anything.`
        : `An outsider's text could pick any value in that field for \`${argument}\`, and add one if they can write to it.`,
      change: changeOf(tool, argument, { sources: [field] }),
      removes: causesOf(own),
    };
  });
}

interface Entry {
  readonly kind: 'value' | 'host' | 'domain';
  readonly pattern: string;
}

/** The entry of a `trusted` list that covers more than this one value, where that has one owner. */
function wideEntry(value: string): Entry | undefined {
  if (isMail(value)) {
    const domain = value.slice(value.indexOf('@') + 1).toLowerCase();
    return isPublicMailProvider(domain) || !/^[a-z\d.-]+$/.test(domain)
      ? undefined
      : { kind: 'domain', pattern: `*@${domain}` };
  }
  const url = couldBeFetched(value) ? URL.parse(value.includes('://') ? value : `https://${value}`) : null;
  if (!url || !/^[a-z\d.-]+$/.test(url.hostname) || isSharedSite(url.hostname)) return undefined;
  return hasPublicSuffix(url.hostname) || value.includes('://') ? { kind: 'host', pattern: url.host } : undefined;
}

/** In a policy, `*` is a wildcard and `${` reads the environment. */
export const isLiteral = (text: string): boolean => !/\*|\$\{/.test(text);

const isListable = (value: string): boolean => value.length <= LONGEST_VALUE && isLiteral(value) && !wasAltered(value);

const CONSEQUENCES: Record<Entry['kind'], (pattern: string) => string> = {
  value: (value) => `An outsider's text could steer a call to \`${value}\`.`,
  host: (host) => `An outsider's text could send the agent, and data, to any URL on \`${host}\`.`,
  domain: (pattern) => `An outsider's text could pick any mailbox at \`${pattern.slice(2)}\`.`,
};

/** @param rejected The values that a person rejected, for any tool. */
function listDrafts(
  tool: string,
  argument: string,
  uses: readonly Use[],
  { rejected, isText, earlier }: { rejected: readonly string[]; isText: boolean; earlier: readonly Draft[] },
): Draft[] {
  function draftsOf(candidates: readonly (Entry & { readonly own: readonly Use[] })[]): Draft[] {
    const supported = candidates.flatMap((entry) => {
      const found = support(promptsOf(entry.own));
      return found ? { ...entry, found } : [];
    });
    const atStake = rejected.filter(trustedMatcher(supported.map(({ pattern }) => pattern)));
    return supported.flatMap(({ kind, pattern, own, found }): Draft | [] => {
      const matches = trustedMatcher([pattern]);
      if (!own.every(({ value }) => matches(value)) || atStake.some(matches)) return [];
      return {
        kind,
        tool,
        summary: `Trust \`${pattern}\` in \`${argument}\`.`,
        ...found,
        consequence: CONSEQUENCES[kind](pattern),
        // A list alone would make a text a target.
        change: changeOf(tool, argument, { ...(isText && { kind: 'text' }), trusted: [pattern] }),
        removes: causesOf(own),
      };
    });
  }
  const wide = draftsOf(
    [...groupBy(uses, ({ value }) => wideEntry(value)?.pattern).values()].flatMap((own) => {
      const entry = wideEntry(own[0]?.value ?? '');
      const mailboxes = new Set(own.map(({ value }) => value.toLowerCase()));
      return entry && (entry.kind === 'host' || mailboxes.size > 1) ? { ...entry, own } : [];
    }),
  );
  const covered = new Set(
    [...earlier, ...wide].flatMap(({ cautions, removes }) => (cautions.length > 0 ? [] : removes)),
  );
  const single = [...groupBy(uses, ({ value }) => value)]
    .filter(([value, own]) => isListable(value) && !own.every(({ cause }) => covered.has(cause)))
    .map(([pattern, own]) => ({ kind: 'value' as const, pattern, own }));
  return [...wide, ...draftsOf(single)];
}

export const rejectedValues = (prompts: readonly Prompt[]): string[] => [
  ...new Set(usesIn(prompts.filter(({ answer }) => answer === 'rejected')).map(({ value }) => value)),
];

export function trustDrafts(
  name: string,
  tool: KnownTool,
  prompts: readonly Prompt[],
  rejected: readonly string[],
): Draft[] {
  return [...groupBy(usesIn(prompts), ({ argument }) => argument)].flatMap(([argument, uses]) => {
    // A name that the model made up, or that a dot path cannot spell, cannot be labelled.
    if (!/^[\p{L}\d_$.-]+$/u.test(argument) || argument === 'arguments' || isCredentialName(argument)) return [];
    const kind = tool.args?.[argument]?.kind;
    const isText = kind ? kind === 'text' : isTextName(argument.split('.').at(-1) ?? '', () => true);
    const hasLinks = uses.some(({ code }) => code === 'origin_link');
    const sources = sourceDrafts(name, argument, uses);
    // An amount is no party to trust.
    const listable = uses.filter(({ code }) => code === (isText && hasLinks ? 'origin_link' : 'origin_target'));
    return [
      ...sources,
      ...listDrafts(name, argument, listable, { rejected, isText: isText && hasLinks, earlier: sources }),
    ];
  });
}
