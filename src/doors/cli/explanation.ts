import { listOf } from '../../base/lists.js';
import { suggest } from '../../base/suggest.js';
import { visible } from '../../base/visible.js';
import { wildcardMatcher } from '../../base/wildcard.js';
import { compileAdmission } from '../../decide/admit.js';
import type { Decision, Layer } from '../../decide/types.js';
import type { OpenGate } from '../../gate/api.js';
import type { Session } from '../../gate/session-api.js';
import { builtInGroupOf } from '../../gate/tool-registry.js';
import { traitsOf } from '../../kinds/registry.js';
import { styled } from '../common/styled.js';

const VERDICTS = {
  allow: ['green', 'it runs'],
  ask: ['yellow', 'it waits for a person'],
  deny: ['red', 'it is refused'],
} as const;

/** The model is never told why a tool is hidden. The operator is. */
function whyHidden(gate: OpenGate, session: Session, name: string): string {
  const tools = gate.definitions();
  const labels = Object.hasOwn(tools, name) ? tools[name] : undefined;
  const group = labels ? (labels.group ?? 'core') : builtInGroupOf(name);
  const hides = compileAdmission(gate.policy.document, session.agent, session.principal.tenant);
  const cause = group && hides({ name, group, roles: listOf(labels?.role) }, session.principal);
  if (cause) return `hidden from the model: ${cause}`;
  const names = Object.keys(tools);
  return `no tool has this name${names.length > 0 ? `; ${suggest(name, names)}` : ''} (--tools adds those defined in code)`;
}

/** A command or statement can raise the effect with no objection, and so with no reason of its own. */
function effectByKind(gate: OpenGate, name: string, effect: Decision['effect']): string[] {
  const labels = gate.definitions()[name];
  const code = Object.values(labels?.args ?? {})
    .map(({ kind }) => traitsOf(kind)?.code)
    .find(Boolean);
  return code && effect !== labels?.effect ? [`the ${code} makes its effect ${effect}`] : [];
}

/** A decision, step by step, as far as the pipeline took it. */
export function explain(gate: OpenGate, session: Session, tool: string, decision: Decision): string {
  const { verdict, effect, risk, reasons, approverRoles } = decision;
  const said = (layer: Layer): string[] =>
    reasons.filter((reason) => reason.layer === layer).map(({ code, message }) => `${message} [${code}]`);
  const or = (lines: string[], otherwise: string): string[] => (lines.length > 0 ? lines : [otherwise]);
  const quietRules = (gate.policy.document.rules ?? [])
    .filter(
      ({ name, tools }) =>
        wildcardMatcher(tools?.length ? tools : ['*'])(tool) && !reasons.some(({ rule }) => rule === name),
    )
    .map(({ name, when }) => `rule \`${name}\` does not match: ${when}`);

  const isHidden = reasons[0]?.code === 'unknown_tool';
  const steps: [title: string, lines: string[]][] = [
    ['admit', isHidden ? [whyHidden(gate, session, tool)] : or(said('admit'), 'the model sees this tool')],
    ['compile', or(said('compile'), 'the arguments fit')],
    [
      'kinds',
      or([...effectByKind(gate, tool, effect), ...said('kind')], 'no path, URL, command or statement raises it'),
    ],
    ['rules', or([...said('rule'), ...quietRules], 'none applies to this tool')],
    ['origin', or(said('origin'), 'no objection')],
    [
      'risk',
      [
        ...or(said('risk'), `its effect is ${effect}, and its risk is raised to ${risk}`),
        ...said('run'),
        ...said('approval'),
      ],
    ],
  ];
  const reached = steps.slice(0, isHidden ? 1 : said('compile').length > 0 ? 2 : undefined);
  const [colour, meaning] = VERDICTS[verdict];
  const roles = verdict === 'ask' && approverRoles.length > 0 ? ` with the role ${approverRoles.join(' and ')}` : '';
  return [
    ...reached.flatMap(([title, lines]) =>
      lines.map((line, index) => `${styled('dim', (index === 0 ? title : '').padEnd(9))}${visible(line)}`),
    ),
    `${styled(colour, verdict.padEnd(9))}${meaning}${visible(roles)}`,
  ].join('\n');
}
