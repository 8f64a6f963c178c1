import { forEachLeaf, mapStrings } from '../base/json.js';
import type { PolicyProblem } from './problems.js';

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)(?::-([^}]*))?\}/g;
const CREDENTIAL_KEY = /secret|passw|token$|authorization|api[-_]?key/i;

/** Tool schemas and descriptions go to the model, so no variable is filled in there. */
const reachesModel = (path: readonly string[]): boolean =>
  path[0] === 'tools' && ['input', 'result', 'description'].includes(path[2] ?? '');

export interface Filled {
  readonly value: unknown;
  /** What the variables held, and the credentials that the policy spells out. */
  readonly secrets: string[];
  /** Those of them whose variable or key is named as a credential. */
  readonly credentials: string[];
  readonly problems: PolicyProblem[];
}

/** Fills in `${NAME}` and `${NAME:-default}`. `$${NAME}` stays as the text `${NAME}`. */
export function fillEnvironment(written: unknown): Filled {
  const secrets = new Set<string>();
  const credentials = new Set<string>();
  const problems: PolicyProblem[] = [];
  const value = mapStrings(written, (text, path) => {
    if (reachesModel(path)) return text;
    return text.replace(VARIABLE, (whole, escaped: string, name: string, fallback?: string) => {
      if (escaped) return whole.slice(1);
      const found = process.env[name];
      if (found) (CREDENTIAL_KEY.test(name) ? credentials : secrets).add(found);
      else if (fallback === undefined)
        problems.push({ path, message: `the environment variable \`${name}\` is not set` });
      return found || fallback || whole;
    });
  });
  forEachLeaf(value, (leaf, path) => {
    if (typeof leaf !== 'string' || reachesModel(path)) return;
    const key = path.at(-1) ?? '';
    const isWebhook = path[0] === 'notify' && key === 'url';
    if (isWebhook || CREDENTIAL_KEY.test(key)) credentials.add(leaf.replace(/^(Bearer|Basic) /, ''));
  });
  return { value, secrets: [...new Set([...secrets, ...credentials])], credentials: [...credentials], problems };
}
