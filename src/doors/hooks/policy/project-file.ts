import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../../base/digest.js';
import { policyError } from '../../../policy/problems.js';

const NAMES = ['gatelatch.yaml', 'gatelatch.yml', 'gatelatch.json'];
const MOST_BYTES = 2 * 1024 * 1024;

/** A project's policy file, and the copy of it that the user last accepted. */
export interface ProjectPolicy {
  /** Absent if the project has none. */
  readonly file?: string;
  readonly copy: string;
  readonly hasCopy: boolean;
  /** The file differs from the copy, or only one of them is there. */
  readonly awaitsAcceptance: boolean;
}

/** A cloned file may be a link to a device or to something huge. */
export function policyBytes(file: string): Buffer {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (stats?.isFile() && stats.size <= MOST_BYTES) return readFileSync(file);
  const message = stats ? `is not a file of at most ${MOST_BYTES} bytes` : 'there is no such file';
  throw policyError(file, [{ path: [], message }]);
}

export function projectPolicy(project: string, home: string): ProjectPolicy {
  const file = NAMES.map((name) => join(project, name)).find((candidate) => existsSync(candidate));
  const copy = join(home, 'accepted', `${sha256(project).slice(0, 32)}.yaml`);
  const hasCopy = existsSync(copy);
  const awaitsAcceptance = file && hasCopy ? !policyBytes(file).equals(readFileSync(copy)) : Boolean(file) || hasCopy;
  return { file, copy, hasCopy, awaitsAcceptance };
}
