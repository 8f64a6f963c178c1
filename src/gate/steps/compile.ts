import { existsSync } from 'node:fs';
import { messageOf } from '../../base/errors.js';
import { distinct } from '../../base/lists.js';
import type { Args, Objection } from '../../base/types.js';
import { compileArguments, type PreparedCall, pathsWith } from '../../decide/compile.js';
import type { Tool } from '../../decide/tool.js';
import { withShares } from '../../decide/totals.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import type { Validator } from '../../decide/validator.js';
import type { ArgumentReading } from '../../kinds/types.js';
import type { Screen } from '../../screen/types.js';
import { refusal } from '../call/outcomes.js';
import { droppedSecrets } from '../call/unseen-secrets.js';
import { remark } from '../inputs.js';
import { learnProjectSecrets } from '../project-secrets.js';
import type { Proposal } from '../session-api.js';
import type { SessionContext } from '../session-context.js';
import { checkBinding } from '../tenant-binding.js';

/** What model APIs call the arguments. Passed on under such a name, they would be lost and the tool run without them. */
const OTHER_NAMES = ['arguments', 'input', 'parameters', 'params'];
const CUT_OFF = 'the reply that held this call was cut off or refused, so the call may be incomplete; make it again';
const TOOL_ASKS: Objection = { code: 'tool_asks', risk: 'high', message: 'the tool itself asks for approval' };

export interface CompileOptions {
  readonly cwd?: string;
  /** The host runs the tool, so the gate cannot count on redacting its output. */
  readonly hosted?: boolean;
  /** The gate is to run the tool's own code. */
  readonly needsCode?: boolean;
  /** The call is meant to run, so it binds an unassigned workspace or database to its tenant. */
  readonly binds?: boolean;
  /** Stand in for the tool's look-ups. */
  readonly facts?: Args;
}

/** Step 2: checks the arguments against the schema, and gathers what the typed ones mean. */
export async function compile(
  session: SessionContext,
  tool: Tool,
  proposal: Proposal,
  { cwd, hosted, needsCode, binds = false, facts }: CompileOptions,
): Promise<PreparedCall | Decision> {
  const { policy, requester } = session;
  const { kinds, screen } = policy;
  const refuse = (code: string, message: string, layer: DecisionReason['layer'] = 'compile'): Decision =>
    refusal(policy, { layer, code, message: message.toWellFormed() }, tool.labels.effect);

  if (proposal.cutOff) return refuse('reply_cut_off', CUT_OFF);
  const misplaced = proposal.args === undefined && OTHER_NAMES.find((name) => name in proposal);
  if (misplaced) return refuse('invalid_arguments', `the arguments belong in \`args\`: they came in \`${misplaced}\``);
  let validate: Validator | undefined;
  let compiled: Awaited<ReturnType<typeof compileArguments>>;
  try {
    validate = await tool.validator;
  } catch (error) {
    return refuse('invalid_schema', `the schema of \`${tool.name}\` cannot be used: ${messageOf(error)}`);
  }
  try {
    compiled = await compileArguments(tool, validate, proposal.args, requester);
  } catch (error) {
    return refuse('invalid_arguments', `the arguments do not fit: ${messageOf(error)}`);
  }
  const { args, longIntegers } = compiled;
  if (needsCode && !tool.labels.run)
    return refuse('not_runnable', `\`${tool.name}\` is run by its host, and the gate has no code for it`, 'run');

  const { readings, effect } = await kinds.read(tool.typed, args, {
    effect: tool.labels.effect,
    cwd,
    redacted: !hosted,
  });
  learnProjectSecrets(policy, readings);
  // An argument with a kind has had the full check, which the operator's settings may have relaxed.
  const untyped = withoutTyped(args, readings);
  const objections: PreparedCall['objections'][number][] = [];
  const object = (objection: Objection, argument?: string): void => {
    const isRepeat = objections.some(
      ({ code, message }) => code === objection.code && (message === objection.message || !argument),
    );
    if (!isRepeat) objections.push({ layer: 'kind', ...objection, argument });
  };
  for (const reading of readings) for (const objection of reading.objections) object(objection, reading.at.join('.'));
  for (const objection of await kinds.guard(untyped, cwd)) object(objection);
  if (effect !== 'read') for (const argument of markersIn(args, screen)) object(markerObjection(argument), argument);
  if (proposal.needsApproval) object(TOOL_ASKS);

  const isRefused = objections.some(({ risk }) => risk === 'critical');
  const foreign = await checkBinding(session, tool, binds && !isRefused);
  // Nothing else is said, since any other objection may describe the other tenant's files.
  if (foreign) return refuse(foreign.code, foreign.message, 'kind');

  const named = tool.labels.onFiles && effect !== 'read' ? kinds.path.locatePlain(untyped) : [];
  const changes = distinct([...pathsWith(readings, ['write', 'delete']), ...named]);
  for (const objection of await droppedSecrets(session, { args, readings, changes })) object(objection);
  const creates = tool.labels.overwrites && changes.length > 0 && !changes.some((path) => existsSync(path));
  const call: PreparedCall = {
    tool,
    args,
    longIntegers,
    effect: creates ? 'write' : effect,
    readings,
    cwd,
    changes,
    objections,
    rationale: remark(proposal.rationale),
    facts,
    shares: [],
  };
  return withShares(call, requester);
}

function withoutTyped(args: Args, readings: readonly ArgumentReading[]): Args {
  const untyped = { ...args };
  for (const { at } of readings) if (at.length === 1) delete untyped[at[0] ?? ''];
  return untyped;
}

/** The dot paths of the keys and strings that hold a marker. */
function markersIn(value: unknown, screen: Screen, path: readonly string[] = []): string[] {
  if (typeof value === 'string') return screen.holdsMarker(value) ? [path.join('.')] : [];
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    screen.holdsMarker(key) ? [[...path, key].join('.')] : markersIn(inner, screen, [...path, key]),
  );
}

function markerObjection(argument: string): Objection {
  const message = `\`${argument}\` holds a marker that stands for hidden content, and writing it would lose that content; change only the parts that you can see`;
  return { code: 'redaction_marker', risk: 'critical', message };
}
