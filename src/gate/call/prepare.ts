import { messageOf } from '../../base/errors.js';
import { forEachLeaf } from '../../base/json.js';
import { distinct } from '../../base/lists.js';
import type { Args, Effect, Objection } from '../../base/types.js';
import { compileArguments, type PreparedCall } from '../../decide/compile.js';
import type { Decision, DecisionReason } from '../../decide/types.js';
import type { Validator } from '../../decide/validator.js';
import type { Access, Reading } from '../../kinds/types.js';
import type { CompiledPolicy } from '../compiled-policy.js';
import { remark } from '../inputs.js';
import type { Proposal } from '../session-api.js';
import type { SessionContext } from '../session-context.js';

/** What model APIs call the arguments. Passed on under such a name, they would be lost and the tool run without them. */
const OTHER_NAMES = ['arguments', 'input', 'parameters', 'params'];
const TOOL_ASKS: Objection = { code: 'tool_asks', risk: 'high', message: 'the tool itself asks for approval' };

const CHANGING: readonly Access[] = ['write', 'delete'];

export const pathsWith = (readings: readonly Reading[], accesses: readonly Access[]): string[] =>
  readings.flatMap(({ paths = [] }) => paths.filter((use) => accesses.includes(use.access)).map(({ real }) => real));

/** A decision for a proposal that never became a call. */
export function refusal(seat: SessionContext, reason: DecisionReason, effect: Effect = 'write'): Decision {
  const policyHash = seat.runtime.policy.hash;
  return { verdict: 'deny', effect, risk: 'critical', reasons: [reason], approverRoles: [], policyHash };
}

export const toolNameOf = (proposal: Proposal): string => String(proposal.tool).slice(0, 200).toWellFormed();

/**
 * Admits and compiles a proposal, and gathers what its typed arguments mean.
 * `hosted`: the host runs the tool, so the gate cannot count on redacting its output.
 */
export async function prepare(
  seat: SessionContext,
  proposal: Proposal,
  { cwd, hosted }: { cwd?: string; hosted?: boolean },
): Promise<PreparedCall | Decision> {
  const tool = seat.admitted(proposal.tool);
  if (!tool) {
    const message = `there is no tool \`${toolNameOf(proposal)}\`; use one of the tools that you were given`;
    return refusal(seat, { layer: 'admit', code: 'unknown_tool', message });
  }
  const refuse = (code: string, problem: string, error: unknown): Decision =>
    refusal(
      seat,
      { layer: 'compile', code, message: `${problem}: ${messageOf(error)}`.toWellFormed() },
      tool.labels.effect,
    );

  const misplaced = proposal.args === undefined && OTHER_NAMES.find((name) => name in proposal);
  if (misplaced) return refuse('invalid_arguments', 'the arguments belong in `args`', `they came in \`${misplaced}\``);

  let validate: Validator | undefined;
  let args: Args;
  try {
    // Each needless `await` would add a tenth to a check.
    const compiled = tool.validator;
    validate = compiled instanceof Promise ? await compiled : compiled;
  } catch (error) {
    return refuse('invalid_schema', `the schema of \`${tool.name}\` cannot be used`, error);
  }
  try {
    const compiled = compileArguments(tool, validate, proposal.args, seat.requester);
    args = compiled instanceof Promise ? await compiled : compiled;
  } catch (error) {
    return refuse('invalid_arguments', 'the arguments do not fit', error);
  }

  const { policy } = seat.terms;
  const { kinds } = policy;
  const declared = tool.labels.effect;
  const { readings, effect } =
    tool.typed.length > 0
      ? await kinds.read(tool.typed, args, { effect: declared, cwd, redacted: !hosted })
      : { readings: [], effect: declared ?? 'write' };

  const objections: PreparedCall['objections'][number][] = [];
  const object = (objection: Objection, argument?: string): void => {
    const isRepeat = objections.some(
      ({ code, message }) => code === objection.code && (message === objection.message || !argument),
    );
    if (!isRepeat) objections.push({ layer: 'kind', ...objection, argument });
  };
  for (const reading of readings) for (const objection of reading.objections) object(objection, reading.at.join('.'));
  // An argument with a kind has had the full check, which the operator's settings may have relaxed.
  const untyped =
    readings.length === 0
      ? args
      : withoutTyped(
          args,
          readings.map(({ at }) => at),
        );
  const guarded = kinds.guard(untyped, cwd);
  for (const objection of guarded instanceof Promise ? await guarded : guarded) object(objection);
  if (effect !== 'read') for (const [argument, objection] of markersIn(args, policy)) object(objection, argument);
  if (proposal.needsApproval) object(TOOL_ASKS);
  const named = tool.labels.onFiles && effect !== 'read' ? kinds.path.locatePlain(untyped) : [];
  const changes = readings.length + named.length === 0 ? named : distinct([...pathsWith(readings, CHANGING), ...named]);
  return { tool, args, effect, readings, changes, objections, rationale: remark(proposal.rationale) };
}

function withoutTyped(args: Args, places: readonly (readonly string[])[]): Args {
  const typed = new Set(places.filter((at) => at.length === 1).map(([name]) => name));
  return Object.fromEntries(Object.entries(args).filter(([name]) => !typed.has(name)));
}

function markersIn(args: Args, { screen }: CompiledPolicy): [argument: string, Objection][] {
  const found: [string, Objection][] = [];
  forEachLeaf(args, (leaf, path) => {
    if (typeof leaf !== 'string' || !screen.holdsMarker(leaf)) return;
    const argument = path.join('.');
    const message = `\`${argument}\` holds a marker that stands for hidden content, and writing it would lose that content; change only the parts that you can see`;
    found.push([argument, { code: 'redaction_marker', risk: 'critical', message }]);
  });
  return found;
}
