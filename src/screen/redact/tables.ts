// Finds secrets in tables and CSV: below a header that names one, or beside such a name in its row.
import { isReference, NAME_KEYWORDS, type Secrecy, secrecyOf } from './names.js';
import type { LayoutRule, Span } from './span.js';
import { isPasswordLike, isSecretValue, kindOf } from './values.js';

const LONGEST_LINE = 16_384;
/** A table ends after this many rows of another width, which keeps the search linear. */
const MAX_UNEVEN_ROWS = 8;
const BORDER = /^[\s\-=+:|\u2500-\u257f]*$/;
const LINE_NUMBER = /^ {0,8}\d{1,7}[\t→]/;
const LABEL = /^[\p{L}_#/(][\p{L}\d_ ./()-]{0,63}$/u;
/** What a table that describes fields says of one: a type, such as `varchar(255)`, code or a date. */
const DESCRIPTION =
  /^(?:(?:n?var)?char|(?:var)?binary|bytea|blob|uuid|citext|base64(?:url)?|(?:big|small)?int\w*)$|^[\w.]+[([<]|^`|[,;{]$|^\d{4}-\d\d-\d\d/i;
/** The heading of a column that tells of a secret and does not hold it. */
const ABOUT =
  /(?:^|[ _])(?:digest|fingerprint|checksum|id|arn|version|revision|type|created|updated|modified|owner|by)$/i;

/** How `pg_dump` heads the rows of a table. */
const COPY = /^COPY \S+ \(([^()]+)\) FROM stdin;$/;
const TAB_CELL = /(?:^|\t)([^\t]*)/dg;

/** Each layout, by a mark that a line must hold, and the pattern of one cell. A cell's one group leaves out its padding. */
const LAYOUTS: readonly (readonly [mark: RegExp, cell: RegExp])[] = [
  [/<\/t[dh]>/, /<t[dh]\b[^<>]{0,200}>([^<]*)/dg],
  [/[|│║┃]/, /[|│║┃]?([^|│║┃]+)|[|│║┃]()(?=[|│║┃])/dg],
  [/\t/, TAB_CELL],
  [/ \.{3,} \S/, /(?:^| \.{3,} )((?:(?! \.{3}).)*)/dg],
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
    const inner = /^(["'`]|\*\*)(.*)\1$/.exec(trimmed)?.[2] ?? trimmed;
    return { text: inner, start: start + (match.indices?.[1]?.[0] ?? 0) + written.indexOf(inner) };
  });
}

function secrecyIn(text: string): Secrecy | undefined {
  // Such a column may also count the tests that passed.
  if (/^(?:pass|pwd?)$/i.test(text)) return 'qualified';
  return LABEL.test(text) ? secrecyOf(text) : undefined;
}

const isHeading = ({ text }: Cell): boolean => text === '' || (LABEL.test(text) && !isPasswordLike(text));
const isSecret = ({ text }: Cell, secrecy: Secrecy): boolean =>
  isSecretValue(secrecy, text) && !DESCRIPTION.test(text) && !/\s/.test(text);
const spanOf = ({ text, start }: Cell, secrecy: Secrecy): Span => ({
  start,
  end: start + text.length,
  kind: kindOf(secrecy),
});

interface Row {
  readonly cells: readonly Cell[];
  readonly lineStart: number;
}

/** The nearest line above that is no border, if it has as many cells. */
function rowAbove(text: string, { cells: { length: width }, lineStart }: Row, pattern: RegExp): Row | undefined {
  for (let end = lineStart, count = 0; end > 1 && count < 2; count++) {
    end = text.lastIndexOf('\n', end - 2) + 1;
    const line = lineAt(text, end);
    if (line.text !== '' && BORDER.test(line.text)) continue;
    const cells = cellsOf(line, pattern);
    return cells.length === width ? { cells, lineStart: end } : undefined;
  }
  return undefined;
}

