import { jsonEscaped, visible } from '../../base/visible.js';
import { styled } from '../common/styled.js';

/** JSON in which control and invisible characters are escaped, so that it is safe on a terminal and parses the same. */
export function safeJson(value: unknown, indent?: number): string {
  const escaped = (character: string): string =>
    visible(character) === character ? character : jsonEscaped(character);
  return JSON.stringify(value, null, indent).replace(/[^\n -~]/gu, escaped);
}

/** Prints the value as JSON with `--json`, and otherwise the lines for a person. */
export function print(flags: { readonly json?: boolean }, value: unknown, forPeople: () => string): void {
  console.log(flags.json ? safeJson(value, 2) : forPeople());
}

/** Aligned columns of outside text, or `whenEmpty`. */
export function table(heads: readonly string[], rows: readonly (readonly unknown[])[], whenEmpty: string): string {
  if (rows.length === 0) return whenEmpty;
  const cells = [heads, ...rows.map((row) => row.map((cell) => visible(String(cell ?? ''))))];
  const widths = heads.map((_, column) => cells.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  const lines = cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  return lines.with(0, styled('dim', lines[0] ?? '')).join('\n');
}

export const timeOf = (at: number): string => `${new Date(at).toISOString().slice(0, 19)}Z`;

export const counted = (count: number, one: string, many = `${one}s`): string =>
  `${count.toLocaleString('en-US')} ${count === 1 ? one : many}`;

export const megabytes = (bytes: number): string =>
  `${(bytes / 1e6).toLocaleString('en-US', { maximumSignificantDigits: 3 })} MB`;

/** A line on a terminal's stderr that is rewritten as work goes on. Call it with nothing to clear the line. */
export function progressLine(): (text?: string) => void {
  let shownAt = performance.now();
  return (text) => {
    if (!process.stderr.isTTY || (text && performance.now() - shownAt < 200)) return;
    shownAt = performance.now();
    process.stderr.write(`\r\x1b[K${text ?? ''}`);
  };
}
