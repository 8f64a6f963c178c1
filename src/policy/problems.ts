import { GateError } from '../base/errors.js';

const MOST_SHOWN = 20;

export interface PolicyProblem {
  readonly path: readonly PropertyKey[];
  readonly message: string;
  /** Set where it is not the policy's own file, but an included one. */
  readonly file?: string;
  readonly line?: number;
}

/** One error that lists every problem as `file:line: path: message`. */
export function policyError(file: string | undefined, problems: readonly PolicyProblem[]): GateError {
  const lines = problems.slice(0, MOST_SHOWN).map(({ path, message, line, file: where = file ?? 'policy' }) => {
    const place = [where, line].filter(Boolean).join(':');
    return [place, path.join('.'), message].filter(Boolean).join(': ');
  });
  if (problems.length > MOST_SHOWN) lines.push(`and ${problems.length - MOST_SHOWN} more`);
  return new GateError('policy_invalid', lines.join('\n'));
}
