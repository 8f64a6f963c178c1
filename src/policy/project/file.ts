import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { sha256 } from '../../base/digest.js';
import { policyBytes } from '../bytes.js';

const NAMES = ['gatelatch.yaml', 'gatelatch.yml', 'gatelatch.json'];

/** A project's policy file, and the copy of it that the user last accepted. */
export interface ProjectPolicy {
  /** Absent if the project has none. */
  readonly file?: string;
  readonly copy: string;
  readonly hasCopy: boolean;
  /** The file differs from the copy, or only one of them is there. */
  readonly awaitsAcceptance: boolean;
}

export function projectPolicy(project: string, home: string): ProjectPolicy {
  const file = NAMES.map((name) => join(project, name)).find((candidate) => existsSync(candidate));
  const copy = join(home, 'accepted', `${sha256(project).slice(0, 32)}.yaml`);
  const hasCopy = existsSync(copy);
  const awaitsAcceptance = file && hasCopy ? !policyBytes(file).equals(readFileSync(copy)) : Boolean(file) || hasCopy;
  return { file, copy, hasCopy, awaitsAcceptance };
}

/** The project's file, unless it is in force as a whole: accepted, or `named` by `--policy`. */
export const untrustedFile = ({ file, awaitsAcceptance }: ProjectPolicy, named?: string): string | undefined =>
  (named ? resolve(named) !== file : awaitsAcceptance) ? file : undefined;
