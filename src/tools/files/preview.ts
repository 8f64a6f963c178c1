import { diffHunks } from '../../base/diff.js';
import { messageOf } from '../../base/errors.js';
import { lookAt } from './pinned.js';
import { readText } from './read.js';

const hunks = (before: string, after: string): Promise<string> =>
  diffHunks(before, after, { timeout: 250, context: 3 });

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
