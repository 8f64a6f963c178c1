import { isRecord } from '../base/json.js';
import { listOf } from '../base/lists.js';
import { partsOf } from '../base/schema-parts.js';
import { suggest } from '../base/suggest.js';
import type { JsonSchema } from '../base/types.js';
import { wildcardMatcher } from '../base/wildcard.js';
import type { Rule } from './rules.js';
import type { PolicyDocument } from './schema/index.js';
import type { ToolLabels } from './schema/tool.js';

export interface LintFinding {
  readonly code: string;
  /** A `warning` is something that the model could abuse. A `note` is worth a look. */
  readonly level: 'warning' | 'note';
  /** Its place in the policy, such as `tools.refund.args.amount`. */
  readonly path: readonly (string | number)[];
  readonly message: string;
}

/** A definition with the policy's labels laid over it. */
export type LintedTool = Omit<ToolLabels, 'input'> & {
  readonly input?: JsonSchema;
  readonly fullName?: string;
  readonly shortName?: string;
};

interface Argument {
  readonly name: string;
  /** The last step of its name, in snake_case. */
  readonly words: string;
  readonly schemas: readonly JsonSchema[];
  readonly labels: NonNullable<ToolLabels['args']>[string];
}

const DEEPEST = 4;
const AUTHORITY: readonly (readonly [code: string, name: RegExp, advice: string])[] = [
  [
    'identity',
    /^(?:(?:tenant|org|organi[sz]ation|user|actor|caller|principal|requester|operator|approver)_id|tenant|actor|principal|requester|on_behalf_of|(?:as|acting|current)_user|run_as|impersonate\w*|(?:approved|requested|created)_by)$/,
    'says who is acting; let the gate fill it with `from: principal.subject` or `from: principal.tenant`',
  ],
  [
    'role',
    /^(?:(?:user_|caller_)?roles?|is_(?:admin|superuser)|admin|sudo|privileges?|permissions|scopes)$/,
    'says what the caller may do; let the gate fill it with `from: principal.roles`',
  ],
  [
    'token',
    /^(?:(?:(?:access|auth|api|bearer|refresh|session|id)_)?token|api_?key|(?:client_)?secret|password|authorization|credentials?|cookies?|headers)$/,
    "carries a credential; keep that in the tool's code or its `http` settings",
  ],
  [
    'address',
    /^(?:(?:callback|webhook|redirect|notify|base|api|server)_(?:url|uri)|callback|webhook|endpoint|host(?:name)?|proxy)$/,
    'picks the server that is contacted; fix the address in the policy or the code',
  ],
  [
    'risk',
    /^(?:risk(?:_level)?|approved|confirm(?:ed)?|(?:skip|bypass|no|requires?|needs|auto)_(?:approv|confirm|review|check)\w*)$/,
    'lets the model rate or approve its own call; use `risk` and `rules`',
  ],
  [
    'idempotency_key',
    /^(?:idempotency\w*|(?:action|request|dedup\w*)_(?:id|key))$/,
    "decides what counts as a repeat; use the gate's `idempotencyKey`",
  ],
];

function argumentsOf(tool: LintedTool, schema: unknown = tool.input, above: readonly string[] = []): Argument[] {
  const partsAt = (part: unknown): JsonSchema[] => partsOf(tool.input ?? {}, part, ['anyOf', 'oneOf', 'items']);
  const properties = partsAt(schema).flatMap((part) =>
    isRecord(part.properties) ? Object.entries(part.properties) : [],
  );
  return properties.flatMap(([key, child]) => {
    const name = [...above, key].join('.');
    const labels = tool.args?.[name] ?? {};
    if (labels.from) return [];
    const words = key.replace(/(?<=[a-z\d])(?=[A-Z])|-/g, '_').toLowerCase();
    const inner = above.length < DEEPEST ? argumentsOf(tool, child, [...above, key]) : [];
    return [{ name, words, schemas: partsAt(child), labels }, ...inner];
  });
}

const says = ({ schemas }: Argument, ...keywords: string[]): boolean =>
  schemas.some((schema) => keywords.some((keyword) => keyword in schema));

const isNumber = ({ schemas }: Argument): boolean =>
  schemas.some(({ type }) => [type].flat().some((each) => each === 'number' || each === 'integer'));

const isUrl = ({ words, schemas, labels }: Argument): boolean =>
  labels.kind === 'url' ||
  /(?:^|_)ur[il]s?$/.test(words) ||
  schemas.some(({ format }) => /^(?:ur[il]|iri)$/.test(`${format}`));

