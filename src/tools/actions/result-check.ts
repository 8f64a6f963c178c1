import type { JsonSchema } from '../../base/types.js';
import { compileValidator } from '../../decide/validator.js';

/** Says where a reply misses `result`, if it does. */
export type ResultCheck = (value: unknown) => string | undefined;

export async function compileResultCheck(schema: JsonSchema): Promise<ResultCheck> {
  const validate = await compileValidator(schema, { closed: false });
  const schemaText = JSON.stringify(schema);
  const declaredOnly = (step: string): string => (schemaText.includes(JSON.stringify(step)) ? step : '*');
  return (value) => {
    const problem = validate(value);
    if (problem === undefined) return undefined;
    // The validator's words may quote the reply's own keys, which are undeclared content too.
    const [, place] = /^`([^`]*)`/.exec(problem) ?? [];
    return `does not fit \`result\`${place ? ` at \`${place.split('.').map(declaredOnly).join('.')}\`` : ''}`;
  };
}
