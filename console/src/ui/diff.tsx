import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { Lines } from './text.js';

const KINDS: Readonly<Record<string, string>> = { '+': 'added', '-': 'removed', '@': 'hunk' };
/** A diff with more changes than this is shown whole, but in one colour. */
const MOST_RUNS = 4000;
/** A file that keeps its name is named once. */
const SAME_FILE = /^--- (.+)\n\+\+\+ \1\n(?=@@)/;

/** Neighbouring lines of one kind. Whatever comes before the first hunk is a heading, or the tool's own description. */
function runsOf(diff: string): { kind: string; lines: string[] }[] {
  const runs: { kind: string; lines: string[] }[] = [];
  let inHunks = !/^@@/m.test(diff);
  const text = inHunks ? diff : diff.replace(SAME_FILE, '$1\n');
  for (const line of text.replace(/\n$/, '').split('\n')) {
    inHunks ||= line.startsWith('@@');
    const kind = inHunks ? (KINDS[line.charAt(0)] ?? 'same') : 'heading';
    const last = runs.at(-1);
    if (last?.kind === kind) last.lines.push(line);
    else runs.push({ kind, lines: [line] });
  }
  return runs.length > MOST_RUNS ? [{ kind: 'same', lines: [diff] }] : runs;
}

export function Diff({ of }: { of: string }): VNode {
  const content = useMemo(
    () =>
      runsOf(of).map(({ kind, lines }) => (
        <div class={kind}>
          <Lines of={lines.join('\n')} />
        </div>
      )),
    [of],
  );
  return <div class="diff">{content}</div>;
}
