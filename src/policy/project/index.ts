import { resolve } from 'node:path';
import { sha256 } from '../../base/digest.js';
import type { PolicyCache } from '../cache.js';
import { emptyPolicy } from '../empty.js';
import type { PolicyDocument } from '../schema/index.js';
import type { LoadedPolicy } from '../types.js';
import { type ProjectPolicy, untrustedFile } from './file.js';
import { tighten } from './tighten.js';

type Reader = Pick<PolicyCache, 'get'>;

interface PolicySources {
  readonly project: string;
  readonly ofProject: ProjectPolicy;
  /** The file that `--policy` names. */
  readonly named?: string;
  readonly preset: PolicyDocument;
}

async function usersPolicy(cache: Reader, { project, ofProject, named }: PolicySources): Promise<LoadedPolicy> {
  const load = (file: string) => cache.get(file, 'whole', async () => (await import('./read.js')).readTrusted(file));
  if (named) return load(resolve(named));
  if (ofProject.hasCopy) return { ...(await load(ofProject.copy)), file: ofProject.file, folder: project };
  return emptyPolicy(project);
}

/**
 * The policy to lay over the preset: the one that the user named, or else the project's as they last accepted it.
 * A project's file that is neither can only tighten it. `leftOut` names each part of that file that was not taken.
 */
export async function policyFor(
  cache: Reader,
  sources: PolicySources,
): Promise<{ policy: LoadedPolicy; leftOut: string[] }> {
  const users = await usersPolicy(cache, sources);
  const file = untrustedFile(sources.ofProject, sources.named);
  if (!file) return { policy: users, leftOut: [] };
  const offered = await cache.get(file, 'tightening', async () => (await import('./read.js')).readUntrusted(file));
  const { document, leftOut } = tighten(users.document, sources.preset, offered.document);
  return {
    policy: { ...users, document, file: users.file ?? file, hash: sha256(users.hash + offered.hash) },
    leftOut: [...offered.leftOut, ...leftOut],
  };
}
