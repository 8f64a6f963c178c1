import { GateError, messageOf } from '../../../base/errors.js';
import { visibleLines } from '../../../base/visible.js';
import type { OpenGate } from '../../../gate/api.js';
import { styled } from '../../common/styled.js';
import type { StoreFlags } from '../flags.js';
import { noteUnreadPolicy, withGate } from '../open.js';
import { print } from '../output.js';
import { CHECKS, type CheckResult } from './checks.js';

type Finding = CheckResult & { readonly part: string };

const COLOURS = { ok: 'green', off: 'dim', warning: 'yellow', fault: 'red' } as const;
const INDENT = ' '.repeat(20);

async function runChecks(gate: OpenGate): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const [part, check] of Object.entries(CHECKS)) {
    try {
      findings.push(...(await check(gate)).map((result) => ({ part, ...result })));
    } catch (error) {
      findings.push({ part, state: 'fault', detail: messageOf(error) });
    }
  }
  return findings;
}

function failedToOpen(error: unknown): Finding[] {
  const isPolicy = error instanceof GateError && error.code === 'policy_invalid';
  const mend = isPolicy
    ? 'correct the file, and run doctor again for the other checks'
    : 'check --store or $GATELATCH_STORE, that its server is up, and that this user may write there';
  return [{ part: isPolicy ? 'policy' : 'store', state: 'fault', detail: messageOf(error), mend }];
}

function describe({ part, state, detail, mend }: Finding): string {
  const text = visibleLines([detail, ...(mend ? [`To fix it: ${mend}`] : [])].join('\n'));
  return `${styled(COLOURS[state], state.padEnd(9))}${part.padEnd(11)}${text.replaceAll('\n', `\n${INDENT}`)}`;
}

export async function doctor(flags: StoreFlags): Promise<void> {
  const findings = await withGate(flags, runChecks, { makes: 'default' }).catch(failedToOpen);
  print(flags, findings, () => findings.map(describe).join('\n'));
  noteUnreadPolicy(flags);
  if (findings.some(({ state }) => state === 'fault')) process.exitCode = 1;
}
