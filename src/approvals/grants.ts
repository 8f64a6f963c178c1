import { sha256 } from '../base/digest.js';
import { GateError } from '../base/errors.js';
import type { Principal } from '../base/types.js';
import { needsNamedPeople } from '../decide/assess.js';
import type { Grant } from '../decide/types.js';
import { recordKind, type Transaction, type View } from '../store/types.js';
import type { Approval, ApproveOptions, Offer, Reach, RejectOptions } from './types.js';

/** For each session, and for each principal and agent. Past it the oldest allowance goes, which only brings a prompt back. */
const MOST_GRANTS = 1000;

/** The grants of one session, or the standing grants of one principal and agent. Never empty. */
export const grantLists = recordKind<readonly Grant[]>('grants', ([first]) => ({
  at: first?.createdAt,
  session: first?.session,
  owner: first?.session === undefined ? undefined : { kind: 'session', key: first.session },
}));

export const sessionGrantsKey = (session: string): string => `session:${session}`;
const standingKey = (subject: string, agent: string | undefined): string =>
  `standing:${JSON.stringify([subject, agent])}`;

export function grantsOf(view: View, session: string, subject: string, agent: string | undefined): Grant[] {
  const remembered = view.get(grantLists, sessionGrantsKey(session)) ?? [];
  return [...remembered, ...(view.get(grantLists, standingKey(subject, agent)) ?? [])];
}

/** One answer to keep: over what, and whether beyond the session. */
interface Keep extends Offer {
  readonly standing?: boolean;
  readonly until?: number;
}

const WHOLE_TOOL: Offer = { reach: 'tool', values: [] };

function offerOf(approval: Approval, reach: Reach): Offer {
  const offer = approval.offers.find((choice) => choice.reach === reach);
  if (offer) return offer;
  const offered = approval.offers.map((choice) => `\`${choice.reach}\``).join(', ') || 'nothing beyond this call';
  throw new GateError('invalid_input', `this request cannot be allowed by \`${reach}\`; it offers ${offered}`);
}

/** What an approval is kept as. Throws for a choice that the request does not offer. */
export function keptByApproval(approval: Approval, { remember, always, until }: ApproveOptions): Keep[] {
  const objected = approval.reasons.flatMap(({ value }) => value ?? []);
  const keeps: Keep[] = [];
  if (typeof remember === 'string') keeps.push(offerOf(approval, remember));
  if (remember === true && approval.offers.length === 0 && needsNamedPeople(approval))
    throw new GateError('invalid_input', 'this request cannot be remembered: each such call needs its own approvers');
  if (remember === true && objected.length > 0) keeps.push({ reach: 'value', values: objected });
  if (approval.remembers) keeps.push(WHOLE_TOOL);
  else if (remember === true) keeps.push(...approval.offers.filter(({ reach }) => reach === 'tool'));
  if (always) keeps.push({ ...offerOf(approval, always), standing: true, until });
  return keeps;
}

export const keptByRejection = (approval: Approval, { remember }: RejectOptions): Keep[] =>
  remember || approval.remembers ? [WHOLE_TOOL] : [];

/** Stores the answer of a request that has just been decided. */
export function keepAnswer(tx: Transaction, approval: Approval, by: Principal, keeps: readonly Keep[]): void {
  const { tenant, agent, tool, source, effect, comment, principal } = approval;
  const answer = approval.status === 'approved' ? 'allow' : 'reject';
  for (const [index, { standing, ...keep }] of keeps.entries()) {
    const session = standing ? undefined : approval.session;
    const id = sha256(`${approval.id}:${index}`).slice(0, 12);
    const holder = {
      tenant,
      session,
      subject: principal.subject,
      agent,
      connection: standing ? undefined : approval.connection,
    };
    addGrant(tx, { id, ...holder, answer, tool, source, effect, ...keep, by, comment, createdAt: tx.now });
  }
}

/** Adds a grant to its session's list or, if it has no session, to the standing ones. */
export function addGrant(tx: Transaction, grant: Grant): void {
  const key = grant.session === undefined ? standingKey(grant.subject, grant.agent) : sessionGrantsKey(grant.session);
  const live = (tx.get(grantLists, key) ?? []).filter(({ until }) => until === undefined || tx.now < until);
  const oldest = live.length < MOST_GRANTS ? undefined : live.find((kept) => kept.answer === 'allow');
  tx.put(grantLists, key, [...live.filter((kept) => kept !== oldest), grant]);
  recordGrant(tx, 'grant.created', grant, grant.by);
}

export function revokeGrant(tx: Transaction, key: string, id: string, by: Principal): void {
  const grants = tx.get(grantLists, key) ?? [];
  const grant = grants.find((kept) => kept.id === id);
  if (!grant) return;
  const others = grants.filter((kept) => kept !== grant);
  if (others.length > 0) tx.put(grantLists, key, others);
  else tx.delete(grantLists, key);
  recordGrant(tx, 'grant.revoked', grant, by);
  tx.flush();
}

function recordGrant(tx: Transaction, event: string, grant: Grant, by: Principal): void {
  const { id, session, subject, tool, answer, reach, until } = grant;
  tx.append({
    category: 'auth',
    event,
    session,
    subject,
    tool,
    grantId: id,
    answer,
    reach,
    until,
    approver: by.subject,
  });
}
