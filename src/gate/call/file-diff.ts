import { GateError } from '../../base/errors.js';
import type { FileEdit, Replacement } from '../../decide/file-edit.js';
import type { Screen } from '../../screen/types.js';
import { applyEdit } from '../../tools/files/edit.js';
import { lookAt } from '../../tools/files/pinned.js';
import { previewWrite } from '../../tools/files/preview.js';
import { readText } from '../../tools/files/read.js';

const MAX_DIFFED_BYTES = 4 * 1024 * 1024;

const marked = (sign: string, text: string): string => `${sign}${text.replaceAll('\n', `\n${sign}`)}\n`;

async function edited(path: string, replacements: readonly Replacement[], screen: Screen): Promise<string> {
  let text = lookAt(path) ? await readText(path, MAX_DIFFED_BYTES) : '';
  for (const replacement of replacements) {
    // An edit with nothing to replace creates the file.
    if (replacement.old === '') text = replacement.new;
    else text = applyEdit(text, { ...replacement, path }, screen, MAX_DIFFED_BYTES).content;
  }
  return text;
}

/** What an edit would do to the file at `path`, for a tool that has no preview of its own. */
export async function diffOf(edit: FileEdit, path: string, screen: Screen): Promise<string> {
  if ('patch' in edit) return edit.patch.replace(/^\*\*\* /gm, '@@ ');
  if ('content' in edit) return previewWrite(path, edit.content, MAX_DIFFED_BYTES);
  try {
    return await previewWrite(path, await edited(path, edit.replacements, screen), MAX_DIFFED_BYTES);
  } catch (error) {
    if (!(error instanceof GateError)) throw error;
    // Some agents match loosely, so an edit that does not fit exactly may still be made.
    const hunks = edit.replacements.map((each) => `@@\n${marked('-', each.old)}${marked('+', each.new)}`);
    return `The edit is shown without its place in the file: ${error.message}.\n${hunks.join('')}`;
  }
}
