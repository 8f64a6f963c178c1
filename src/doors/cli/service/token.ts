import { GateError } from '../../../base/errors.js';
import { DEFAULT_URL } from '../../../base/loopback.js';
import { visible } from '../../../base/visible.js';
import type { OpenGate } from '../../../gate/api.js';
import { signInLink } from '../../http/identity/console-sessions.js';
import { OwnTokens } from '../../http/identity/own-tokens.js';
import type { StoreFlags } from '../flags.js';
import { operator, withGate } from '../open.js';
import { print, table, timeOf } from '../output.js';

export interface TokenFlags extends StoreFlags {
  readonly role?: readonly string[];
  readonly subject?: string;
  readonly agent?: string;
  readonly expires?: number;
  readonly force?: boolean;
  readonly link?: boolean;
  readonly url?: string;
}

/** Prints nothing but the token on stdout, so that a script can take it. */
export function issue(flags: TokenFlags, roles: readonly string[]): Promise<void> {
  const by = operator().subject;
  const person = { subject: flags.subject ?? by, tenant: flags.tenant, roles };
  const issueOn = async (gate: OpenGate): Promise<void> => {
    if (flags.link) {
      const url = flags.url ?? gate.policy.document.server?.url ?? DEFAULT_URL;
      const link = await signInLink(gate, new URL(url).origin, person, { by });
      return print(flags, { link }, () => link);
    }
    const issued = await new OwnTokens(gate).issue({ ...person, agent: flags.agent, seconds: flags.expires }, by);
    print(flags, issued, () => issued.token);
    if (process.stderr.isTTY && !flags.json)
      console.error(`It expires at ${timeOf(issued.expiresAt)}. To end it sooner: gatelatch token revoke ${issued.id}`);
  };
  // A token may be issued before its tenant or its service's store exists.
  return withGate({ ...flags, tenant: undefined }, issueOn, { makes: 'any' });
}

export function list(flags: TokenFlags): Promise<void> {
  return withGate(flags, async ({ credentials }) => {
    const good = (await credentials.list(flags.tenant)).map(({ principal, csrfDigest: _, ...rest }) => {
      return { ...rest, ...principal };
    });
    const rows = good.map(({ id, type, tenant, subject, roles, agent, session, expiresAt }) => {
      return [id, type, tenant, subject, roles.join(' '), agent, session, timeOf(expiresAt)];
    });
    const heads = ['ID', 'TYPE', 'TENANT', 'SUBJECT', 'ROLES', 'AGENT', 'SESSION', 'EXPIRES'];
    print(flags, good, () => table(heads, rows, 'No tokens.'));
  });
}

export function revoke(id: string | undefined, flags: TokenFlags): Promise<void> {
  const { subject, tenant } = flags;
  if ((id === undefined) === (subject === undefined))
    throw new GateError('invalid_input', 'give either an id from `gatelatch token list`, or --subject');
  return withGate(flags.force ? { ...flags, tenant: undefined } : flags, async ({ credentials }) => {
    if (id !== undefined) {
      await credentials.revoke(id, operator({ tenant }));
      return print(flags, { id }, () => 'Revoked.');
    }
    const holder = { subject: subject ?? '', tenant };
    const tenants = await credentials.revokeSubject(holder, operator(), flags);
    const lines = tenants.map((each) => visible(`Revoked all that was issued to ${subject} in tenant ${each}.`));
    print(flags, { subject, tenant: tenants[0], tenants }, () => lines.join('\n'));
  });
}
