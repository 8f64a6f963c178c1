import { Script } from 'node:vm';
import { RE2JS } from 're2js';

const BACKTRACKING_MS = 100;

export interface Pattern {
  test(text: string): boolean;
}

/** Linear in the text, whatever the pattern. Throws for syntax that RE2 lacks, such as look-ahead. */
export const linearPattern = (source: string): Pattern => RE2JS.compile(source);

/** A JavaScript pattern that outside text cannot stall: linear where RE2 can run it, and otherwise cut off with an error. */
export function boundedPattern(source: string): Pattern {
  try {
    return linearPattern(RE2JS.translateRegExp(source));
  } catch {
    const pattern = new RegExp(source, source.includes('\\p{') ? 'u' : '');
    const script = new Script('pattern.test(text)');
    return {
      test: (text) => script.runInNewContext({ pattern, text }, { timeout: BACKTRACKING_MS }),
      toString: () => source,
    } as Pattern;
  }
}
