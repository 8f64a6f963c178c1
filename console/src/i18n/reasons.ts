import { language } from '../lib/preferences.js';
import { CLAUSES, REASONS, type Wording } from './reason-wordings.js';

const HOLE = /\{\+?\}/g;
/** Clauses can hold clauses, and a message may quote an outsider. */
const MOST_NESTED = 8;

/** What stands in each hole, if the text has this wording. */
function valuesIn(text: string, english: string): string[] | undefined {
  const [opening = '', ...rest] = english.split(HOLE);
  const ending = rest.pop();
  if (ending === undefined) return text === opening ? [] : undefined;
  if (!text.startsWith(opening) || !text.slice(opening.length).endsWith(ending)) return undefined;
  let left = text.slice(opening.length, text.length - ending.length);
  const values: string[] = [];
  for (const words of rest) {
    const at = left.indexOf(words);
    if (at < 0) return undefined;
    values.push(left.slice(0, at));
    left = left.slice(at + words.length);
  }
  return [...values, left];
}

export function inChinese(text: string, wordings: readonly Wording[], depth = 0): string | undefined {
  for (const [english, chinese] of wordings) {
    const values = valuesIn(text, english);
    if (!values) continue;
    const holes = english.match(HOLE) ?? [];
    return chinese.replace(/\{(\d)\}/g, (_, place) => {
      const value = values[place] ?? '';
      return (holes[place] === '{+}' && depth < MOST_NESTED && inChinese(value, CLAUSES, depth + 1)) || value;
    });
  }
  return undefined;
}

const entryOf = (code: string) => (Object.hasOwn(REASONS, code) ? REASONS[code] : undefined);

/** A few words for a reason's code. */
export const reasonTitle = (code: string): string => entryOf(code)?.[0][language.value === 'zh' ? 1 : 0] ?? code;

/** A reason in the chosen language, for `Message`. Words that are not the gate's own follow its title, as written. */
export function reasonText({ code, message }: { code: string; message?: string }): string {
  if (!message) return reasonTitle(code);
  if (language.value !== 'zh') return message;
  const [title, ...wordings] = entryOf(code) ?? [];
  if (!title) return gateText(message);
  return inChinese(message, wordings) ?? `${title[1]}：${gateText(message)}`;
}

/** A cause or a finding, which is translated if the gate wrote it. */
export const gateText = (text: string): string => (language.value === 'zh' && inChinese(text, CLAUSES)) || text;
