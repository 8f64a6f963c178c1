import { messageOf } from '../base/errors.js';
import { copyJson, isRecord } from '../base/json.js';
import { type LongInteger, longIntegersIn, parseExact, respell } from '../base/long-integers.js';
import { plainJson } from '../base/plain-json.js';
import type { Args, Effect, Principal } from '../base/types.js';
import type { Access, ArgumentReading } from '../kinds/types.js';
import type { StandardSchema } from './definition.js';
import type { Tool } from './tool.js';
import type { Share } from './totals.js';
import type { DecisionReason } from './types.js';
import type { Validator } from './validator.js';

const ARGUMENT_LIMITS = { depth: 64, characters: 16 * 1024 * 1024, values: 200_000 };

/** Who proposes a call. None of it comes from the model. */
export interface Requester {
  readonly principal: Required<Principal>;
  readonly agent?: string;
  readonly session: string;
  readonly context: Args;
}

/** A proposal that passed admission and its schema. It is never changed, and a tool receives a copy of `args`. */
export interface PreparedCall {
  readonly tool: Tool;
  /** A long integer is a string of its digits here, and so in the fingerprint, the request and the log. */
  readonly args: Args;
  readonly longIntegers?: readonly LongInteger[];
  readonly effect: Effect;
  readonly readings: readonly ArgumentReading[];
  /** Where the host runs it, if it said. */
  readonly cwd?: string;
  /** The real paths that it is known to write, move or delete. */
  readonly changes: readonly string[];
  /** What the kinds and the gate's own guards hold against it. */
  readonly objections: readonly (DecisionReason & { readonly risk: 'high' | 'critical' })[];
  readonly rationale?: string;
  /** What its tool's `facts` gave, once they have been looked up. */
  readonly facts?: Args;
  readonly shares?: readonly Share[];
}

export const copyArguments = (args: unknown): Record<string, unknown> =>
  plainJson(args, ARGUMENT_LIMITS) as Record<string, unknown>;

/** A private, valid, filled and normalised copy of the proposed arguments. Throws with the cause in words. */
export async function compileArguments(
  tool: Tool,
  validate: Validator | undefined,
  proposed: unknown,
  requester: Requester,
): Promise<Required<Pick<PreparedCall, 'args' | 'longIntegers'>>> {
  const given = typeof proposed === 'string' ? parseArguments(proposed) : (proposed ?? {});
  const args = readArguments(given);
  const longIntegers = longIntegersIn(given);
  const owned = tool.serverOwned.find(([name]) => Object.hasOwn(args, name));
  const problem = owned ? `\`${owned[0]}\` is not a known field` : validate?.(respell(args, longIntegers, Number));
  if (problem) throw new Error(problem);
  respell(args, longIntegers, String);

  fill(tool, args, requester);
  const parsed = tool.standard && asJson(await parseWith(tool.standard, args));
  const valid = parsed ? fill(tool, parsed, requester) : args;
  const normal = tool.labels.normalize ? fill(tool, copyArguments(tool.labels.normalize(valid)), requester) : valid;
  return { args: normal, longIntegers };
}

/** The arguments with a bigint for each long integer, as rules and tools get them. */
export const exactArguments = ({ args, longIntegers = [] }: Pick<PreparedCall, 'args' | 'longIntegers'>): Args =>
  longIntegers.length > 0 ? respell(copyJson(args), longIntegers, BigInt) : args;

/** What the tool's code receives: its own copy, with any values that its Zod schema turns into more than JSON. */
export async function argumentsFor(call: PreparedCall): Promise<Args> {
  const args = exactArguments({ ...call, args: copyArguments(call.args) });
  if (!call.tool.standard) return args;
  const revived = (parsed: unknown): Args => (asJson(parsed) ? args : { ...args, ...(parsed as Args) });
  // Arguments that the schema has already transformed need not fit it a second time.
  return parseWith(call.tool.standard, args).then(revived, () => args);
}

/** The real locations of the paths that are used in one of these ways. */
export const pathsWith = (readings: readonly ArgumentReading[], accesses: readonly Access[]): string[] =>
  readings.flatMap(({ paths = [] }) => paths.filter((use) => accesses.includes(use.access)).map(({ real }) => real));

function parseArguments(text: string): unknown {
  if (text.length > ARGUMENT_LIMITS.characters)
    throw new Error(`the text is over ${ARGUMENT_LIMITS.characters} characters`);
  try {
    return parseExact(text.trim() || '{}');
  } catch (error) {
    // The parser quotes the text around the fault, which may be part of a secret.
    throw new Error(`the text is not valid JSON (${messageOf(error).replace(/, (?:\.{3})?".*/s, '')})`);
  }
}

function readArguments(value: unknown): Record<string, unknown> {
  if (!isRecord(value)) throw new Error('they must be a JSON object');
  try {
    return copyArguments(value);
  } catch (error) {
    throw new Error(`the object ${messageOf(error)}`);
  }
}

function fill(tool: Tool, args: Record<string, unknown>, requester: Requester): Record<string, unknown> {
  for (const [name, { from }] of tool.serverOwned) {
    const { subject, tenant, roles } = requester.principal;
    args[name] = {
      'principal.subject': subject,
      'principal.tenant': tenant,
      'principal.roles': [...roles],
      agent: requester.agent ?? '',
      session: requester.session,
    }[from ?? 'session'];
  }
  return args;
}

function asJson(value: unknown): Record<string, unknown> | undefined {
  try {
    return isRecord(value) ? copyArguments(value) : undefined;
  } catch {
    return undefined;
  }
}

interface StandardResult {
  readonly value?: unknown;
  readonly issues?: readonly { readonly message: string; readonly path?: readonly unknown[] }[];
}

async function parseWith(schema: StandardSchema, args: Args): Promise<unknown> {
  const { value, issues } = (await schema['~standard'].validate(args)) as StandardResult;
  if (!issues) return value;
  const described = issues
    .slice(0, 5)
    .map(({ path, message }) => (path?.length ? `\`${path.join('.')}\`: ${message}` : message));
  throw new Error(described.join('; '));
}
