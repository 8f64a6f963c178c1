import { userInfo } from 'node:os';
import type { Principal } from '../base/types.js';
import type { DoorOptions, OpenGate } from '../gate/api.js';

/** The flags that say which policy and store a command works on. */
export interface GateFlags {
  readonly policy?: string;
  readonly store?: string;
}

/** The person at this terminal. Whoever can open the store may act in any role, so `--role` is their own word. */
export function operator(flags: { readonly role?: readonly string[]; readonly tenant?: string } = {}): Principal {
  return { subject: userInfo().username, tenant: flags.tenant, roles: flags.role ?? [] };
}

export async function openFromFlags(flags: GateFlags, options: DoorOptions = {}): Promise<OpenGate> {
  const { openGate } = await import('../gate/open.js');
  const policy = flags.policy ? (await import('../policy/load.js')).loadPolicy(flags.policy) : undefined;
  return openGate({ policy, store: flags.store, ...options });
}

/** Runs one short command on the gate, and closes it. */
export async function withGate<T>(flags: GateFlags, use: (gate: OpenGate) => Promise<T>): Promise<T> {
  const gate = await openFromFlags(flags, { brief: true });
  try {
    return await use(gate);
  } finally {
    await gate.close();
  }
}
