import { messageOf } from '../../base/errors.js';
import { lookAt } from './pinned.js';
import { readText } from './read.js';

const DIFF_MILLISECONDS = 250;
const CONTEXT_LINES = 3;
const NO_LINE_END = '\\ No newline at end of file';

function marked(sign: string, text: string): { count: number; lines: string[] } {
  const lines = text.split('\n');
  const ended = lines.at(-1) === '';
  if (ended) lines.pop();
  return { count: lines.length, lines: lines.map((line) => sign + line).concat(ended ? [] : [NO_LINE_END]) };
}

/** A valid diff that needs no search: it removes every old line and adds every new one. */
function wholeReplacement(before: string, after: string): string {
  const [removed, added] = [marked('-', before), marked('+', after)];
  const range = (count: number) => `${Math.min(count, 1)},${count}`;
  return `${[`@@ -${range(removed.count)} +${range(added.count)} @@`].concat(removed.lines, added.lines).join('\n')}\n`;
}

async function hunks(before: string, after: string): Promise<string> {
  if (before === '' || after === '') return wholeReplacement(before, after);
  const { createPatch, OMIT_HEADERS } = await import('diff');
  const options = { timeout: DIFF_MILLISECONDS, context: CONTEXT_LINES, headerOptions: OMIT_HEADERS };
  return createPatch('', before, after, undefined, undefined, options) ?? wholeReplacement(before, after);
}

/** What writing `content` would change, as a unified diff. */
export async function previewWrite(real: string, content: string, maxBytes: number): Promise<string> {
  if (!lookAt(real)) return `--- /dev/null\n+++ ${real}\n${await hunks('', content)}`;
  let before: string;
  try {
    before = await readText(real, maxBytes);
  } catch (error) {
    return `All that the file holds is replaced: ${messageOf(error)}.\n+++ ${real}\n${await hunks('', content)}`;
  }
  if (before === content) return 'The file already has this content.';
  return `--- ${real}\n+++ ${real}\n${await hunks(before, content)}`;
}
