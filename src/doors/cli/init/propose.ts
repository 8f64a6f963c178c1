import type { Tool } from '@modelcontextprotocol/client';
import type { ToolDefinition } from '../../../decide/definition.js';
import type { ArgumentLabels, ToolLabels } from '../../../policy/schema/tool.js';
import { FREE_TEXT, stringsIn } from '../../mcp/labels.js';

const READS = new Set('get list search read find describe show view lookup count fetch'.split(' '));
const WRITES = new Set(
  `add and apply approve archive assign cancel clear close create delete deploy drop edit insert install kill lock mark merge
  move or pay post publish purge push put remove rename replace reset restart save send set start stop submit sync
  update upload write`.split(/\s+/),
);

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
  return FREE_TEXT.test(name) ? { kind: 'text' } : undefined;
}

/** Labels for one tool: what its server says of it, and guesses from its names where the server says nothing. */
export function propose(server: string, tool: Tool, { effect, args: paths }: ToolDefinition): Proposed {
  const words = tool.name
    .replace(/(?<=[a-z])(?=[A-Z])/g, ' ')
    .toLowerCase()
    .split(/[^a-z]+/);
  const mayBeRead = tool.annotations?.readOnlyHint === undefined && !words.some((word) => WRITES.has(word));
  const args: Record<string, ArgumentLabels> = {};
  for (const [path, { description }] of stringsIn(tool.inputSchema)) {
    const said = `${description} ${tool.description}`;
    const labels = kindOf(path.at(-1) ?? '', said, `${server} ${tool.name} ${said}`);
    if (labels) args[path.join('.')] = labels;
  }

  const has = (kind: string): boolean => Object.values(args).some((labels) => labels.kind === kind);
  const runsSql = has('sql') && words.some((word) => word === 'query' || word === 'sql');
  const guess = runsSql
    ? 'a statement that writes raises this'
    : words.slice(0, 2).some((word) => READS.has(word)) && !has('shell') && 'guessed from its name';
  const note = (mayBeRead && guess) || undefined;
  const proposed = note ? 'read' : effect;
  const kept = Object.entries({ ...args, ...paths }).filter(([, { kind }]) => kind !== 'text' || proposed !== 'read');
  return { labels: { effect: proposed, ...(kept.length > 0 && { args: Object.fromEntries(kept) }) }, note };
}
