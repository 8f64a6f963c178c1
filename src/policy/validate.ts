import type { z } from 'zod';
import { suggest } from '../base/suggest.js';
import type { PolicyProblem } from './problems.js';

/** Checks a value against a strict Zod schema, and words each problem for the person who wrote the file. */
export function problemsIn(schema: z.ZodType, value: unknown): PolicyProblem[] {
  const result = schema.safeParse(value, { error: wording });
  return result.success ? [] : result.error.issues.flatMap((issue) => problemsOf(issue, []));
}

function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') {
    const known = Object.keys((issue.inst as z.ZodObject).shape);
    return issue.keys.map((key) => `unknown key \`${key}\`; ${suggest(key, known)}`).join('\n');
  }
  if (issue.input === undefined) return 'is required';
  if (issue.input === null) return 'is empty; give it a value or remove it';
  if (issue.code === 'invalid_value') {
    const given = typeof issue.input === 'string' ? issue.input : JSON.stringify(issue.input);
    return `unknown value \`${given}\`; ${suggest(given, issue.values.map(String))}`;
  }
  return undefined;
}

function problemsOf(issue: z.core.$ZodIssue, above: readonly PropertyKey[]): PolicyProblem[] {
  const path = [...above, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    const messages = issue.message.split('\n');
    return issue.keys.map((key, index) => ({ path: [...path, key], message: messages[index] ?? issue.message }));
  }
  if (issue.code !== 'invalid_union' || issue.errors.length === 0) return [{ path, message: issue.message }];
  const closest = issue.errors.reduce((best, branch) => (misfit(branch) < misfit(best) ? branch : best));
  return closest.flatMap((inner) => problemsOf(inner, path));
}

/** How far a value is from one form of a union. A wrong type is furthest, then a wrong word, then faults inside. */
function misfit(issues: readonly z.core.$ZodIssue[]): number {
  const whole = issues.find((issue) => issue.path.length === 0)?.code;
  if (whole === 'invalid_type') return 2000;
  return whole === 'invalid_value' ? 1000 : issues.length;
}
