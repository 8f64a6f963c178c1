// Keeps the yes that a coding agent's user gave to a call: for the session, and on request for the project.

import { sha256 } from '../base/digest.js';
import { GateError } from '../base/errors.js';
import { DAY_MS } from '../base/time.js';
import type { Principal } from '../base/types.js';
import type { Grant } from '../decide/types.js';
import { recordKind, type Transaction } from '../store/types.js';
import { addGrant } from './grants.js';

const KEPT_MS = DAY_MS;

/** The latest yes in each project, by a digest of the project's path. */
const lastAnswers = recordKind<Grant>('last-answer', ({ createdAt }) => ({ keepUntil: createdAt + KEPT_MS }));

/** A destructive call asks again in the same session, so only `keepLastAnswer` can make its yes last. */
export function rememberAnswer(tx: Transaction, project: string, answer: Grant): void {
  tx.put(lastAnswers, sha256(project), answer);
  if (answer.effect !== 'destructive') addGrant(tx, answer);
}

/** Turns the project's latest yes into a standing grant. */
export function keepLastAnswer(tx: Transaction, project: string, by: Principal): Grant {
  const answer = tx.get(lastAnswers, sha256(project));
  if (!answer || tx.now > answer.createdAt + KEPT_MS)
    throw new GateError('not_found', `no call in ${project} has a yes from the last day that is not yet permanent`);
  const id = sha256(`standing:${answer.id}`).slice(0, 12);
  const grant = { ...answer, id, session: undefined, by, createdAt: tx.now };
  tx.delete(lastAnswers, sha256(project));
  addGrant(tx, grant);
  tx.flush();
  return grant;
}
