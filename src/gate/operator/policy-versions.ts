import { dirname } from 'node:path';
import { diffHunks } from '../../base/diff.js';
import { sha256 } from '../../base/digest.js';
import { GateError } from '../../base/errors.js';
import { mapStrings } from '../../base/json.js';
import { DEFAULT_TENANT } from '../../base/types.js';
import { withIncludes } from '../../policy/include.js';
import { loadPolicy } from '../../policy/load.js';
import type { PolicyDocument } from '../../policy/schema/index.js';
import type { LoadedPolicy } from '../../policy/types.js';
import { readYamlFile } from '../../policy/yaml-file.js';
import type { Screen } from '../../screen/types.js';
import { recordKind, type Store } from '../../store/types.js';
import { withStore } from './maintenance.js';

const DIFF_MS = 1000;

/** A policy as written, with `${ENV}` not filled in. */
export interface Version {
  readonly hash: string;
  readonly written: unknown;
  readonly included?: readonly string[];
}

export interface Acceptance {
  readonly accepted: Version;
  readonly acceptedAt: number;
  /** The accepted version has `server.acceptPolicy`, so the next one waits too. */
  readonly binding: boolean;
  readonly waiting?: Version & { readonly diff: string };
}

/** By the policy file's path. */
export const acceptances = recordKind<Acceptance>('policy-acceptance');

export const acceptanceOf = (store: Store, file: string): Promise<Acceptance | undefined> =>
  store.read(DEFAULT_TENANT, (view) => view.get(acceptances, file));

export const loadVersion = ({ written, included }: Omit<Version, 'hash'>, file: string): LoadedPolicy => ({
  ...loadPolicy(written as PolicyDocument),
  file,
  included,
  folder: dirname(file),
});

export function readVersion(file: string): { policy: LoadedPolicy; version: Version } {
  const policy = loadPolicy(file);
  const { value, included } = withIncludes(readYamlFile(file), file, dirname(file));
  const written = value ?? {};
  if (loadVersion({ written }, file).hash === policy.hash)
    return { policy, version: { hash: policy.hash, written, included } };
  throw new GateError('policy_invalid', `${file} changed while it was being read`);
}

/** What to start with: a restart must not put a version in force that nobody accepted. */
export async function policyToStartWith(location: string | undefined, file: string): Promise<LoadedPolicy> {
  const acceptance = await withStore(location, (store) => acceptanceOf(store, file));
  return acceptance?.binding ? loadVersion(acceptance.accepted, file) : loadPolicy(file);
}

/** A secret shows as a short digest, so that the approver still sees that it changed. */
export async function diffOf(from: Version, to: Version, secrets: readonly string[], screen: Screen): Promise<string> {
  const { stringify } = await import('yaml');
  const isSecret = (text: string): boolean => secrets.includes(text.replace(/^(Bearer|Basic) /, ''));
  const shown = (text: string): string => {
    if (!isSecret(text) && !screen.holdsSecret(text)) return text;
    return `${isSecret(text) ? '[secret]' : screen.forLog(text)} (${sha256(text).slice(0, 4)})`;
  };
  const textOf = ({ written }: Version): string => stringify(mapStrings(written, shown), { lineWidth: 0 });
  return diffHunks(textOf(from), textOf(to), { timeout: DIFF_MS, context: 8 });
}
