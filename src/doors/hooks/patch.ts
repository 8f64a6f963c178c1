import { isAbsolute } from 'node:path';
import { malformed } from './event.js';
import { path } from './labels.js';

const HEADER = /^\*\*\* (Add File|Update File|Delete File|Move to): /;
const LEADING_CD = /^\s*cd\s+(?:'([^']*)'|"([^"]*)"|(\S+))\s*&&/;

/** The labels of the arguments that `filesOfPatch` gives. */
export const PATCHED = { writes: path('write'), deletes: path('delete') };

/**
 * The files that a patch in Codex's format writes and deletes. Codex trims a header line, so any line that looks like
 * one counts. In a shell command, the patch may follow `cd FOLDER &&`.
 */
export function filesOfPatch(text: string): { writes: string[]; deletes: string[] } {
  const folder = LEADING_CD.exec(text)?.slice(1).join('');
  const writes: string[] = [];
  const deletes: string[] = [];
  for (const line of text.split('\n')) {
    // Rust's `trim` also takes U+0085.
    const trimmed = line.replaceAll('\u0085', ' ').trim();
    const [header, action] = HEADER.exec(trimmed) ?? [];
    if (!header) continue;
    const name = trimmed.slice(header.length);
    if (action === 'Move to') deletes.push(...writes.splice(-1));
    (action === 'Delete File' ? deletes : writes).push(folder && !isAbsolute(name) ? `${folder}/${name}` : name);
  }
  return { writes, deletes };
}

/** A patch's paths become arguments of their own, so that each is checked and can be undone. */
export function patchArguments(patch: string): object {
  const files = filesOfPatch(patch);
  if (files.writes.length + files.deletes.length === 0) throw malformed('holds a patch that names no file');
  return { patch, ...files };
}
