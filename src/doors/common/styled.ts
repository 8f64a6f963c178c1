import { styleText } from 'node:util';

/** Colours text only for a terminal that wants colour. */
export const styled = (style: Parameters<typeof styleText>[0], text: string): string =>
  process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;

export const styledDiffLine = (line: string): string =>
  /^[+-]/.test(line) ? styled(line[0] === '+' ? 'green' : 'red', line) : line;
