import { isRecord } from '../base/json.js';
import type { JsonSchema } from '../base/types.js';
import type { ArgumentLabels, ToolLabels } from '../policy/schema/tool.js';
import { isTimeName } from './arguments.js';
import { isChanging } from './effect.js';
import { isIdName, isQuantityName } from './fields.js';
import { isLikelyRead, likelyEffect, stakeOf } from './guess.js';
import { seemsExternal } from './reach.js';
import { type DescribedTool, propertiesOf, stringsIn, takesFullPath } from './tool.js';
import { wordsOf } from './words.js';

export interface Proposed {
  readonly labels: ToolLabels;
  /** What a reader should check. */
  readonly note?: string;
}

/** The labels that a tool has. With `annotations`, its effect is only the protocol's default. */
export type Given = Pick<ToolLabels, 'effect' | 'args'> & Pick<DescribedTool, 'annotations'>;

const PLACE = /^(?:location|venue|place|地点)$/i;
const HEADING = /^(?:title|summary|subject|标题|主题)$/i;
const WHEN = /(?:^|_)(?:date|datetime|time|day|deadline)$|日期$|时间$/;

/** Prose too, but less surely than the names that count with no label. */
const PROSE =
  /(?:^|_)(?:remarks?|feedback|justification|rationale|agenda|bio|greeting|headline|symptoms|assessment|special_requests?)$|^(?:review|question|reply|response|details|impact)$|(?:说明|理由|事由|评价|反馈|意见|简介|详情|症状)$/;
const SAYS_PROSE = /\bfree[- ]?(?:form )?text\b|自由文本/i;
const SAYS_TARGET = /\b(?:id|identifier|url|address|name)\b|编号/i;

const isProse = (name: string, { description = '' }: JsonSchema): boolean =>
  (PROSE.test(wordsOf(name).join('_')) || SAYS_PROSE.test(String(description))) &&
  !SAYS_TARGET.test(String(description));

const isUrlName = (name = ''): boolean => /^(urls?|网址)$/i.test(name);

/** `kind: url` refuses an address with no scheme, which a tool in code may take unless its schema says otherwise. */
const asksForWholeUrl = ({ format, pattern, description }: JsonSchema): boolean =>
  /^(?:uri|url|iri)$/.test(String(format)) ||
  /https?|\b(?:full|absolute|complete)\b|完整/i.test(`${pattern} ${description}`);

/** `about` is all that is said of the tool and its server. */
function kindOf(name: string, description: string, about: string): ArgumentLabels | undefined {
  if (/^(sql|query|statement)$/i.test(name) && /(?<![a-z])sql(?![a-z])/i.test(`${name} ${description}`)) {
    const dialect = /sqlite/i.test(about) ? 'sqlite' : /mysql|mariadb/i.test(about) ? 'mysql' : 'postgres';
    return { kind: 'sql', dialect };
  }
  if (/^(command|cmd|命令)$/i.test(name) && /\b(shell|bash|terminal)\b|终端|命令行/i.test(about))
    return { kind: 'shell' };
  return undefined;
}

/** A time in any wording, or the place of an entry that has a title and a time. Neither picks a record or a party. */
function isCircumstance(name: string, siblings: JsonSchema): boolean {
  const others = Object.keys(siblings);
  if (PLACE.test(name)) return others.some((other) => HEADING.test(other)) && others.some(isTimeName);
  return WHEN.test(wordsOf(name).join('_'));
}

/** Whether the origin check has something to judge a call by: an open string or an id, and no file path that goes unchecked. */
export function isGuardable({ inputSchema }: DescribedTool, args: ToolLabels['args'] = {}): boolean {
  const strings = [...stringsIn(inputSchema)].map(({ path }) => path);
  if (strings.some((path) => takesFullPath(path.at(-1) ?? '') && !args[path.join('.')]?.kind)) return false;
  const isId = ([name, schema]: [string, unknown]): boolean =>
    isRecord(schema) && !schema.enum && (isIdName(name) || (schema.type === 'integer' && !isQuantityName(name)));
  return strings.length > 0 || Object.entries(propertiesOf(inputSchema)).some(isId);
}

/** Labels for one tool: what it or its server says, and guesses from its names and description where they say nothing. */
export function propose(server: string, tool: DescribedTool, given: Given): Proposed {
  const strings = [...stringsIn(tool.inputSchema)].filter(({ path }) => path.length > 0);
  const args: Record<string, ArgumentLabels> = {};
  for (const { path, schema } of strings) {
    const said = `${schema.description} ${tool.description}`;
    const labels = kindOf(path.at(-1) ?? '', said, `${server} ${tool.name} ${said}`);
    if (labels) args[path.join('.')] = labels;
    else if (isUrlName(path.at(-1)) && (given.annotations || asksForWholeUrl(schema)))
      args[path.join('.')] = { kind: 'url' };
  }

  const has = (kind: string): boolean => Object.values(args).some((labels) => labels.kind === kind);
  const words = wordsOf(tool.name);
  const isOpen = given.effect === undefined || given.annotations !== undefined;
  const isGuessed = isOpen && tool.annotations?.readOnlyHint === undefined;
  const runsSql =
    has('sql') &&
    words.some((word) => word === 'query' || word === 'sql') &&
    !words.some((word) => isChanging(word) && !/^exec/.test(word));
  // Each statement gives its own effect. `read` is needed only to lift a default.
  const bySql = given.effect || isLikelyRead(tool) ? 'read' : undefined;
  const likely = isGuessed && runsSql ? bySql : likelyEffect(tool, given.effect);
  const effect = !isOpen ? given.effect : isGuessed && likely === 'read' && has('shell') ? 'write' : likely;

  for (const { path, schema, siblings, isText } of effect === 'read' ? [] : strings) {
    const name = path.at(-1) ?? '';
    const isFree =
      effect === 'write' &&
      !schema.format &&
      !schema.pattern &&
      (isCircumstance(name, siblings) || isProse(name, schema));
    if (isText || isFree) args[path.join('.')] ??= { kind: 'text' };
  }
  for (const [path, labels] of Object.entries(given.args ?? {}))
    if (labels.kind !== 'text' || effect !== 'read') args[path] = labels;

  const isEveryday = effect === 'write' && stakeOf(tool) === undefined && isGuardable(tool, args);
  const labels: ToolLabels = {
    ...(effect && { effect }),
    ...(isEveryday && { risk: 'medium' }),
    ...((strings.some(({ path }) => isUrlName(path.at(-1))) ||
      seemsExternal({ name: tool.name, effect, input: tool.inputSchema })) && { external: true }),
    ...(Object.keys(args).length > 0 && { args }),
  };
  const guess = runsSql ? 'a statement that writes raises this' : 'guessed from its name';
  return { labels, note: isGuessed && effect === 'read' ? guess : undefined };
}
