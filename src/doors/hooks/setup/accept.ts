import { readFileSync, rmSync } from 'node:fs';
import { writeAtomically } from '../../../base/atomic-write.js';
import { GateError } from '../../../base/errors.js';
import { stateFolder } from '../../../base/state-folder.js';
import { visible } from '../../../base/visible.js';
import { policyBytes } from '../../../policy/bytes.js';
import { projectPolicy } from '../../../policy/project/file.js';
import { readTrusted } from '../../../policy/project/read.js';
import { agreed, type Consent, showDiff } from '../../common/settings-edit.js';
import { projectOf } from '../project.js';

export interface AcceptFlags extends Consent {
  readonly remove?: boolean;
}

/** Shows how the project's policy differs from the one last accepted, and keeps a copy of exactly what was shown. */
export async function accept(
  flags: AcceptFlags,
  log: (entry: { event: string; project: string; policyHash?: string }) => Promise<unknown>,
): Promise<void> {
  const project = projectOf(process.cwd());
  const { file: present, copy, hasCopy, awaitsAcceptance } = projectPolicy(project, stateFolder());
  const file = flags.remove ? undefined : present;
  if (!file && !hasCopy)
    throw new GateError(
      'not_found',
      `${visible(project)} has no ${flags.remove ? 'accepted policy' : 'gatelatch.yaml'}`,
    );
  if (file && !awaitsAcceptance) return console.log(`${visible(file)} is already accepted.`);

  const bytes = file && policyBytes(file);
  const policyHash = file && readTrusted(file).policy.hash;
  showDiff(
    { file: 'accepted so far', text: hasCopy ? readFileSync(copy, 'utf8') : '' },
    { file: file ?? 'no policy', text: bytes?.toString() ?? '' },
  );
  const question = file ? 'Let this policy govern coding agents in this project?' : 'Go back to the coding preset?';
  if (!(await agreed(question, flags))) return console.log('Nothing was changed.');

  await log({ event: file ? 'policy.accepted' : 'policy.dropped', project, policyHash });
  if (bytes === undefined) rmSync(copy);
  else writeAtomically(copy, bytes);
  console.log(file ? `Accepted ${visible(file)}.` : `No policy is accepted for ${visible(project)} now.`);
}
