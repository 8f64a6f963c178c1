import { variableNames } from '../../base/env-file.js';
import type { Objection, Verdict } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import type { PathSettings } from '../../policy/schema/paths.js';
import type { PathUse } from '../types.js';
import type { PathClassifier } from './classifier.js';
import { entryAt } from './locate.js';
import { within } from './patterns.js';

/** A path to be judged. `names` holds its real location and, where links make it differ, the one that was spelt. */
export interface Subject extends PathUse {
  readonly names: readonly string[];
  /** It stands in a shell command. */
  readonly operand: boolean;
}

export function objection(verdict: Verdict, code: string, given: string, problem: string): Objection | undefined {
  if (verdict === 'allow') return undefined;
  const shown = visible(given.length > 200 ? `${given.slice(0, 200)}…` : given);
  return { code, risk: verdict === 'deny' ? 'critical' : 'high', message: `\`${shown}\` ${problem}` };
}

/** The two lists that hold everywhere, whatever the workspace is. */
export function protectedFile(
  { given, names }: Pick<Subject, 'given' | 'names'>,
  mayCreate: boolean,
  lists: PathClassifier,
  settings: PathSettings,
): Objection | undefined {
  if (names.some(lists.own)) {
    return objection('deny', 'path_gate_file', given, "is one of the gate's own files, which no tool may touch.");
  }
  const secrets = names.filter(lists.holdsSecret);
  if (secrets.length === 0) return undefined;
  if (mayCreate && settings.createEnv === 'ask' && secrets.every((name) => lists.envFile(name) && !entryAt(name))) {
    return objection('ask', 'path_new_env', given, 'would be a new environment file.');
  }
  const problem = 'is on the list of secret files (`paths.secret`). Templates such as `.env.example` are accepted.';
  const variables = secrets.filter(lists.envFile).slice(0, 1).flatMap(variableNames);
  return objection(
    'deny',
    'path_secret',
    given,
    variables.length > 0 ? `${problem} It sets ${variables.join(', ')}.` : problem,
  );
}

export function judge(subject: Subject, lists: PathClassifier, settings: PathSettings): Objection[] {
  const changes = subject.access === 'write' || subject.access === 'delete';
  const found = [
    protectedFile(subject, subject.access === 'write', lists, settings),
    location(subject, changes, lists, settings),
    subject.access === 'delete' ? removal(subject, lists) : undefined,
    changes ? change(subject, lists, settings) : undefined,
  ].filter((entry) => entry !== undefined);
  const refusal = found.find((entry) => entry.risk === 'critical');
  return refusal ? [refusal] : found;
}

function location(
  subject: Subject,
  changes: boolean,
  lists: PathClassifier,
  settings: PathSettings,
): Objection | undefined {
  const { given, real, inside, operand } = subject;
  if (inside) {
    // A root such as `/` takes in the system folders without naming them, so changes there still ask.
    if (!changes || !lists.system(real)) return undefined;
    if (lists.roots().some((root) => within(root, real) && lists.system(root))) return undefined;
    return objection('ask', 'path_system', given, 'is in a system folder.');
  }
  if (lists.otherTenants(real))
    return objection('deny', 'path_other_tenant', given, `is not in this tenant's workspace. ${accepted(lists)}`);
  if (lists.system(real)) {
    if (operand && subject.access === 'run') return undefined;
    const verdict = (changes ? settings.writeSystem : settings.readSystem) ?? 'deny';
    return objection(verdict, 'path_system', given, `is in a system folder (\`paths.system\`). ${accepted(lists)}`);
  }
  const verdict = (changes ? settings.writeOutside : settings.readOutside) ?? (operand ? 'ask' : 'deny');
  return objection(verdict, 'path_outside', given, `leads outside the workspace. ${accepted(lists)}`);
}

function accepted(lists: PathClassifier): string {
  if (lists.hasOtherTenants && lists.roots().length === 0)
    return 'This tenant has none: set `tenants.NAME.workspace`, or `shareBetweenTenants: [workspace]`.';
  const roots = lists.roots().map((root) => `\`${visible(root)}\``);
  return roots.length > 0 ? `Paths under ${roots.join(' or ')} are accepted.` : 'The policy sets no `workspace`.';
}

function removal({ given, real, operand }: Subject, lists: PathClassifier): Objection | undefined {
  if (lists.aboveOwn(real)) {
    return objection('deny', 'path_gate_file', given, "holds the gate's own files. Name the other entries in it.");
  }
  if (!lists.readOnly(real) && lists.aboveReadOnly(real)) {
    return objection('deny', 'path_read_only', given, 'holds a file that may not be changed (`paths.readOnly`).');
  }
  if (!lists.roots().some((root) => within(real, root))) return undefined;
  return objection(operand ? 'ask' : 'deny', 'path_root', given, 'is a whole workspace. Name the entries in it.');
}

function change({ given, names }: Subject, lists: PathClassifier, settings: PathSettings): Objection | undefined {
  if (names.some(lists.readOnly)) {
    return objection('deny', 'path_read_only', given, 'may be read but not changed (`paths.readOnly`).');
  }
  if (names.some(lists.runsLater)) {
    return objection('ask', 'path_runs_later', given, 'decides what runs later (`paths.runsLater`).');
  }
  if (settings.writeConfig === 'allow' || !names.some(lists.config)) return undefined;
  return objection(settings.writeConfig ?? 'ask', 'path_config', given, 'is a configuration file (`paths.config`).');
}
