import { existsSync } from 'node:fs';
import { visible } from '../../base/visible.js';
import { acceptSuggestions, listSuggestions, pickSuggestions } from '../../gate/suggest/index.js';
import type { Caution, Suggestion } from '../../gate/suggest/types.js';
import { styled } from '../common/styled.js';
import { type DryRunFlags, withDryRunGate } from './dry-run.js';
import type { StoreFlags } from './flags.js';
import { operator, policyFile, withGate } from './open.js';
import { counted, print } from './output.js';

export interface SuggestFlags extends StoreFlags, Omit<DryRunFlags, 'policy'> {
  readonly yes?: boolean;
  readonly accept?: readonly string[];
}

const CAUTIONS: Record<Caution, string> = {
  outsider_field: 'outsiders usually fill this field',
  unreviewed: 'it rests on calls that nobody reviewed',
  overrides: "it goes against a person's earlier choice",
};

function describe({ id, tool, summary, evidence, saved, savedWithOthers, consequence, cautions }: Suggestion): string {
  const together = savedWithOthers > saved ? `, and ${savedWithOthers} with the other suggestions` : '';
  const savings = savedWithOthers > 0 ? ` It would have saved ${counted(saved, 'prompt')}${together}.` : '';
  return [
    `${styled('bold', id)}  ${styled('yellow', visible(tool))}  ${visible(summary)}`,
    `  ${styled('dim', evidence + savings)}`,
    `  Then: ${visible(consequence)}`,
    ...cautions.map((caution) => `  ${styled('red', `Not taken by --yes: ${CAUTIONS[caution]}.`)}`),
  ].join('\n');
}

/** `gatelatch policy suggest`. A policy that does not exist yet is made by the first acceptance. */
export function suggest(flags: SuggestFlags): Promise<void> {
  const file = policyFile(flags) ?? 'gatelatch.yaml';
  const policy = existsSync(file) && file;
  return withDryRunGate({ ...flags, policy }, {}, ({ gate: trial }) =>
    withGate(
      { ...flags, policy },
      async (gate) => {
        const all = await listSuggestions(trial, gate.history, { tenant: flags.tenant });
        const chosen = new Set(pickSuggestions(all, flags.accept ?? []));
        const accepted = all.filter((one) => chosen.has(one) || (flags.yes && one.cautions.length === 0));
        if (accepted.length > 0) await acceptSuggestions(gate, file, accepted, operator(flags));

        const open = all.filter((one) => !accepted.includes(one));
        const blocks = [
          ...accepted.map(describe),
          accepted.length > 0 && `Wrote ${counted(accepted.length, 'suggestion')} into ${visible(file)}.`,
          ...open.map(describe),
          open.length > 0 &&
            `${counted(open.length, 'suggestion')} not taken. --accept ID takes one${open.some(({ cautions }) => cautions.length === 0) ? ', and --yes all that carry no warning' : ''}.`,
          all.length === 0 &&
            `Nothing to suggest.${flags.tools ? '' : ' --tools FILE adds the tools that are defined in code.'}`,
        ];
        print(flags, { file, accepted, open }, () => blocks.filter(Boolean).join('\n\n'));
      },
      { makes: 'default' },
    ),
  );
}
