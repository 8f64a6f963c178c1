import { HOLE } from './arg.js';
import { MAX_LIST_LENGTH } from './budget.js';

const RANGE = /^(?:(-?\d{1,15})\.\.(-?\d{1,15})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d{1,15}))?$/;
const TOKEN = /\\.|'[^']*'|"[^"]*"|`[^`]*`|[{}(),]/gs;

/** The source text of each choice in `{a,b}` or `{1..3}`, or nothing for braces that the shell leaves alone. */
export function braceChoices(source: string): string[] | undefined {
  const body = source.slice(1, -1);
  const range = RANGE.exec(body);
  if (range) return rangeChoices(range);
  const choices: string[] = [];
  let depth = 0;
  let start = 0;
  for (const { 0: token, index } of body.matchAll(TOKEN)) {
    if (token === '{' || token === '(') depth++;
    else if (token === '}' || token === ')') depth--;
    else if (token === ',' && depth === 0) {
      choices.push(body.slice(start, index));
      start = index + 1;
    }
  }
  return choices.length > 0 ? [...choices, body.slice(start)] : undefined;
}

function rangeChoices([, first = '', last = '', firstLetter, lastLetter = '', stride]: RegExpExecArray): string[] {
  const from = firstLetter ? firstLetter.charCodeAt(0) : Number(first);
  const to = firstLetter ? lastLetter.charCodeAt(0) : Number(last);
  const step = (Number(stride) || 1) * (to < from ? -1 : 1);
  const length = Math.floor((to - from) / step) + 1;
  if (length > MAX_LIST_LENGTH) return [HOLE];
  const width = /^0\d/.test(first) || /^0\d/.test(last) ? Math.max(first.length, last.length) : 0;
  return Array.from({ length }, (_, index) => {
    const value = from + index * step;
    return firstLetter ? `\\${String.fromCharCode(value)}` : String(value).padStart(width, '0');
  });
}
