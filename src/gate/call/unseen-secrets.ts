// A model that rewrites a file cannot put back the values that were hidden from it.
import { basename } from 'node:path';
import { sha256 } from '../../base/digest.js';
import { forEachLeaf } from '../../base/json.js';
import type { Args, Objection } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import type { PreparedCall } from '../../decide/compile.js';
import { KINDS } from '../../kinds/registry.js';
import { recordKind, type Transaction } from '../../store/types.js';
import { readText } from '../../tools/files/read.js';
import type { SessionContext } from '../session-context.js';

type Write = Pick<PreparedCall, 'args' | 'readings' | 'changes'>;

const MAX_BYTES = 1024 * 1024;
const MAX_FILES = 20;
const MAX_NOTED = 100;
const CONTENT_ARGUMENT = /^(?:contents?|text|file_?text|data|body)$/i;
/** What a model puts where it saw a marker. */
const STAND_IN = /REDACTED|<redacted>|\[redacted\]/;
/** A command whose text is what it writes. */
const SPELLS_CONTENT = /<<|\b(?:echo|printf)\b/;

/** Secrets that a session has written itself, and so has seen. */
const writtenSecrets = recordKind<{ session: string }>('written-secret', ({ session }) => ({
  owner: { kind: 'session', key: session },
}));
const keyOf = (session: string, secret: string): string => sha256(`${session}\0${secret}`);

function textOf(args: Args): string {
  const texts: string[] = [];
  forEachLeaf(args, (leaf) => typeof leaf === 'string' && texts.push(leaf));
  return texts.join('\n');
}

/** Whether a command sends output over the whole of this file, by `>` or `tee`. */
function overwrites(command: string, file: string): boolean {
  const targets = command.matchAll(/(?:(?<!>)>\|?|\btee)[ \t]*["']?([^\s"';&|<>]+)/g);
  return SPELLS_CONTENT.test(command) && [...targets].some(([, target = '']) => basename(target) === basename(file));
}

/** The files whose content the call may replace with text of the model's. */
function replacedFiles({ args, readings, changes }: Write, text: string): readonly string[] {
  const deleted = readings.flatMap(({ paths = [] }) => paths.filter(({ access }) => access === 'delete'));
  const written = changes.filter((path) => !deleted.some(({ real }) => real === path));
  if (STAND_IN.test(text)) return written;
  if (readings.some(({ kind }) => KINDS[kind].code === 'command'))
    return written.filter((file) => overwrites(text, file));
  const givesContent = Object.keys(args).some((name) => CONTENT_ARGUMENT.test(name) && typeof args[name] === 'string');
  return givesContent && args.append !== true && args.mode !== 'append' ? written : [];
}

export async function droppedSecrets(session: SessionContext, write: Write): Promise<Objection[]> {
  if (write.changes.length === 0) return [];
  const text = textOf(write.args);
  const objections: Objection[] = [];
  for (const file of replacedFiles(write, text).slice(0, MAX_FILES)) {
    const old = await readText(file, MAX_BYTES).catch(() => '');
    const spans = session.policy.screen.secretsIn(old, file);
    const missing = spans.filter(({ start, end }) => !text.includes(old.slice(start, end)));
    if (missing.length === 0) continue;
    const unseen = await session.read((view) =>
      missing.find(({ start, end }) => !view.get(writtenSecrets, keyOf(session.id, old.slice(start, end)))),
    );
    if (!unseen) continue;
    const line = old.slice(0, unseen.start).split('\n').length;
    const message = `this would erase a secret on line ${line} of \`${visible(file)}\` that the model has not seen; edit only the other lines`;
    objections.push({ code: 'drops_secret', risk: 'high', message });
  }
  return objections;
}

export function noteWrittenSecrets(tx: Transaction, { id, policy }: SessionContext, { args, changes }: Write): void {
  if (changes.length === 0) return;
  const text = textOf(args);
  for (const { start, end } of policy.screen.secretsIn(text, changes[0]).slice(0, MAX_NOTED)) {
    tx.put(writtenSecrets, keyOf(id, text.slice(start, end)), { session: id });
  }
}
