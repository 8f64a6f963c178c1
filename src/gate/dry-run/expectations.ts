import { dirname, resolve } from 'node:path';
import { z } from 'zod';
import { messageOf } from '../../base/errors.js';
import { listOf } from '../../base/lists.js';
import type { Decision } from '../../decide/types.js';
import { policyError } from '../../policy/problems.js';
import { effect, name, names, oneOrMoreNames, risk } from '../../policy/schema/common.js';
import { problemsIn } from '../../policy/validate.js';
import { readYamlFile } from '../../policy/yaml-file.js';
import type { OpenGate } from '../api.js';
import { builtInGroupOf } from '../tool-registry.js';
import { openScenarioSession } from './scenario.js';

const verdict = z.enum(['allow', 'ask', 'deny']);
const record = z.record(z.string(), z.unknown());
const circumstances = z
  .strictObject({
    agent: name,
    principal: z.strictObject({ subject: name, tenant: name.optional(), roles: names.optional() }),
    context: record,
    facts: record,
    user: z.string(),
    read: z.union([z.string(), z.array(z.string())]),
  })
  .partial();
const details = z.strictObject({ effect, risk, reason: name, rule: name, approver: oneOrMoreNames }).partial();
const testCase = circumstances.extend({
  name: z.string().optional(),
  tool: name,
  args: record.optional(),
  expect: z.union([verdict, details.extend({ verdict })]),
});
const testFile = circumstances.extend({ policy: z.string().optional(), tests: z.array(testCase).min(1) });

export type Expectation = z.infer<typeof testCase> & { readonly line?: number };

/** Reads a file of expected decisions. Circumstances at its top hold for each test. Throws `policy_invalid`. */
export function loadExpectations(file: string): { policy?: string; tests: Expectation[] } {
  const { value, lineOf } = readYamlFile(file);
  const problems = problemsIn(testFile, value ?? {}).map((problem) => ({ ...problem, line: lineOf(problem.path) }));
  if (problems.length > 0) throw policyError(file, problems);
  const { policy, tests, ...shared } = value as z.infer<typeof testFile>;
  return {
    policy: policy && resolve(dirname(file), policy),
    tests: tests.map((test, index) => ({ ...shared, ...test, line: lineOf(['tests', index]) })),
  };
}

/** Decides one expected call. With no `mismatches`, it passed. */
export async function tryExpectation(
  gate: OpenGate,
  test: Expectation,
): Promise<{ decision?: Decision; mismatches: string[] }> {
  try {
    const decision = await (await openScenarioSession(gate, test)).check(test, { facts: test.facts });
    const exists = Object.hasOwn(gate.definitions(), test.tool) || builtInGroupOf(test.tool) !== undefined;
    return { decision, mismatches: mismatchesOf(test, decision, exists) };
  } catch (error) {
    return { mismatches: [messageOf(error)] };
  }
}

function mismatchesOf({ expect }: Expectation, decision: Decision, toolExists: boolean): string[] {
  const expected: z.infer<typeof details> & { verdict: string } =
    typeof expect === 'string' ? { verdict: expect } : expect;
  const codes = decision.reasons.map(({ code }) => code);
  const rules = decision.reasons.flatMap(({ rule }) => rule ?? []);
  const roles = (list: readonly string[]): string => list.toSorted().join(' and ') || 'none';
  const compared: [what: string, wanted: string | undefined, found: readonly string[]][] = [
    ['verdict', expected.verdict, [decision.verdict]],
    ['effect', expected.effect, [decision.effect]],
    ['risk', expected.risk, [decision.risk]],
    ['reason', expected.reason, codes],
    ['rule', expected.rule, rules],
    ['approver', expected.approver && roles(listOf(expected.approver)), [roles(decision.approverRoles)]],
  ];
  const mismatches = compared
    .filter(([, wanted, found]) => wanted !== undefined && !found.includes(wanted))
    .map(([what, wanted, found]) => `expected the ${what} ${wanted}, but got ${found.join(', ') || 'none'}`);
  // Otherwise a mistake in the test's own tool or arguments would pass for the refusal that it is about.
  const slip = codes.find((code) => (code === 'unknown_tool' && !toolExists) || code === 'invalid_arguments');
  if (slip && mismatches.length === 0 && expected.reason !== slip)
    mismatches.push(`it is denied as ${slip}; if that is the point, expect \`{ verdict: deny, reason: ${slip} }\``);
  return mismatches;
}
