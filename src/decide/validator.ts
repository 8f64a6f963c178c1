import type { ErrorObject, ValidateFunction } from 'ajv';
import { isRecord } from '../base/json.js';
import { plainJson } from '../base/plain-json.js';
import { suggest } from '../base/suggest.js';
import type { JsonSchema } from '../base/types.js';
import { strictSchema } from './strict-schema.js';

export const SCHEMA_LIMITS = { depth: 100, characters: 2_000_000, values: 50_000 };
const MOST_PROBLEMS = 5;

/** Gives the problem in words, or nothing for a valid value. */
export type Validator = (value: unknown) => string | undefined;

export interface ValidatorOptions {
  /** Objects that list `properties` take no others, unless they say so. */
  readonly closed: boolean;
  /** Deletes a property that is `null` where the schema allows none: models send that for "not given". */
  readonly dropNulls?: boolean;
  /** Leaves `format`, unknown types and references that lead nowhere to the server whose schema it is. */
  readonly lenient?: boolean;
}

/** Throws for a schema that cannot be used. Nothing is fetched for a `$ref`. */
export async function compileValidator(schema: JsonSchema, options: ValidatorOptions): Promise<Validator> {
  const validate = await compile(strictSchema(plainJson(schema, SCHEMA_LIMITS) as JsonSchema, options));
  return (value) => {
    if (validate(value)) return undefined;
    if (options.dropNulls && dropRefusedNulls(value, validate.errors ?? []) && validate(value)) return undefined;
    const problems = new Set(validate.errors?.slice(0, 50).map(describe));
    return [...problems].slice(0, MOST_PROBLEMS).join('; ');
  };
}

async function compile(schema: JsonSchema): Promise<ValidateFunction> {
  const usesPatterns = JSON.stringify(schema).includes('"pattern');
  const [{ Ajv2020 }, { fullFormats }, patterns] = await Promise.all([
    import('ajv/dist/2020.js'),
    import('ajv-formats/dist/formats.js'),
    usesPatterns ? import('../base/pattern.js') : undefined,
  ]);
  const regExp = patterns && Object.assign((source: string) => patterns.boundedPattern(source), { code: 'pattern' });
  return new Ajv2020({
    strict: false,
    meta: false,
    validateSchema: false,
    logger: false,
    allErrors: true,
    verbose: true,
    ownProperties: true,
    inlineRefs: false,
    multipleOfPrecision: 9,
    // The stock `url` pattern backtracks.
    formats: { ...fullFormats, url: (text: string) => URL.canParse(text) },
    code: { optimize: false, ...(regExp && { regExp }) },
  }).compile(schema);
}

const stepsOf = (error: ErrorObject): string[] =>
  error.instancePath
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

function dropRefusedNulls(value: unknown, errors: readonly ErrorObject[]): boolean {
  let dropped = false;
  for (const error of errors) {
    if (error.data !== null) continue;
    const steps = stepsOf(error);
    const key = steps.pop();
    const parent = steps.reduce((inner, step) => (inner as Record<string, unknown> | undefined)?.[step], value);
    if (key !== undefined && isRecord(parent)) dropped = delete parent[key];
  }
  return dropped;
}

function describe(error: ErrorObject): string {
  const { keyword, params, parentSchema } = error;
  const place = (...more: string[]): string => `\`${[...stepsOf(error), ...more].join('.').slice(0, 200)}\``;
  if (keyword === 'required') return `${place(params.missingProperty)} is required`;
  const extra = params.additionalProperty ?? params.unevaluatedProperty;
  if (extra !== undefined) {
    const hint = keyword === 'additionalProperties' && suggest(extra, Object.keys(parentSchema?.properties ?? {}));
    return `${place(extra)} is not a known field${hint ? ` (${hint})` : ''}`;
  }
  const allowed = keyword === 'enum' ? `: ${JSON.stringify(params.allowedValues).slice(0, 300)}` : '';
  return `${error.instancePath ? place() : 'the value'} ${error.message}${allowed}`;
}
