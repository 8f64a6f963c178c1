// A prompt that the model scheduled comes back, perhaps in another session, exactly as a typed one would.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '../../base/digest.js';
import { distinct } from '../../base/lists.js';
import { privateFolder } from '../../base/state-folder.js';

const fileIn = (home: string): string => join(privateFolder(home, 'hooks'), 'scheduled');
const linesOf = (text: string): string[] => text.split(/[\r\n]+/).filter((line) => line.trim() !== '');
const digestOf = (line: string): string => sha256(line.trim().replace(/\s+/g, ' ')).slice(0, 16);
const digestsIn = (file: string): Set<string> =>
  new Set(existsSync(file) ? readFileSync(file, 'utf8').split('\n') : []);

/** Keeps a digest of each line. */
export function noteScheduled(home: string, text: string): void {
  const file = fileIn(home);
  const known = digestsIn(file);
  const added = distinct(linesOf(text).map(digestOf)).filter((digest) => !known.has(digest));
  appendFileSync(file, added.map((digest) => `${digest}\n`).join(''));
}

/** Parts a prompt into the lines that a model once scheduled, and the rest. */
export function splitScheduled(home: string, prompt: string): { typed: string; scheduled?: string } {
  const known = digestsIn(fileIn(home));
  const lines = known.size > 0 ? linesOf(prompt) : [];
  const isScheduled = (line: string): boolean => known.has(digestOf(line));
  if (!lines.some(isScheduled)) return { typed: prompt };
  return {
    typed: lines.filter((line) => !isScheduled(line)).join('\n'),
    scheduled: lines.filter(isScheduled).join('\n'),
  };
}
