import type { Approval } from '../../../../src/approvals/types.js';
import { argumentSummary } from '../../lib/argument-summary.js';

/** A request's summary in the list. The full request is fetched when it is opened. */
export interface Row
  extends Pick<Approval, 'id' | 'status' | 'tool' | 'effect' | 'createdAt' | 'expiresAt' | 'replacedBy'> {
  readonly who: string;
  readonly argumentSummary: string;
  readonly isSuspect: boolean;
  /** For a waiting request that needs several people. */
  readonly quorum?: readonly [given: number, needed: number];
  /** What the filter looks in, in lower case. */
  readonly words: string;
}

export function rowOf({ id, status, tool, effect, createdAt, expiresAt, replacedBy, ...request }: Approval): Row {
  const who = [request.agent, request.principal.subject].filter(Boolean).join(' · ');
  const line = argumentSummary(request.args);
  const rules = request.reasons.flatMap(({ rule }) => rule ?? []);
  const isSuspect = request.reasons.some(({ layer }) => layer === 'origin');
  const words = [id, tool, who, request.session, line, argumentSummary(request.args, { wholePaths: true }), ...rules]
    .join(' ')
    .toLowerCase();
  const given = request.approvals?.length ?? 0;
  const needed = given + (request.missing?.people ?? 0);
  const quorum = request.missing && needed > 1 ? ([given, needed] as const) : undefined;
  return {
    id,
    status,
    tool,
    effect,
    createdAt,
    expiresAt,
    replacedBy,
    quorum,
    who,
    argumentSummary: line,
    isSuspect,
    words,
  };
}

export function matching(rows: readonly Row[], filter: string): readonly Row[] {
  const wanted = filter.toLowerCase().match(/\S+/g);
  return wanted ? rows.filter(({ words }) => wanted.every((word) => words.includes(word))) : rows;
}