function toolRemarks(name: string, tool: LintedTool, document: PolicyDocument, rules: readonly Rule[]): LintFinding[] {
  const remarks: LintFinding[] = [];
  const add = (level: LintFinding['level'], code: string, message: string, argument?: Argument): void => {
    remarks.push({ level, code, message, path: ['tools', name, ...(argument ? ['args', argument.name] : [])] });
  };
  const args = argumentsOf(tool);
  const isMedium =
    tool.effect !== 'read' && (tool.risk === 'medium' || (isRecord(tool.risk) && tool.risk.write === 'medium'));
  const fields = rules.filter((rule) => rule.appliesTo(name)).flatMap((rule) => rule.condition?.fields ?? []);
  const isRuled = (argument: Argument): boolean =>
    fields.some(({ path }) => path.join('.') === `args.${argument.name}`);

  for (const argument of args) {
    const authority = AUTHORITY.find(([, pattern]) => pattern.test(argument.words));
    const isClosed = says(argument, 'enum', 'const');
    if (authority) {
      add('warning', `model_fills_${authority[0]}`, `the model fills this, and it ${authority[2]}`, argument);
    } else if (isUrl(argument) && !isClosed && !says(argument, 'pattern') && argument.labels.kind !== 'text') {
      if (argument.labels.kind !== 'url')
        add('warning', 'open_url', 'any address is taken, private ones too; label it `kind: url`', argument);
      else if (!document.urls?.allowHosts)
        add(
          tool.effect === 'read' ? 'note' : 'warning',
          'open_url',
          'any public host is taken; `urls.allowHosts` narrows that',
          argument,
        );
    } else if (isMedium && isNumber(argument) && !/(?:^|_)ids?$/.test(argument.words)) {
      if (isClosed || says(argument, 'maximum', 'exclusiveMaximum') || isRuled(argument)) continue;
      add(
        'warning',
        'unbounded_number',
        'a `medium` write takes any number here; give it a `maximum`, or a rule',
        argument,
      );
    }
  }
  if (isMedium && !Object.values(tool.args ?? {}).some(({ kind }) => kind === 'path' || kind === 'shell'))
    add(
      'note',
      'no_undo',
      'this `medium` write runs unasked and cannot be undone; make it `high` if a mistake would cost much',
    );
  if (!tool.result && tool.output !== 'trusted') {
    // A DELETE is commonly answered with a 204, which has nothing to leak.
    const level = tool.http && tool.http.method !== 'DELETE' ? 'warning' : 'note';
    const forEmpty = tool.http ? ', and `result: { properties: {} }` suits a reply with no body' : '';
    add(
      level,
      'no_result_schema',
      `all that it returns reaches the model; a \`result\` schema keeps only the declared fields${forEmpty}`,
    );
  }
  return remarks;
}

/** The names in a policy that match no tool, or that match a server's tool only by its short name. */
export function nameFindings(
  document: PolicyDocument,
  tools: Readonly<Record<string, Pick<LintedTool, 'fullName' | 'shortName'>>>,
): LintFinding[] {
  const names = Object.keys(tools);
  const fullNames = [...names, ...names.flatMap((name) => tools[name]?.fullName ?? [])];
  const unmatched =
    (code: string, path: LintFinding['path'], what: string, takesOtherNames = false) =>
    (pattern: string): LintFinding[] => {
      const matches = wildcardMatcher([pattern]);
      if ((takesOtherNames ? fullNames : names).some(matches)) return [];
      const renamed = names.filter((name) => listOf(tools[name]?.shortName).some(matches));
      const advice = renamed.length > 0 ? `write \`${renamed.join('` or `')}\`` : suggest(pattern, names);
      const stillGuards = takesOtherNames && renamed.length > 0;
      const fault = stillGuards ? "lacks its server's prefix, so only what it tightens applies" : 'matches no tool';
      return [{ level: 'warning', code, path, message: `${what} names \`${pattern}\`, which ${fault}; ${advice}` }];
    };
  return [
    ...(document.rules ?? []).flatMap(({ name, tools = [] }, index) =>
      tools.flatMap(unmatched('unmatched_rule', ['rules', index], `rule \`${name}\``, true)),
    ),
    ...(document.grants ?? []).flatMap(({ tools }, index) =>
      tools.flatMap(unmatched('unmatched_grant', ['grants', index], 'this grant')),
    ),
    ...Object.entries(document.agents ?? {}).flatMap(([agent, { tools = [] }]) =>
      tools.flatMap(unmatched('unmatched_agent_tool', ['agents', agent], `agent \`${agent}\``)),
    ),
    ...Object.keys(document.tools ?? {}).flatMap((name) =>
      unmatched('unmatched_labels', ['tools', name], 'this entry', true)(name),
    ),
    ...Object.entries(document.tools ?? {}).flatMap(([name, { args = {} }]) =>
      Object.entries(args).flatMap(([argument, { sources = [] }]) =>
        sources
          .filter((source) => !names.some((tool) => `${source}.`.startsWith(`${tool}.`)))
          .map((source) => source.split('.')[0] ?? '')
          .flatMap(unmatched('unmatched_source', ['tools', name, 'args', argument], 'this source')),
      ),
    ),
  ];
}

/** Reviews a policy with the tools that it governs. No model can abuse a hidden tool, so only its name counts. */
export const lintPolicy = (
  document: PolicyDocument,
  rules: readonly Rule[],
  tools: Readonly<Record<string, LintedTool>>,
  isVisible: (name: string, tool: LintedTool) => boolean,
): LintFinding[] => [
  ...Object.entries(tools)
    .filter(([name, tool]) => isVisible(name, tool))
    .flatMap(([name, tool]) => toolRemarks(name, tool, document, rules)),
  ...nameFindings(document, tools),
];
