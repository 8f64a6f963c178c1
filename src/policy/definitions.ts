import { z } from 'zod';
import { policyError } from './problems.js';
import { toolLabels } from './schema/tool.js';
import { problemsIn } from './validate.js';

const code = z.custom((value) => typeof value === 'function', 'must be a function').optional();

const definition = toolLabels.omit({ http: true }).extend({
  input: z.custom((value) => Object(value) === value, 'must be a JSON Schema or a Zod schema').optional(),
  source: z.string().optional(),
  onFiles: z.boolean().optional(),
  overwrites: z.boolean().optional(),
  annotations: z.looseObject({}).optional(),
  lenientInput: z.boolean().optional(),
  fullName: z.string().optional(),
  shortName: z.string().optional(),
  run: code,
  normalize: code,
  check: code,
  preview: code,
  lookUp: code,
  present: code,
});

const checked = new WeakSet<object>();

/** Validates tools defined in code, where a misspelt label would silently turn a guard off. */
export function checkDefinitions(tools: Readonly<Record<string, object>>): void {
  for (const [name, tool] of Object.entries(tools)) {
    if (checked.has(tool)) continue;
    const problems = problemsIn(definition, tool).map((problem) => ({ ...problem, path: [name, ...problem.path] }));
    if (problems.length > 0) throw policyError('tools', problems);
    checked.add(tool);
  }
}
