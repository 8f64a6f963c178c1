// Finds secrets in tables and CSV: below a header that names one, or beside such a name in its row.
import { NAME_KEYWORDS, type Secrecy, secrecyOf } from './names.js';
import type { LayoutRule, Span } from './span.js';
import { isPasswordLike, isSecretValue, kindOf } from './values.js';

const LONGEST_LINE = 16_384;
const BORDER = /^[\s\-=+:|\u2500-\u257f]*$/;
const LINE_NUMBER = /^ {0,8}\d{1,7}[\t→]/;
const LABEL = /^[\p{L}_#/][\p{L}\d_ ./()-]{0,63}$/u;
/** What a table that describes fields says of one: a type, such as `varchar(255)`, or code. */
const DESCRIPTION =
  /^(?:(?:n?var)?char|(?:var)?binary|bytea|blob|uuid|citext|(?:big|small)?int\w*)$|^[\w.]+[([<]|^`|[,;{]$/i;

/** Each layout, by a mark that a line must hold, and the pattern of one cell. A cell's one group leaves out its padding. */
const LAYOUTS: readonly (readonly [mark: RegExp, cell: RegExp])[] = [
  [/[|│║┃]/, /[|│║┃]?([^|│║┃]+)|[|│║┃]()(?=[|│║┃])/dg],
  [/\t/, /(?:^|\t)([^\t]*)/dg],
  [/\S {2,}\S/, /(\S+(?: \S+)*)/dg],
  [/^[A-Z][A-Z\d_]+ (?=\S*\d)\S+$/, /(\S+)/dg],
  [/^[^\s,]+(?:, [^\s,]+)+$/, /(?:^|,)([^,]*)/dg],
  [/\S,\S/, /(?:^|,)("(?:[^"]|"")*"|[^,]*)/dg],
  [/\S;\S/, /(?:^|;)("(?:[^"]|"")*"|[^;]*)/dg],
];

interface Cell {
  readonly text: string;
  readonly start: number;
}

interface Line {
  readonly text: string;
  readonly start: number;
  /** Where the next one starts. */
  readonly end: number;
}

function lineAt(text: string, from: number): Line {
  const lineEnd = text.indexOf('\n', from);
  const end = lineEnd < 0 ? text.length : lineEnd;
  const whole = end - from > LONGEST_LINE ? '' : text.slice(from, end).trimEnd();
  // A tool that numbers lines pads the number, unlike the first column of a table with tabs.
  const number = /^ |→/.test(whole) ? (LINE_NUMBER.exec(whole)?.[0].length ?? 0) : 0;
  return { text: whole.slice(number), start: from + number, end: end + 1 };
}

function cellsOf({ text, start }: Line, pattern: RegExp): Cell[] {
  return [...text.matchAll(pattern)].map((match) => {
    const written = match[1] ?? '';
    const trimmed = written.trim();
    const inner = /^".*"$/.test(trimmed) ? trimmed.slice(1, -1) : trimmed;
    return { text: inner, start: start + (match.indices?.[1]?.[0] ?? 0) + written.indexOf(inner) };
  });
}

const secrecyIn = ({ text }: Cell): Secrecy | undefined => (LABEL.test(text) ? secrecyOf(text) : undefined);
const isHeading = ({ text }: Cell): boolean => text === '' || (LABEL.test(text) && !isPasswordLike(text));
const isSecret = ({ text }: Cell, secrecy: Secrecy): boolean =>
  isSecretValue(secrecy, text) && !DESCRIPTION.test(text) && !/\s/.test(text);
const spanOf = ({ text, start }: Cell, secrecy: Secrecy): Span => ({
  start,
  end: start + text.length,
  kind: kindOf(secrecy),
});

/** The nearest line above that is no border, if it has as many cells. */
function rowAbove(text: string, lineStart: number, pattern: RegExp, width: number): Cell[] | undefined {
  for (let end = lineStart, count = 0; end > 1 && count < 2; count++) {
    end = text.lastIndexOf('\n', end - 2) + 1;
    const line = lineAt(text, end);
    if (line.text !== '' && BORDER.test(line.text)) continue;
    const cells = cellsOf(line, pattern);
    return cells.length === width ? cells : undefined;
  }
  return undefined;
}

function inColumns(text: string, header: Line, columns: (Secrecy | undefined)[], pattern: RegExp, spans: Span[]): void {
  for (let line = lineAt(text, header.end); line.text !== ''; line = lineAt(text, line.end)) {
    if (BORDER.test(line.text)) continue;
    const cells = cellsOf(line, pattern);
    if (cells.length !== columns.length) return;
    for (const [index, cell] of cells.entries()) {
      const secrecy = columns[index];
      if (secrecy && isSecret(cell, secrecy)) spans.push(spanOf(cell, secrecy));
    }
  }
}

/** The cells beside a name may be a type or a remark, so one must look like a password, or be a word with a digit. */
function inRow(cells: readonly Cell[], columns: readonly (Secrecy | undefined)[], spans: Span[]): void {
  const named = columns.findIndex(Boolean);
  const secrecy = columns[named];
  const isLast = named === cells.length - 2;
  const isValue = ({ text }: Cell) => isPasswordLike(text) || (isLast && /^(?=.*\d)(?=.*[a-z]).{6,}$/i.test(text));
  const value = secrecy && cells.slice(named + 1).find((cell) => isValue(cell) && isSecret(cell, secrecy));
  if (value && !/^[=:#/]/.test(cells[named + 1]?.text ?? '')) spans.push(spanOf(value, secrecy));
}

export const TABLE_RULE: LayoutRule = {
  keywords: NAME_KEYWORDS,
  findAll(text, hits) {
    const spans: Span[] = [];
    let done = 0;
    for (const hit of hits) {
      if (hit < done) continue;
      const lineStart = text.lastIndexOf('\n', hit) + 1;
      const line = lineAt(text, lineStart);
      done = line.end;
      const pattern = LAYOUTS.find(([mark]) => mark.test(line.text))?.[1];
      if (!pattern) continue;
      const cells = cellsOf(line, pattern);
      const columns = cells.map(secrecyIn);
      if (cells.length < 2 || !columns.some(Boolean)) continue;
      if (cells.every(isHeading) && !rowAbove(text, lineStart, pattern, cells.length)) {
        inColumns(text, line, columns, pattern, spans);
      } else inRow(cells, columns, spans);
    }
    return spans;
  },
};
