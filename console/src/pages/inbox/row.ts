import type { Approval } from '../../../../src/approvals/types.js';
import { gist } from '../../lib/gist.js';

/** The little that the list keeps of a request. The whole of it is fetched when it is opened. */
export interface Row extends Pick<Approval, 'id' | 'status' | 'tool' | 'effect' | 'createdAt' | 'expiresAt'> {
  readonly who: string;
  readonly gist: string;
  readonly isSuspect: boolean;
  /** What the filter looks in, in lower case. */
  readonly words: string;
}

export function rowOf({ id, status, tool, effect, createdAt, expiresAt, ...request }: Approval): Row {
  const who = [request.agent, request.principal.subject].filter(Boolean).join(' · ');
  const line = gist(request.args);
  const rules = request.reasons.flatMap(({ rule }) => rule ?? []);
  const isSuspect = request.reasons.some(({ layer }) => layer === 'origin');
  const words = [id, tool, who, request.session, line, gist(request.args, { wholePaths: true }), ...rules]
    .join(' ')
    .toLowerCase();
  return { id, status, tool, effect, createdAt, expiresAt, who, gist: line, isSuspect, words };
}

export function matching(rows: readonly Row[], filter: string): readonly Row[] {
  const wanted = filter.toLowerCase().match(/\S+/g);
  return wanted ? rows.filter(({ words }) => wanted.every((word) => words.includes(word))) : rows;
}
