import type { ArgumentLabels, ToolLabels } from '../policy/schema/tool.js';
import { isChanging, isLikelyRead } from './effect.js';
import { type DescribedTool, stringsIn } from './tool.js';
import { wordsOf } from './words.js';

export interface Proposed {
  readonly labels: ToolLabels;
  /** What a reader should check. */
  readonly note?: string;
}

/** `about` is all that is said of the tool and its server. */
function kindOf(name: string, description: string, about: string): ArgumentLabels | undefined {
  if (/^urls?$/i.test(name)) return { kind: 'url' };
  if (/^(sql|query|statement)$/i.test(name) && /\bsql\b/i.test(`${name} ${description}`)) {
    const dialect = /sqlite/i.test(about) ? 'sqlite' : /mysql|mariadb/i.test(about) ? 'mysql' : 'postgres';
    return { kind: 'sql', dialect };
  }
  if (/^(command|cmd)$/i.test(name) && /\b(shell|bash|terminal)\b/i.test(about)) return { kind: 'shell' };
  return undefined;
}

/** Labels for one tool: what its server says of it, and guesses from its names where the server says nothing. */
export function propose(
  server: string,
  tool: DescribedTool,
  { effect, args: paths }: Pick<ToolLabels, 'effect' | 'args'>,
): Proposed {
  const args: Record<string, ArgumentLabels> = {};
  for (const { path, description, isText } of stringsIn(tool.inputSchema)) {
    const said = `${description} ${tool.description}`;
    const labels = kindOf(path.at(-1) ?? '', said, `${server} ${tool.name} ${said}`);
    if (labels || isText) args[path.join('.')] = labels ?? { kind: 'text' };
  }

  const has = (kind: string): boolean => Object.values(args).some((labels) => labels.kind === kind);
  const words = wordsOf(tool.name);
  const runsSql =
    has('sql') &&
    words.some((word) => word === 'query' || word === 'sql') &&
    !words.some((word) => isChanging(word) && !/^exec/.test(word));
  const guess = runsSql
    ? 'a statement that writes raises this'
    : isLikelyRead(tool) && !has('shell') && 'guessed from its name';
  const note = (tool.annotations?.readOnlyHint === undefined && guess) || undefined;
  const proposed = note ? 'read' : effect;
  const kept = Object.entries({ ...args, ...paths }).filter(([, { kind }]) => kind !== 'text' || proposed !== 'read');
  return { labels: { effect: proposed, ...(kept.length > 0 && { args: Object.fromEntries(kept) }) }, note };
}
