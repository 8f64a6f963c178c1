import { resolve } from 'node:path';
import { sha256 } from '../../../base/digest.js';
import { overlayPolicy } from '../../../policy/overlay.js';
import type { PolicyDocument } from '../../../policy/schema/index.js';
import type { LoadedPolicy } from '../../../policy/types.js';
import type { PolicyCache, Read } from './cache.js';
import type { ProjectPolicy } from './project-file.js';
import { tightened } from './tighten.js';

const whole = async (file: string): Promise<Read> => (await import('./read.js')).readWhole(file);
const tightening = async (file: string): Promise<Read> => (await import('./read.js')).readTightening(file);

interface Sources {
  readonly project: string;
  readonly ofProject: ProjectPolicy;
  /** The file that `--policy` names. */
  readonly named?: string;
  readonly preset: PolicyDocument;
}

async function usersPolicy(cache: PolicyCache, { project, ofProject, named }: Sources): Promise<LoadedPolicy> {
  if (named) return cache.get(resolve(named), 'whole', whole);
  if (!ofProject.hasCopy)
    return { document: {}, hash: sha256('{}'), folder: project, secrets: [], credentials: [], lines: {} };
  return { ...(await cache.get(ofProject.copy, 'whole', whole)), file: ofProject.file, folder: project };
}

/**
 * The policy to lay over the preset: the one that the user named, or else the project's as they last accepted it.
 * A project's file that is neither can only tighten it.
 */
export async function policyFor(cache: PolicyCache, sources: Sources): Promise<LoadedPolicy> {
  const { ofProject, named, preset } = sources;
  const users = await usersPolicy(cache, sources);
  const isInForce = named ? users.file === ofProject.file : !ofProject.awaitsAcceptance;
  if (!ofProject.file || isInForce) return users;
  const offered = await cache.get(ofProject.file, 'tightening', tightening);
  const document = tightened(users.document, overlayPolicy(preset, users.document), offered.document);
  return { ...users, document, file: users.file ?? ofProject.file, hash: sha256(users.hash + offered.hash) };
}
