import { type Command, InvalidArgumentError } from 'commander';
import { isRecord, parsedJson } from '../../base/json.js';
import type { Args } from '../../base/types.js';

export interface StoreFlags {
  readonly store?: string;
  readonly policy?: string;
  readonly tenant?: string;
  readonly json?: boolean;
}

export const STORE_HELP = 'a file or postgres:// URL (default: $GATELATCH_STORE, else the state folder)';
export const POLICY_HELP = 'the policy (default: $GATELATCH_POLICY, else none)';

/** A subcommand that works on the store, with the flags that all such commands share. */
export function storeCommand(
  parent: Command,
  usage: string,
  description: string,
  tenantHelp = 'only this tenant',
): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--store <location>', STORE_HELP)
    .option('--policy <file>', 'the policy, if it moves keys, checkpoints or snapshots, or declares look-ups')
    .option('--tenant <name>', tenantHelp)
    .option('--json', 'print JSON');
}

export const repeatable = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (value > 0 && Number.isFinite(value)) return value;
  throw new InvalidArgumentError('Give a number above 0.');
}

/** Makes the parser of a length of time, which may be 0. */
export const amountOf =
  (unit: string) =>
  (text: string): number => {
    if (/^\d{1,6}(\.\d+)?$/.test(text)) return Number(text);
    throw new InvalidArgumentError(`Give a number of ${unit}, 0 or more.`);
  };

export function jsonObject(text: string): Args {
  const value = parsedJson(text);
  if (isRecord(value)) return value;
  throw new InvalidArgumentError('Give a JSON object, such as \'{"amount": 100}\'.');
}

export function moment(text: string): number {
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text) : Number.NaN;
  if (Number.isNaN(time)) throw new InvalidArgumentError('Give a date such as 2027-01-31 or 2027-01-31T09:00Z.');
  return time;
}

/** A subcommand that decides calls under a policy, and touches no store. */
export function policyCommand(parent: Command, usage: string, description: string): Command {
  return parent
    .command(usage)
    .description(description)
    .option('--tools <module>', 'a JavaScript module that exports the `tools` defined in code')
    .option('--coding', "judge as a coding agent's hook does, for the project in the current folder")
    .option('--json', 'print JSON');
}
