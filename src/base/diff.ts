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

/** The hunks of a unified diff. One that takes over `timeout` milliseconds is given as a whole replacement. */
export async function diffHunks(
  before: string,
  after: string,
  options: { readonly timeout: number; readonly context: number },
): Promise<string> {
  if (before === '' || after === '') return wholeReplacement(before, after);
  const { createPatch, OMIT_HEADERS } = await import('diff');
  const patch = createPatch('', before, after, undefined, undefined, { ...options, headerOptions: OMIT_HEADERS });
  return patch ?? wholeReplacement(before, after);
}