/** Gives the first row of a row's table. Rows are asked for from top to bottom, and none is read twice. */
function firstRowFinder(text: string): (row: Row, pattern: RegExp) => Row {
  let last: { row: Row; first: Row } | undefined;
  return (row, pattern) => {
    let first = row;
    for (let above = rowAbove(text, row, pattern); above; above = rowAbove(text, above, pattern)) {
      const known = last && above.lineStart <= last.row.lineStart ? last.first : undefined;
      first = known ?? above;
      if (known) break;
    }
    last = { row, first };
    return first;
  };
}

/** In a row with a cell more or less, the column is uncertain, so its value must look like a password. */
function inUnevenRow(cells: readonly Cell[], columns: readonly (Secrecy | undefined)[], spans: Span[]): void {
  const shift = cells.length - columns.length;
  for (const [index, secrecy] of columns.entries()) {
    const cell = secrecy && [cells[index], cells[index + shift]].find((one) => one && isSecret(one, 'qualified'));
    if (cell) spans.push(spanOf(cell, secrecy));
  }
}

function inColumns(text: string, header: Line, names: readonly string[], pattern: RegExp, spans: Span[]): void {
  const columns = names.map(secrecyIn);
  let uneven = 0;
  for (let line = lineAt(text, header.end); line.text !== '' && !COPY.test(line.text); line = lineAt(text, line.end)) {
    if (BORDER.test(line.text)) continue;
    const cells = cellsOf(line, pattern);
    if (cells.length !== columns.length) {
      if (cells.length < 2 || Math.abs(cells.length - columns.length) > 1 || ++uneven > MAX_UNEVEN_ROWS) return;
      inUnevenRow(cells, columns, spans);
      continue;
    }
    for (const [index, cell] of cells.entries()) {
      const secrecy = columns[index];
      if (secrecy && isSecret(cell, secrecy) && !isReference(names[index] ?? '', cell.text))
        spans.push(spanOf(cell, secrecy));
    }
  }
}

/** The cells beside a name may be a type or a remark, so one must look like a password, be a word with a digit, or stand under `value`. */
function inRow({ cells }: Row, first: Row, columns: readonly (Secrecy | undefined)[], spans: Span[]): void {
  const named = columns.findIndex(Boolean);
  const secrecy = columns[named];
  const isLast = named === cells.length - 2;
  const isValue = ({ text }: Cell, index: number) =>
    isPasswordLike(text) ||
    (/^(?:value|值)$/i.test(first.cells[index]?.text ?? '') && /^[^A-Z]{8,}$/.test(text)) ||
    (isLast && /^(?=.*\d)(?=.*[a-z]).{6,}$/i.test(text));
  const mayHold = (index: number) => index > named && !ABOUT.test(first.cells[index]?.text ?? '');
  const value =
    secrecy && cells.find((cell, index) => mayHold(index) && isValue(cell, index) && isSecret(cell, secrecy));
  if (value && !/^[=:#/]/.test(cells[named + 1]?.text ?? '')) spans.push(spanOf(value, secrecy));
}

export const TABLE_RULE: LayoutRule = {
  keywords: NAME_KEYWORDS,
  findAll(text, hits) {
    const spans: Span[] = [];
    const firstRowOf = firstRowFinder(text);
    let done = 0;
    for (const hit of hits) {
      if (hit < done) continue;
      const lineStart = text.lastIndexOf('\n', hit) + 1;
      const line = lineAt(text, lineStart);
      done = line.end;
      const copied = COPY.exec(line.text)?.[1];
      if (copied) inColumns(text, line, copied.replaceAll('"', '').split(', '), TAB_CELL, spans);
      const pattern = LAYOUTS.find(([mark]) => mark.test(line.text))?.[1];
      if (!pattern) continue;
      const cells = cellsOf(line, pattern);
      const names = cells.map((cell) => cell.text);
      const columns = names.map(secrecyIn);
      if (cells.length < 2 || !columns.some(Boolean)) continue;
      const row = { cells, lineStart };
      const first = firstRowOf(row, pattern);
      if (first === row && cells.every(isHeading)) inColumns(text, line, names, pattern, spans);
      else inRow(row, first, columns, spans);
    }
    return spans;
  },
};
