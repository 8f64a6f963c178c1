import { GateError, messageOf } from '../base/errors.js';
import { isRecord } from '../base/json.js';
import { listOf } from '../base/lists.js';
import type { JsonSchema } from '../base/types.js';
import { traitsOf } from '../kinds/registry.js';
import type { Rule } from '../policy/rules.js';
import type { ArgumentLabels, ToolLabels } from '../policy/schema/tool.js';
import type { StandardSchema, ToolDefinition } from './definition.js';
import { compileOrigin, type OriginRules } from './origin/rules.js';
import { compileValidator, type Validator } from './validator.js';

const DEFAULT_TIMEOUT_SECONDS = 120;

/** A definition with the policy's labels laid over it. */
export type LabelledTool = ToolDefinition & Pick<ToolLabels, 'http'>;
type Labelled = readonly (readonly [name: string, labels: ArgumentLabels])[];

export const namesOf = (name: string, { fullName, shortName }: ToolDefinition): string[] => [
  name,
  ...listOf(fullName),
  ...listOf(shortName),
];

/** One tool under one policy. Its validator and origin rules are compiled at first use, since most tools are never called. */
export class Tool {
  /** Every name by which a rule may mean it. */
  readonly names: readonly string[];
  readonly group: string;
  readonly roles: readonly string[];
  readonly approverRoles: readonly string[];
  readonly timeoutMs: number;
  readonly input?: JsonSchema;
  readonly standard?: StandardSchema;
  readonly serverOwned: Labelled;
  /** The arguments that have a kind to parse. */
  readonly typed: Labelled;
  #origin?: OriginRules;
  #validator?: Promise<Validator>;

  constructor(
    readonly name: string,
    readonly labels: LabelledTool,
    readonly rules: readonly Rule[],
  ) {
    const { input } = labels;
    const args = Object.entries(labels.args ?? {});
    this.names = namesOf(name, labels);
    this.group = labels.group ?? 'core';
    this.roles = listOf(labels.role);
    this.approverRoles = listOf(labels.approver);
    this.timeoutMs = (labels.timeout || DEFAULT_TIMEOUT_SECONDS) * 1000;
    this.standard = input && '~standard' in input ? (input as StandardSchema) : undefined;
    this.input = this.standard ? jsonSchemaOf(name, this.standard) : (input as JsonSchema | undefined);
    this.serverOwned = args.filter(([, { from }]) => from);
    this.typed = args.filter(([, { kind }]) => traitsOf(kind));
  }

  /** The schema that the model sees and must meet: without the server-owned arguments. */
  get visibleInput(): JsonSchema {
    const input = this.input ?? { type: 'object' };
    if (this.serverOwned.length === 0) return input;
    const isVisible = (name: unknown): boolean => this.serverOwned.every(([owned]) => owned !== name);
    const properties =
      isRecord(input.properties) && Object.entries(input.properties).filter(([name]) => isVisible(name));
    return {
      ...input,
      ...(properties && { properties: Object.fromEntries(properties) }),
      ...(Array.isArray(input.required) && { required: input.required.filter(isVisible) }),
    };
  }

  get origin(): OriginRules {
    this.#origin ??= compileOrigin({ ...this.labels, ...{ name: this.name }, input: this.input });
    return this.#origin;
  }

  /** Rejects for a schema that cannot be used. */
  get validator(): Promise<Validator> | undefined {
    if (this.input)
      this.#validator ??= compileValidator(this.visibleInput, {
        closed: true,
        dropNulls: true,
        lenient: this.labels.lenientInput,
      });
    return this.#validator;
  }
}

function jsonSchemaOf(tool: string, schema: StandardSchema): JsonSchema {
  const { jsonSchema } = schema['~standard'] as { jsonSchema?: { input(options: object): JsonSchema } };
  try {
    if (!jsonSchema) throw new Error('it has no JSON Schema form; use Zod 4.2 or later, or pass JSON Schema');
    // The result hides a link back to the Zod schema, which the copy drops.
    return { ...jsonSchema.input({ target: 'draft-2020-12', libraryOptions: { unrepresentable: 'any' } }) };
  } catch (cause) {
    throw new GateError('policy_invalid', `the \`input\` of \`${tool}\` cannot be used: ${messageOf(cause)}`, {
      cause,
    });
  }
}
