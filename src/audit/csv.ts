import { jsonEscaped, visible } from '../base/visible.js';
import { entryOf } from '../store/chain.js';
import type { ChainRow } from '../store/types.js';

/** The byte order mark tells spreadsheets that the file is UTF-8. */
export const CSV_HEADER = '\uFEFFtenant,seq,time,category,event,session,tool,subject,details,hash\r\n';

/**
 * Where a formula could begin: at the start, or after a separator that some locales split on despite the quotes.
 * A negative number in a list is only a number.
 */
const FORMULA_START = /(^|[;,])(?!(?<=,)-\d+(?:\.\d+)?(?:e[+-]\d+)?[,\]}])([\s"]*)([=+\-@＝＋－＠])/g;

const cell = (text: string): string => `"${visible(text).replace(FORMULA_START, "$1'$2$3").replaceAll('"', '""')}"`;

/** JSON can spell the sign another way, so its values stay as they were. */
const withoutFormulas = (json: string): string =>
  json.replace(FORMULA_START, (_, separator: string, gap: string, sign: string) => separator + gap + jsonEscaped(sign));

export function csvLine(row: ChainRow): string {
  const { tenant, seq, at, category, event, session, tool, subject, hash, ...details } = entryOf(row);
  const time = new Date(at).toJSON();
  const cells = [
    tenant,
    seq,
    time,
    category,
    event,
    session,
    tool,
    subject,
    withoutFormulas(JSON.stringify(details)),
    hash,
  ];
  return `${cells.map((value) => cell(String(value ?? ''))).join(',')}\r\n`;
}
