import type { Verdict } from '../../../base/types.js';
import { overlayPolicy } from '../../../policy/overlay.js';
import type { PolicyDocument, RuleSettings } from '../../../policy/schema/index.js';

const VERDICTS = ['readOutside', 'writeOutside', 'readSystem', 'writeSystem', 'writeConfig', 'createEnv'] as const;
const LISTS = ['secret', 'readOnly'] as const;
const STRICTNESS: readonly Verdict[] = ['allow', 'ask', 'deny'];

/** The settings that a policy which nobody accepted has a say in. `*` is any key. */
export const TIGHTENING = {
  rules: true,
  tools: { '*': { risk: true, approver: true } },
  paths: Object.fromEntries([...VERDICTS.map((key) => [key, true]), ...LISTS.map((key) => [key, { add: true }])]),
  urls: { denyHosts: true, allowLoopback: true },
  sql: { drop: true },
  scan: true,
};

// A hook that runs out of time lets the call through, so nothing may be taken that could keep it busy.
const MOST_ENTRIES = 100;
const count = (text: string, marks: RegExp): number => text.match(marks)?.length ?? 0;
const isQuickPattern = (pattern: string): boolean => count(pattern, /\*+|\{/g) <= 2;
const isQuickRule = ({ when = '' }: RuleSettings): boolean =>
  when.length <= 1000 && count(when, /\b(?:all|exists|exists_one|map|filter|bind|split|join)\b/g) <= 1;

/** A label replaces the one below it, but a rule can only raise. */
function labelsAsRules({ tools = {} }: PolicyDocument): RuleSettings[] {
  return Object.entries(tools).flatMap(([tool, { risk, approver }]) => {
    const level = typeof risk === 'string' && risk !== 'low' ? risk : undefined;
    return level || approver?.length ? [{ name: `tools.${tool}`, tools: [tool], risk: level, approver }] : [];
  });
}

/** `base` with whatever in `offered` is stricter. `inForce` is `base` over the preset. */
export function tightened(base: PolicyDocument, inForce: PolicyDocument, offered: PolicyDocument): PolicyDocument {
  const stricter = VERDICTS.filter(
    (key) => STRICTNESS.indexOf(offered.paths?.[key] ?? 'allow') > STRICTNESS.indexOf(inForce.paths?.[key] ?? 'deny'),
  );
  const lists = LISTS.map((key) => [
    key,
    { add: (offered.paths?.[key]?.add ?? []).filter(isQuickPattern).slice(0, MOST_ENTRIES) },
  ]);
  const rules = [...labelsAsRules(offered), ...(offered.rules ?? [])].filter(isQuickRule).slice(0, MOST_ENTRIES);
  const scansMore = offered.scan === 'ask' || offered.scan === 'block';
  const more: PolicyDocument = {
    paths: Object.fromEntries([...stricter.map((key) => [key, offered.paths?.[key]]), ...lists]),
    urls: {
      denyHosts: offered.urls?.denyHosts?.slice(0, MOST_ENTRIES),
      ...(offered.urls?.allowLoopback === false && { allowLoopback: false }),
    },
    ...(offered.sql?.drop === 'deny' && { sql: { drop: 'deny' } }),
    ...(scansMore && inForce.scan !== 'ask' && inForce.scan !== 'block' && { scan: offered.scan }),
  };
  // A message would be a stranger's words in the gate's voice. The rules go last, to keep the others' line numbers.
  const unworded = rules.map(({ message: _, ...rule }) => ({ ...rule, name: rule.name.slice(0, 60) }));
  return { ...overlayPolicy(base, more), rules: [...(base.rules ?? []), ...unworded] };
}
