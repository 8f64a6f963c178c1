// `audit erase` and `audit prune`.

import { resolve } from 'node:path';
import type { AuditLog, Erasure, Pruning } from '../../audit/types.js';
import { GateError } from '../../base/errors.js';
import { keyFiles } from '../../base/keys.js';
import { stateFolder } from '../../base/state-folder.js';
import { DAY_MS } from '../../base/time.js';
import { visible } from '../../base/visible.js';
import { agreed } from '../common/settings-edit.js';
import { checkNamed, withLog } from './audit-verify.js';
import type { StoreFlags } from './flags.js';
import { operator, policyOf } from './open.js';
import { counted, print, progressLine, table, timeOf } from './output.js';

type Consent = StoreFlags & { readonly yes?: boolean; readonly dryRun?: boolean };
export type EraseFlags = Consent & { readonly subject?: string; readonly matching?: string };
export type PruneFlags = Consent & { readonly days?: number; readonly exportTo?: string };

const NOT_REBUILT =
  'The store is too large or too busy to rebuild while calls go on. At a quiet time, run `gatelatch store compact`';

const entries = (count: number): string => counted(count, 'entry', 'entries');
const recordCount = ({ records }: Erasure): number => Object.values(records).reduce((sum, count) => sum + count, 0);

/** Shows what `run` would do and asks, unless the flags answer. Gives the result of the last run. */
async function withConsent<T>(
  flags: Consent,
  question: string,
  run: (log: AuditLog, dryRun: boolean) => Promise<T>,
  show: (result: T, dryRun: boolean) => boolean,
): Promise<void> {
  await withLog(flags, async (log) => {
    await checkNamed(log, { tenant: flags.tenant });
    if (keyFiles(stateFolder(), 'audit').length === 0) {
      console.error(`${stateFolder()} has no audit key yet. If the nodes have one, only theirs may sign this change.`);
    }
    if (!flags.yes || flags.dryRun) {
      const hasWork = show(await run(log, true), true);
      if (!hasWork || !(await agreed(question, flags))) return;
    }
    show(await run(log, false), false);
  });
}

function erasureText(found: Erasure, dryRun: boolean): string {
  const { sample, named, inUse, damaged } = found;
  const rows = sample.map(({ tenant, seq, at, event, subject, tool }) => [
    tenant,
    seq,
    timeOf(at),
    event,
    subject,
    tool,
  ]);
  const kinds = Object.entries(found.records).map(([kind, count]) => `${count} ${kind}`);
  const records = `${counted(recordCount(found), 'record')}${kinds.length > 0 ? ` (${kinds.join(', ')})` : ''}`;
  return [
    table(['TENANT', 'SEQ', 'TIME', 'EVENT', 'SUBJECT', 'TOOL'], rows, ''),
    found.entries > sample.length && `and ${(found.entries - sample.length).toLocaleString('en-US')} more`,
    `${dryRun ? 'Found' : 'Erased the data in'} ${entries(found.entries)} and ${records}.`,
    named > 0 &&
      `In ${entries(named)} the text is part of who did what, such as the subject or the session. That stays.`,
    inUse > 0 &&
      `Left for now: ${counted(inUse, 'call')} still running or uncertain. See \`gatelatch uncertain\`, then erase again.`,
    damaged > 0 && `Left: ${entries(damaged)} that someone has changed. See \`gatelatch audit verify\`.`,
    found.rebuilt === false && `${NOT_REBUILT}: until then its files may hold traces.`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function erase(flags: EraseFlags): Promise<void> {
  const { subject, matching, tenant } = flags;
  const line = progressLine();
  const onProgress = (read: number, found: number): void =>
    line(`Read ${counted(read, 'row')}, found ${entries(found)}`);
  return withConsent(
    flags,
    'Erase them? This cannot be undone.',
    (log, dryRun) => log.erase({ subject, matching, tenant, dryRun, by: operator().subject, onProgress }).finally(line),
    (found, dryRun) => {
      const [erasable, left] = [found.entries + recordCount(found), found.inUse + found.damaged];
      if (erasable + left === 0) {
        const why = found.named > 0 ? ': the text is only part of who did what, which stays. Try --subject' : '';
        throw new GateError('not_found', `there is nothing to erase${why}`);
      }
      print(flags, found, () => erasureText(found, dryRun));
      if (left > 0) process.exitCode = 1;
      return erasable > 0;
    },
  );
}

function pruningText({ entries: count, files, problems, rebuilt }: Pruning, before: number, dryRun: boolean): string {
  return [
    ...files.map((file) => `Exported to ${file}.`),
    `${dryRun ? 'Found' : 'Dropped'} ${entries(count)} from before ${timeOf(before)}.`,
    ...problems.map(({ tenant, problem }) => `Tenant ${tenant}: ${problem}`),
    ...(rebuilt === false ? [`${NOT_REBUILT} if it has not shrunk.`] : []),
  ]
    .map(visible)
    .join('\n');
}

export async function prune(flags: PruneFlags): Promise<void> {
  const days = flags.days ?? (await policyOf(flags))?.document.audit?.retainDays;
  if (days === undefined)
    throw new GateError('invalid_input', 'give --days, or a --policy that has `audit.retainDays`');
  const before = Math.round(Date.now() - days * DAY_MS);
  const options = { before, tenant: flags.tenant, exportTo: flags.exportTo && resolve(flags.exportTo) };
  const line = progressLine();
  const onProgress = (stage: string, count: number): void => line(`${stage}: ${entries(count)}`);
  await withConsent(
    flags,
    'Drop them? This cannot be undone.',
    (log, dryRun) => log.prune({ ...options, dryRun, by: operator().subject, onProgress }).finally(line),
    (result, dryRun) => {
      print(flags, result, () => pruningText(result, before, dryRun));
      if (result.problems.length > 0) process.exitCode = 1;
      return result.entries > 0;
    },
  );
}
