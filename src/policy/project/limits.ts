// A host runs the tool when its hook times out, so an untrusted file may add nothing that is slow to check.
import { callsIn } from '../cel.js';
import type { PolicyDocument, RuleSettings } from '../schema/index.js';
import { type Filtered, PATH_LISTS } from './tighten.js';

const MOST_ENTRIES = 100;
const MOST_CONDITION_LENGTH = 1000;
const MOST_REGEX_LENGTH = 5000;
const MOST_GLOB_LENGTH = 200;
const MOST_RECURSIVE_GLOBS_LENGTH = 500;
/** These loop or enlarge their input, so the cost of two multiplies. */
const COSTLY_CALLS = ['all', 'exists', 'exists_one', 'map', 'filter', 'bind', 'split', 'join', 'hex', 'base64'];

/** An upper bound on a regular expression's length once RE2 has written out each `{n,m}`. */
function expandedLength(pattern: string): number {
  let [length, factor] = [pattern.length, 1];
  for (const [, group, ...bounds] of pattern.matchAll(/(\)?)\{(\d+),?(\d*)\}/g)) {
    const count = Math.max(1, ...bounds.map(Number));
    if (group) factor *= count;
    else length += count;
  }
  return length * factor;
}

function ruleProblem({ when = 'true' }: RuleSettings): string | undefined {
  if (when.length > MOST_CONDITION_LENGTH) return `its condition is over ${MOST_CONDITION_LENGTH} characters`;
  const calls = callsIn(when);
  const sizes = calls.map(({ name, firstArgument }) => (name === 're2' ? expandedLength(String(firstArgument)) : 0));
  if (sizes.reduce((sum, size) => sum + size, 0) > MOST_REGEX_LENGTH) return 'its re2() repeat counts are too large';
  const costly = calls.map(({ name }) => name).filter((name) => COSTLY_CALLS.includes(name));
  return costly.length > 1 ? `calling ${costly[0]}() and ${costly[1]}() in one condition could be slow` : undefined;
}

/** A `**` before the end is tried from every folder of a path, so it costs the square of the path's depth. */
const recursionsIn = (glob: string): number => glob.match(/\*\*+(?!\**$)/g)?.length ?? 0;

function globProblem(glob: string, taken: readonly string[]): string | undefined {
  if (glob.length > MOST_GLOB_LENGTH) return `it is over ${MOST_GLOB_LENGTH} characters`;
  if ((glob.match(/\*+|\{/g)?.length ?? 0) > 2) return 'more than two wildcards or braces could be slow';
  if (recursionsIn(glob) > 1) return 'more than one `**` could be slow';
  const recursive = [...taken, glob].filter(recursionsIn).join('');
  return recursive.length > MOST_RECURSIVE_GLOBS_LENGTH ? 'more patterns with `**` could be slow' : undefined;
}

/** The part of an untrusted policy that is quick to check. Tool labels become rules, which cannot lower a risk. */
export function withinLimits({ tools = {}, rules = [], paths, urls, ...rest }: PolicyDocument): Filtered {
  const leftOut: string[] = [];
  function take<T extends string | RuleSettings>(
    path: string,
    items: T[] = [],
    problemOf?: (item: T, taken: T[]) => string | undefined,
  ): T[] {
    const taken: T[] = [];
    for (const item of items) {
      const problem = taken.length < MOST_ENTRIES ? problemOf?.(item, taken) : `only ${MOST_ENTRIES} are taken`;
      if (problem)
        leftOut.push(`${path} \`${(typeof item === 'string' ? item : item.name).slice(0, 60)}\`: ${problem}`);
      else taken.push(item);
    }
    return taken;
  }

  const labels = Object.entries(tools).flatMap(([tool, { risk, approver }]): RuleSettings[] => {
    const name = `tools.${tool}`;
    const level = typeof risk === 'string' && risk !== 'low' ? risk : undefined;
    if (risk && !level) leftOut.push(`${name.slice(0, 60)}.risk: only one level, above \`low\`, is taken`);
    return level || approver?.length ? [{ name, tools: [tool], risk: level, approver }] : [];
  });
  // A message would reach the model as the gate's own words, and `approvals` could send a request elsewhere.
  const taken = take('rules', [...labels, ...rules], ruleProblem).map(({ message: _, approvals: __, ...rule }) => ({
    ...rule,
    name: rule.name.slice(0, 60),
  }));
  const lists = PATH_LISTS.map((key) => [key, { add: take(`paths.${key}.add`, paths?.[key]?.add, globProblem) }]);
  const denyHosts = urls?.denyHosts && take('urls.denyHosts', urls.denyHosts);
  const document = {
    ...rest,
    rules: taken,
    paths: { ...paths, ...Object.fromEntries(lists) },
    urls: { ...urls, denyHosts },
  };
  return { document, leftOut };
}
