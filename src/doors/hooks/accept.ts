import { readFileSync, rmSync } from 'node:fs';
import { stateFolder } from '../../base/state-folder.js';
import { DEFAULT_TENANT } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import { loadPolicy } from '../../policy/load.js';
import { operator, withGate } from '../cli/open.js';
import { agreed, type Consent, showDiff } from '../common/settings-edit.js';
import { writeWhole } from './files.js';
import { policyBytes, projectPolicy } from './policy/project-file.js';
import { projectOf } from './project.js';

export interface AcceptFlags extends Consent {
  readonly remove?: boolean;
}

/** Shows how the project's policy differs from the one last accepted, and keeps a copy of exactly what was shown. */
export async function accept(flags: AcceptFlags): Promise<void> {
  const project = projectOf(process.cwd());
  const { file: present, copy, hasCopy, awaitsAcceptance } = projectPolicy(project, stateFolder());
  const file = flags.remove ? undefined : present;
  if (!file && !hasCopy)
    return console.log(`${visible(project)} has no ${present ? 'accepted policy' : 'gatelatch.yaml'}.`);
  if (file && !awaitsAcceptance) return console.log(`${visible(file)} is already accepted.`);

  const bytes = file && policyBytes(file);
  const policyHash = file && loadPolicy(file).hash;
  showDiff(
    { file: 'accepted so far', text: hasCopy ? readFileSync(copy, 'utf8') : '' },
    { file: file ?? 'no policy', text: bytes?.toString() ?? '' },
  );
  const question = file ? 'Let this policy govern coding agents in this project?' : 'Go back to the coding preset?';
  if (!(await agreed(question, flags))) return console.log('Nothing was changed.');

  const entry = {
    event: file ? 'policy.accepted' : 'policy.dropped',
    subject: operator().subject,
    project,
    policyHash,
  };
  await withGate({}, ({ store }) =>
    store.transact(DEFAULT_TENANT, (tx) => tx.append({ category: 'security', ...entry })),
  );
  if (bytes === undefined) rmSync(copy);
  else writeWhole(copy, bytes);
  console.log(file ? `Accepted ${visible(file)}.` : `No policy is accepted for ${visible(project)} now.`);
}
