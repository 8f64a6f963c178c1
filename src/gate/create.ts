import { toolNameProblems } from '../policy/cross-check.js';
import { checkDefinitions } from '../policy/definitions.js';
import { loadPolicy } from '../policy/load.js';
import { locatedError } from '../policy/rules.js';
import type { GateOptions, OpenGate } from './api.js';
import { checkKeys } from './inputs.js';
import { openGate } from './open.js';

const OPTIONS: readonly (keyof GateOptions)[] = [
  'policy',
  'store',
  'home',
  'tools',
  'embed',
  'detectors',
  'tokenProvider',
];

/** Checks what a library user passes, then opens the gate. */
export async function checkAndOpen(options: GateOptions): Promise<OpenGate> {
  checkKeys('option', options, OPTIONS);
  checkDefinitions(options.tools ?? {});
  const policy = options.policy === undefined ? undefined : loadPolicy(options.policy);
  const gate = await openGate({ ...options, policy });

  const problems = policy ? toolNameProblems(policy.document, Object.keys(gate.definitions())) : [];
  if (!policy || problems.length === 0) return gate;
  await gate.close();
  throw locatedError(policy, problems);
}
