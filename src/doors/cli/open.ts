import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { GateError } from '../../base/errors.js';
import type { Principal } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import type { DoorOptions, OpenGate } from '../../gate/api.js';

/** The flags that say which policy and store a command works on. */
export interface GateFlags {
  /** With `false` there is none, whatever `$GATELATCH_POLICY` says. */
  readonly policy?: string | false;
  readonly store?: string;
  readonly tenant?: string;
}

/** The person at this terminal. Whoever can open the store may act in any role, so `--role` is not verified. */
export function operator(flags: { readonly role?: readonly string[]; readonly tenant?: string } = {}): Principal {
  return { subject: userInfo().username, tenant: flags.tenant, roles: flags.role ?? [] };
}

/** A policy is never picked up from the current folder, where a cloned repository could have put one. */
export const policyFile = (flags: GateFlags): string | undefined =>
  flags.policy === false ? undefined : flags.policy || process.env.GATELATCH_POLICY || undefined;

/** For a command that reports on a policy, so that its answer is not taken for one about the file in this folder. */
export function noteUnreadPolicy(flags: GateFlags): void {
  if (!policyFile(flags) && existsSync('gatelatch.yaml'))
    console.error('gatelatch.yaml was not read. To use it, add --policy gatelatch.yaml.');
}

export async function policyOf(flags: GateFlags): Promise<DoorOptions['policy']> {
  const file = policyFile(flags);
  return file ? (await import('../../policy/load.js')).loadPolicy(file) : undefined;
}

export async function openFromFlags(flags: GateFlags, options: DoorOptions = {}): Promise<OpenGate> {
  const { openGate } = await import('../../gate/open.js');
  return openGate({ policy: await policyOf(flags), store: flags.store, ...options });
}

interface StoreUse {
  /**
   * Which store the command creates if it is missing: the state folder's, or also one that was named, with a notice in
   * case the name is misspelt. Most create none, since they would succeed on an empty one and do nothing.
   */
  readonly makes?: 'none' | 'default' | 'any';
}

/** Runs one short command on the gate, and closes it. A `tenant` that it names must exist. */
export async function withGate<T>(
  flags: GateFlags,
  use: (gate: OpenGate) => Promise<T>,
  { makes = 'none' }: StoreUse = {},
): Promise<T> {
  const isNamed = Boolean(flags.store || process.env.GATELATCH_STORE);
  const open = (mustExist: boolean): Promise<OpenGate> => openFromFlags(flags, { shortLived: true, mustExist });
  const gate = await open(makes === 'none' || isNamed).catch((error: unknown) => {
    if (makes !== 'any' || !(error instanceof GateError && error.code === 'no_store')) throw error;
    console.error(visible(`Making a new store: ${error.message}. Only a gate on that store will see this change.`));
    return open(false);
  });
  try {
    if (flags.tenant !== undefined) await gate.checkTenant(flags.tenant);
    return await use(gate);
  } finally {
    await gate.close();
  }
}
