import { COMPUTED, joined, PLAIN, withText } from '../arg.js';
import type { Call } from '../types.js';

const RUNS_SHELL = /\bdo ?(?:shell ?)?script\(?\s*(?:"((?:\\.|[^"\\])*)"|'([^']*)')?(\s*[&+])?/gi;
const FINDER_DELETES = /"Finder"[\s\S]{0,500}\b(delete|empty|erase)\b/i;

/** AppleScript, or JavaScript for Automation. */
export function osascript(call: Call): void {
  const lines = call.valuesOf('-e');
  const [file] = call.operands;
  const source = lines.length > 0 ? joined(lines, '\n') : call.input;
  if (lines.length === 0 && file && file.text !== '-') call.use(file, 'run');
  else if (source) {
    call.use(source, 'code');
    if (FINDER_DELETES.test(source.text)) call.raise('destructive');
    for (const [, double, single, isJoined] of source.text.matchAll(RUNS_SHELL)) {
      const text = double?.replace(/\\(["\\])/g, '$1') ?? single;
      call.use(text === undefined || isJoined ? COMPUTED : withText(source, text), 'script');
    }
  }
}

/** With no command, `arch` prints the processor's type. */
export function arch({ operands, shell, input, print }: Call): void {
  print(operands.length > 0 ? shell.run(operands, input) : PLAIN);
}

export function xcrun({ operands, shell, input, surely, print }: Call): void {
  if (!surely('-f -find')) print(shell.run(operands, input));
}
